#version 460
//gst:about Bilateral filter: smooths noise and keeps edges
//gst:param sigma = 1.5 -- Standard deviation in pixels; it reaches twice as far, up to 16
//gst:param strength = 0.05 -- Standard deviation of the differences to smooth, where 1 is black to white
//gst:planes each
//gst:bind alpha=alpha:src
//gst:pass main over out_width, out_height / fields / 8, fields
//gst:keeps-size
//gst:overwrites

#include "mean.glsl"

layout(push_constant) uniform Params {
  float sigma, strength;
};

float reach()
{
  return clamp(2.0 * sigma, 0.0, 16.0);
}

// A Gaussian is exp2(falloff * x * x), and exp2() is what a GPU has.
float falloff(float deviation)
{
  return -0.5 / log(2.0) / (deviation * deviation);
}

float weight(vec2 offset, vec3 difference)
{
  return exp2(falloff(max(sigma, 1e-3)) * dot(offset, offset) +
      falloff(max(strength, 1e-6) * (gst_white - gst_black)) * dot(difference, difference));
}

#version 460
//gst:about Gaussian blur
//gst:param sigma = 2 -- Standard deviation in pixels
//gst:param radius = 0 -- Pixels to reach on each side, up to 1024; 0 for three times sigma
//gst:planes each
//gst:bind alpha=alpha:src
//gst:pass main over ceil(out_width / 240) * 128, out_height / fields / (channels + alpha > 1 ? 4 : 8), fields
//gst:keeps-size
//gst:overwrites

#include "separable.glsl"

layout(push_constant) uniform Params {
  float sigma;
  uint radius;
};

int reach(float pixels_per_sample)
{
  return int(ceil(clamp(radius > 0 ? radius : 3.0 * sigma, 0.0, 1024.0) / pixels_per_sample));
}

float weight(int offset, float pixels_per_sample)
{
  float per_sample = pixels_per_sample / max(sigma, 1e-3);
  return exp(-0.5 * per_sample * per_sample * float(offset * offset));
}

#version 460
//gst:about Edges: the size of the Sobel gradient of luma, or of red, green and blue
//gst:param gain = 1 -- Factor for the result
//gst:planes each
//gst:bind alpha=alpha:src
//gst:pass main over out_width / (wide ? 4 / channels : 2), out_height / fields / (wide ? 12 : 8), fields
//gst:keeps-size
//gst:overwrites

#define REACH (gst_chroma || ALPHA_PLANE ? 0 : 1)
#include "window.glsl"

layout(push_constant) uniform Params {
  float gain;
};

// A neighbour that is more transparent than the middle makes less of an edge.
vec3 seen(int x, int y)
{
  vec4 middle = near(0, 0), other = near(x, y);
  return WEIGHTED ? mix(middle.rgb, other.rgb, min(other.a / middle.a, 1.0)) : other.rgb;
}

vec4 shade(ivec2 at, vec4 texel)
{
  if (gst_chroma || ALPHA_PLANE)
    return gst_chroma ? vec4(mix(gst_black, gst_white, 0.5)) : texel;

  vec3 falling = seen(1, 1) - seen(-1, -1), rising = seen(1, -1) - seen(-1, 1);
  vec3 dx = falling + rising + 2.0 * (seen(1, 0) - seen(-1, 0));
  vec3 dy = falling - rising + 2.0 * (seen(0, 1) - seen(0, -1));
  vec3 edge = gst_black + gain * sqrt(dx * dx + dy * dy);
  return vec4(clamp(edge, gst_black, gst_white), texel.a);
}

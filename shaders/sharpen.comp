#version 460
//gst:about Unsharp mask on luma, or on red, green and blue
//gst:param amount = 1 -- How much of the fine detail to add; negative values soften
//gst:planes each
//gst:bind alpha=alpha:src
//gst:pass main over out_width / (wide ? 4 / channels : 2), out_height / fields / (wide ? 12 : 8), fields
//gst:keeps-size
//gst:overwrites

#define REACH (gst_chroma || ALPHA_PLANE ? 0 : 1)
#include "window.glsl"

layout(push_constant) uniform Params {
  float amount;
};

vec4 row(int y)
{
  return premultiply(near(-1, y)) + 2.0 * premultiply(near(0, y)) + premultiply(near(1, y));
}

vec4 shade(ivec2 at, vec4 texel)
{
  if (gst_chroma || ALPHA_PLANE)
    return texel;

  vec4 soft = unpremultiply((row(-1) + 2.0 * row(0) + row(1)) / 16.0);
  return vec4(texel.rgb + amount * (texel.rgb - soft.rgb), texel.a);
}

#version 460
//gst:about Lays the second picture over the first, by its alpha (vulkancomputemulti)
//gst:param x = 0 -- Pixels from the left edge
//gst:param y = 0 -- Pixels from the top edge
//gst:param opacity = 1 -- Factor for the second picture's alpha

#define GST_UNCLIPPED
#include "shade.glsl"
#include "colour.glsl"

layout(binding = 1) uniform sampler2D second;
layout(push_constant) uniform Params {
  int x, y;
  float opacity;
};

vec4 shade(ivec2 at, vec4 texel)
{
  at -= ivec2(x, y);
  if (any(greaterThanEqual(uvec2(at), uvec2(textureSize(second, 0)))))
    return texel;
  return over(texelFetch(second, at, 0) * vec4(1.0, 1.0, 1.0, clamp(opacity, 0.0, 1.0)), texel);
}

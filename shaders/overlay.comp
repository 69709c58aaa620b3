#version 460
//gst:about Lays the second picture over the first, by its alpha (vulkancomputemulti)
//gst:param x = 0 -- Pixels from the left edge
//gst:param y = 0 -- Pixels from the top edge
//gst:param width = 0 -- Pixels across the second picture; 0 for its own width, or to keep its shape
//gst:param height = 0 -- The same down it
//gst:param opacity = 1 -- Factor for the second picture's alpha

#define GST_UNCLIPPED
#include "shade.glsl"
#include "colour.glsl"
#include "resize.glsl"

layout(binding = 1) uniform sampler2D second;
layout(constant_id = 0) const uint width = 0;
layout(constant_id = 1) const uint height = 0;
layout(push_constant) uniform Params {
  int x, y;
  float opacity;
};

vec4 shade(ivec2 at, vec4 texel)
{
  const bool RESIZES = width > 0 || height > 0;
  ivec2 size = textureSize(second, 0);

  if (RESIZES) {
    vec2 asked = vec2(width, height), in_shape = asked.yx * size / size.yx;
    size = ivec2(clamp(mix(in_shape + 0.5, asked, greaterThan(asked, vec2(0.0))), 1.0, 1e6));
  }
  at -= ivec2(x, y);
  if (any(greaterThanEqual(uvec2(at), uvec2(size))))
    return texel;

  vec4 above = RESIZES ? resized(second, at, size) : texelFetch(second, at, 0);
  return over(above * vec4(1.0, 1.0, 1.0, clamp(opacity, 0.0, 1.0)), texel);
}

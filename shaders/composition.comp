#version 460
//gst:about Blends what upstream attaches as overlay-composition metas, such as subtitles
//gst:bind rectangles=composition

#define GST_UNCLIPPED
#include "shade.glsl"
#include "colour.glsl"

layout(binding = 1) uniform sampler2D rectangles;
layout(push_constant) uniform Params {
  int gst_composition_x, gst_composition_y;
};

vec4 shade(ivec2 at, vec4 texel)
{
  at -= ivec2(gst_composition_x, gst_composition_y);
  if (any(greaterThanEqual(uvec2(at), uvec2(textureSize(rectangles, 0)))))
    return texel;
  return over(texelFetch(rectangles, at, 0), texel);
}

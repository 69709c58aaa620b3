#version 460
//gst:about Outlines the frame's region-of-interest and analytics boxes
//gst:param thickness = 2 -- Pixels from the edge of a box inwards
//gst:param colour = <0,0,0,0> -- Red, green, blue and alpha; with an alpha of 0, each label has a hue
//gst:bind regions=regions

#define GST_UNCLIPPED
#include "shade.glsl"
#include "colour.glsl"
#include "regions.glsl"

layout(push_constant) uniform Params {
  vec4 colour;
  uint thickness;
};

vec4 colour_of(uint label)
{
  float hue = float(label * 2654435769u >> 16) / 65536.0 + 1.0 / 3.0;
  return vec4(clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0), 1.0);
}

vec4 shade(ivec2 at, vec4 texel)
{
  for (int i = 0; i < regions.length(); i++) {
    ivec2 depth = min(at - regions[i].corner, regions[i].corner + regions[i].size - 1 - at);
    if (uint(min(depth.x, depth.y)) < min(thickness, 65536))
      texel = over(colour.a > 0.0 ? colour : colour_of(regions[i].label), texel);
  }
  return texel;
}

#version 460
//gst:about Combines two pictures (vulkancomputemulti)
//gst:param mode = average of average|add|multiply|screen|difference|darken|lighten -- What is done with each pair of values
//gst:param opacity = 1 -- From the first picture at 0 to the combination at 1

#define GST_UNCLIPPED
#include "shade.glsl"

layout(binding = 1) uniform sampler2D second;
layout(push_constant) uniform Params {
  uint mode;
  float opacity;
};

vec3 combine(vec3 a, vec3 b)
{
  switch (mode) {
    case 0: return (a + b) / 2.0;
    case 1: return min(a + b, 1.0);
    case 2: return a * b;
    case 3: return a + b - a * b;
    case 4: return abs(a - b);
    case 5: return min(a, b);
    default: return max(a, b);
  }
}

vec4 shade(ivec2 at, vec4 texel)
{
  ivec2 size = gst_from().size;
  vec4 other = textureSize(second, 0) == size ? texelFetch(second, at, 0)
                                              : textureLod(second, (at + 0.5) / size, 0.0);
  vec3 both = combine(clamp(texel.rgb, 0.0, 1.0), other.rgb);
  return vec4(mix(texel.rgb, both, opacity * other.a), texel.a);
}

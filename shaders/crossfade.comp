#version 460
//gst:about Fades from the first picture to the second (vulkancomputemulti)
//gst:param start = 0 -- Stream time at which the fade begins, in seconds
//gst:param duration = 1 -- Seconds that it takes
//gst:planes each
//gst:bind alpha=alpha:src, second_alpha=alpha:second
//gst:pass main over out_width / (wide ? 4 / channels : 2), out_height / fields / (wide ? 12 : 8), fields
//gst:keeps-size
//gst:overwrites

#define REACH 0
#include "window.glsl"

layout(binding = 2) uniform sampler2D second;
layout(binding = 3) uniform sampler2D second_alpha;
layout(push_constant) uniform Params {
  float time, start, duration, gst_site_x, gst_site_y;
};

// The second picture is stretched over the first.
vec4 second_at(ivec2 at)
{
  // The alpha images have the frames' sizes, which chroma planes may overhang.
  vec2 ratio = vec2(textureSize(second_alpha, 0)) / vec2(textureSize(alpha, 0));
  if (textureSize(second_alpha, 0) == textureSize(alpha, 0))
    return fetch_texel(second, second_alpha, at);
  vec2 position = position_in_source(at, ratio, vec2(gst_site_x, gst_site_y));
  return bilinear(second, second_alpha, position);
}

vec4 shade(ivec2 at, vec4 texel)
{
  float progress = duration > 0.0 ? clamp((time - start) / duration, 0.0, 1.0) : step(start, time);
  vec4 from = premultiply(texel), to = premultiply(second_at(at));
  return unpremultiply((1.0 - progress) * from + progress * to);
}

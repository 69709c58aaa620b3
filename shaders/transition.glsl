// What gl-transitions gives to a transition().

#define GST_TRANSITION
#include "fragment.glsl"

layout(binding = 101) uniform sampler2D gst_own_from;
layout(binding = 102) uniform sampler2D gst_own_to;

float ratio = gst_size.x / gst_size.y;

vec4 getFromColor(vec2 at)
{
  return gst_texture(gst_own_from, at);
}

vec4 getToColor(vec2 at)
{
  return gst_texture(gst_own_to, at);
}

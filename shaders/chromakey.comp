#version 460
//gst:about Replaces a colour with transparency or with another colour
//gst:param key = <0,1,0> -- Red, green and blue of the colour to remove
//gst:param similarity = 0.3 -- Distance from the key in Cb and Cr within which all is removed
//gst:param softness = 0.1 -- Further distance over which the picture returns
//gst:param background = <0,0,0,0> -- Red, green, blue and alpha of what shows through
//gst:caps format=RGBA

#define GST_UNCLIPPED
#include "shade.glsl"
#include "colour.glsl"

layout(push_constant) uniform Params {
  vec4 background;
  vec3 key;
  float similarity, softness;
};

vec4 shade(ivec2 at, vec4 texel)
{
  float apart = distance(to_ycbcr(clamp(texel.rgb, 0.0, 1.0)).yz, to_ycbcr(key).yz);
  texel.a *= clamp((apart - similarity) / max(softness, 1e-6), 0.0, 1.0);
  return over(texel, background);
}

#version 460
//gst:about Brightness, contrast, saturation, hue and white balance
//gst:param brightness = 0 -- Added to luma, from -1 to 1
//gst:param contrast = 1 -- Factor around mid-grey
//gst:param saturation = 1 -- Factor for colour; 0 gives grey
//gst:param hue = 0 -- Degrees by which colours turn, from red towards yellow
//gst:param gain = <1,1,1> -- Factors for red, green and blue, applied first

#define GST_UNCLIPPED
#include "shade.glsl"
#include "colour.glsl"

layout(push_constant) uniform Params {
  vec3 gain;
  float brightness, contrast, saturation, hue;
};

vec4 shade(ivec2 at, vec4 texel)
{
  vec3 colour = to_ycbcr(texel.rgb * gain);
  float c = cos(radians(mod(hue, 360.0))), s = sin(radians(mod(hue, 360.0)));

  colour.x = (colour.x - 0.5) * contrast + 0.5 + brightness;
  colour.yz = mat2(c, s, -s, c) * colour.yz * contrast * saturation;
  return vec4(to_rgb(colour), texel.a);
}

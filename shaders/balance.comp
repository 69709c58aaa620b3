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

vec3 adjust(vec3 rgb)
{
  vec3 colour = to_ycbcr(rgb * gain) * contrast;
  float c = cos(radians(mod(hue, 360.0))), s = sin(radians(mod(hue, 360.0)));

  return to_rgb(vec3(colour.x, mat2(c, s, -s, c) * colour.yz * saturation));
}

vec4 shade(ivec2 at, vec4 texel)
{
  // The driver works the matrix out once for all the pixels of an invocation.
  mat3 linear = mat3(adjust(vec3(1, 0, 0)), adjust(vec3(0, 1, 0)), adjust(vec3(0, 0, 1)));
  return vec4(linear * texel.rgb + (0.5 - 0.5 * contrast + brightness), texel.a);
}

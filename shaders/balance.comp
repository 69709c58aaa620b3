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

// These keep the luma of a colour alone, and turn its colour differences by a quarter.
const mat3 GREY = outerProduct(vec3(1.0), LUMA);
const vec3 CB = (vec3(0, 0, 1) - LUMA) / CHROMA_SPAN.x, CR = (vec3(1, 0, 0) - LUMA) / CHROMA_SPAN.y;
const mat3 TURN = outerProduct(vec3(1.0, -LUMA.r / LUMA.g, 0.0) * CHROMA_SPAN.y, CB) -
    outerProduct(vec3(0.0, -LUMA.b / LUMA.g, 1.0) * CHROMA_SPAN.x, CR);

vec4 shade(ivec2 at, vec4 texel)
{
  // The driver works the matrix out once for all the pixels of an invocation.
  float angle = radians(360.0) * fract(hue / 360.0);
  vec2 colour = contrast * saturation * vec2(cos(angle), sin(angle));
  mat3 linear = (contrast - colour.x) * GREY + mat3(colour.x) + colour.y * TURN;

  linear = matrixCompMult(linear, outerProduct(vec3(1.0), gain));
  return vec4(linear * texel.rgb + (0.5 - 0.5 * contrast + brightness), texel.a);
}

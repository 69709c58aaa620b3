// What a host of the Interactive Shader Format gives to a shader. The element declares its inputs,
// and defines GST_PASS_INDEX.

#include "fragment.glsl"

uniform vec4 gst_own_date;

int PASSINDEX = GST_PASS_INDEX, FRAMEINDEX = gst_facts.gst_frame;
vec2 RENDERSIZE = gst_size, isf_FragNormCoord = gst_place, vv_FragNormCoord = gst_place;
float TIME = gst_facts.gst_time, TIMEDELTA = FRAMEINDEX > 0 ? 1.0 / gst_rate : 0.0;
vec4 DATE = gst_own_date + vec4(0.0, 0.0, 0.0, TIME);

vec2 IMG_SIZE(sampler2D image)
{
  return textureSize(image, 0);
}

vec4 IMG_NORM_PIXEL(sampler2D image, vec2 at)
{
  return gst_texture(image, at);
}

vec4 IMG_PIXEL(sampler2D image, vec2 at)
{
  return gst_texture(image, at / IMG_SIZE(image));
}

vec4 IMG_THIS_PIXEL(sampler2D image)
{
  return gst_texture(image, gst_place);
}

#define IMG_THIS_NORM_PIXEL IMG_THIS_PIXEL

// A buffer may hold any floats, which filtering would mix with their neighbours.
vec4 gst_copy(sampler2D image)
{
  return IMG_SIZE(image) == gst_size ? gst_texelFetch(image, gst_pixel, 0) : IMG_THIS_PIXEL(image);
}

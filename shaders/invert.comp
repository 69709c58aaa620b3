#version 460
//gst:about The negative of the picture
//gst:planes each
//gst:bind alpha=alpha:src, src_words=buffer:src, dst_words=buffer:dst
//gst:pass main over out_width / (wide ? 4 / channels : 2), out_height / fields / (wide ? 12 : 8), fields
//gst:keeps-size
//gst:overwrites

#define REACH 0
#define BY_WORDS
#include "window.glsl"

vec4 shade(ivec2 at, vec4 texel)
{
  return ALPHA_PLANE ? texel : vec4(gst_black + gst_white - texel.rgb, texel.a);
}

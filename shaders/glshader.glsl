// What GStreamer's glshader gives to a fragment shader, which declares its own uniforms.

#define GST_TOP_DOWN
#include "fragment.glsl"

vec2 v_texcoord = gst_place;

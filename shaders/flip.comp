#version 460
//gst:about Mirrors the picture
//gst:param direction = horizontal of horizontal|vertical|both -- Which way the pixels move
//gst:planes each
//gst:pass main over out_width, out_height / 8
//gst:overwrites

#include "move.glsl"

layout(push_constant) uniform Params {
  uint direction;
};

const uint HORIZONTAL = 0, VERTICAL = 1;

ivec2 origin(ivec2 at, ivec2 last)
{
  return mix(at, last - at, bvec2(direction != VERTICAL, direction != HORIZONTAL));
}

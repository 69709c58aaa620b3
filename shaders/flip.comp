#version 460
//gst:about Mirrors the picture
//gst:param direction = horizontal of horizontal|vertical|both -- Which way the pixels move
//gst:planes each
//gst:orients direction == 0 ? 4 : direction == 1 ? 6 : 2
//gst:keeps-size
//gst:pass main over out_width, out_height / 8
//gst:overwrites

#include "move.glsl"

layout(constant_id = 0) const uint direction = 0;

const uint HORIZONTAL = 0, VERTICAL = 1;

uint orientation()
{
  return direction == HORIZONTAL ? MIRRORED : direction == VERTICAL ? MIRRORED + 2 : 2;
}

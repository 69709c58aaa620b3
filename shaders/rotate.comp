#version 460
//gst:about Turns the picture by a right angle or two
//gst:param angle = 90 of 0|90|180|270 -- Degrees clockwise
//gst:planes each
//gst:output angle % 2 ? height : width, angle % 2 ? width : height
//gst:pass main over out_width, out_height / 8
//gst:overwrites

#include "move.glsl"

layout(push_constant) uniform Params {
  uint angle;  // The place in the list above.
};

ivec2 origin(ivec2 at, ivec2 last)
{
  at = mix(at, last - at, bvec2(angle == 1 || angle == 2, angle >= 2));
  return angle % 2 == 1 ? at.yx : at;
}

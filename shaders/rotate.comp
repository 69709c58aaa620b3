#version 460
//gst:about Turns the picture by a right angle or two, or upright
//gst:param angle = 90 of 0|90|180|270|auto -- Degrees clockwise; auto follows the orientation tag
//gst:planes each
//gst:orients angle == 4 ? orientation : angle
//gst:keeps-size
//gst:pass main over out_width, out_height / 8
//gst:overwrites

#include "move.glsl"

layout(constant_id = 0) const uint angle = 1;  // The place in the list above.
layout(constant_id = 1) const uint gst_orientation = 0;

const uint AUTO = 4;

uint orientation()
{
  return angle == AUTO ? gst_orientation : angle;
}

#version 460
//gst:about Converts an array to another type; integers saturate and fractions are cut off
//gst:param type = float32 of uint8|uint16|uint32|uint64|int8|int16|int32|int64|float16|float32|float64 -- The output's type
//gst:any-type src
//gst:any-type dst = type + 1
//gst:pass main over 128 * ceil(out_count / 1024)
//gst:halo 0
//gst:overwrites

#include "elements.glsl"

layout(constant_id = 101) const uint gst_out_type = FLOAT32;
layout(push_constant) uniform Params {
  uint gst_count, gst_out_count;
};

uvec2 map(uvec2 bits)
{
  return convert(bits, gst_type, gst_out_type);
}

#include "map.glsl"

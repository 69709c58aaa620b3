#version 460
//gst:about Converts an array to another type; integers saturate and fractions are cut off
//gst:param type = float32 of uint8|uint16|uint32|uint64|int8|int16|int32|int64|float16|float32|float64 -- The output's type
//gst:any-type src
//gst:any-type dst = type + 1
//gst:pass main over out_count / 4
//gst:overwrites

#include "convert.glsl"

layout(push_constant) uniform Params {
  uint gst_count, gst_out_count;
};

uint64_t map(uint i)
{
  if (gst_out_type == gst_type)
    return load_bits(i);
  if (gst_out_type == FLOAT32)
    return floatBitsToUint(load_float(i));
  return is_float(gst_type) ? from_double(load_double(i)) : from_integer(load_bits(i));
}

#include "map.glsl"

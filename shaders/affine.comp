#version 460
//gst:about Scales and offsets an array of any type; float64 stays float64, all else gives float32
//gst:param scale = 1 -- Factor
//gst:param offset = 0 -- Added afterwards
//gst:any-type src
//gst:any-type dst = type == 11 ? 11 : 10
//gst:pass main over out_count / 4
//gst:overwrites

#include "convert.glsl"

layout(push_constant) uniform Params {
  double scale, offset;
  uint gst_count, gst_out_count;
};

uint64_t map(uint i)
{
  if (gst_out_type == FLOAT32 && gst_type != FLOAT64)
    return floatBitsToUint(load_float(i) * float(scale) + float(offset));
  return from_double(load_double(i) * scale + offset);
}

#include "map.glsl"

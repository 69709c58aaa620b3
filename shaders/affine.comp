#version 460
//gst:about Scales and offsets an array of any type; float64 stays float64, all else gives float32
//gst:param scale = 1 -- Factor
//gst:param offset = 0 -- Added afterwards
//gst:any-type src
//gst:any-type dst = type == 11 ? 11 : 10
//gst:pass main over 128 * ceil(out_count / 1024)
//gst:halo 0
//gst:overwrites

#include "elements.glsl"
#include "double.glsl"

layout(constant_id = 101) const uint gst_out_type = FLOAT32;
layout(push_constant) uniform Params {
  DOUBLE scale, offset;
uint gst_count, gst_out_count;
};

float to_float(uvec2 bits, uint type)
{
  return uintBitsToFloat(convert(bits, type, FLOAT32).x);
}

uvec2 map(uvec2 bits)
{
  float value = to_float(bits, gst_type);
  if (gst_out_type == FLOAT32 && gst_type != FLOAT64)
    return uvec2(floatBitsToUint(value * to_float(BITS(scale), FLOAT64) + to_float(BITS(offset), FLOAT64)));

  uvec2 scaled = multiply_doubles(convert(bits, gst_type, FLOAT64), BITS(scale));
  return convert(add_doubles(scaled, BITS(offset)), FLOAT64, gst_out_type);
}

#include "map.glsl"

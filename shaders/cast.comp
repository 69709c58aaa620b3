#version 460
//gst:about Converts an array to another type; integers saturate and fractions are cut off
//gst:param type = float32 of uint8|uint16|uint32|uint64|int8|int16|int32|int64|float16|float32|float64 -- The output's type
//gst:any-type src
//gst:any-type dst = type + 1
//gst:pass main over out_count / 4
//gst:overwrites

#include "elements.glsl"

layout(local_size_x = 128) in;
layout(binding = 1) writeonly buffer Result {
  uint dst[];
};
layout(constant_id = 0) const uint gst_out_type = FLOAT32;
layout(push_constant) uniform Params {
  uint gst_count, gst_out_count;
};

uint64_t convert(uint i)
{
  if (gst_out_type == gst_type)
    return load_bits(i);
  if (gst_out_type == FLOAT32)
    return floatBitsToUint(load_float(i));
  if (is_float(gst_out_type))
    return float_bits(load_double(i), gst_out_type);

  uint64_t highest = largest_integer(gst_out_type);
  int64_t lowest = is_signed(gst_out_type) ? int64_t(~highest) : 0l;
  if (!is_float(gst_type)) {
    uint64_t bits = load_bits(i);
    bool negative = is_signed(gst_type) && int64_t(bits) < 0;
    return negative ? uint64_t(max(int64_t(bits), lowest)) : min(bits, highest);
  }

  double value = load_double(i);
  if (value < 0.0)
    return uint64_t(value <= double(lowest) ? lowest : int64_t(value));
  return isnan(value) ? 0ul : value >= double(highest) ? highest : uint64_t(value);
}

// An invocation converts four elements, which fill whole words whatever their type.
void main()
{
  uint bits = bits_of(gst_out_type), word = 0;

  for (uint k = 0; k < 4; k++) {
    uint i = 4 * gl_GlobalInvocationID.x + k;
    if (i >= gst_out_count)
      return;

    uvec2 element = i < gst_count ? unpackUint2x32(convert(i)) : uvec2(0);
    if (bits == 64) {
      dst[2 * i] = element.x;
      dst[2 * i + 1] = element.y;
      continue;
    }
    uint per_word = 32 / bits;
    word = bitfieldInsert(word, element.x, int(k % per_word * bits), int(bits));
    if ((k + 1) % per_word == 0 || i + 1 == gst_out_count)
      dst[i / per_word] = word;
  }
}

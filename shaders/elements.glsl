// Reads an array of any type, which is bound as words. The types are constants, so that the driver
// keeps only the code for those in use.

#include "convert.glsl"

layout(constant_id = 100) const uint gst_type = FLOAT32;
layout(binding = 0) readonly buffer Source {
  uint src[];
};

uvec2 load_bits(uint i)
{
  int bits = bits_of(gst_type);
  if (bits == 64)
    return uvec2(src[2 * i], src[2 * i + 1]);

  uint per_word = 32 / bits, word = src[i / per_word];
  int offset = int(i % per_word) * bits;
  return extend(is_signed(gst_type) ? uint(bitfieldExtract(int(word), offset, bits))
                                    : bitfieldExtract(word, offset, bits), gst_type);
}

float load_float(uint i)
{
  return uintBitsToFloat(convert(load_bits(i), gst_type, FLOAT32).x);
}

// How many of @count elements are at @first and every @stride from there. Counting them keeps an
// index from wrapping.
uint count_strided(uint count, uint first, uint stride)
{
  return first < count ? (count - first - 1) / stride + 1 : 0;
}

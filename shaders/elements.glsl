// Reads an array of any type, which is bound as words. The types are constants, so that the driver
// keeps only the code for those in use.

#extension GL_EXT_control_flow_attributes : require

#include "convert.glsl"

layout(constant_id = 100) const uint gst_type = FLOAT32;
layout(binding = 0) readonly buffer Source {
  uint src[];
};
// The same memory, for reads of several words at once.
layout(binding = 0) readonly buffer SourcePairs {
  uvec2 src_pairs[];
};
layout(binding = 0) readonly buffer SourceQuads {
  uvec4 src_quads[];
};

// The low and the high words of four elements in a row.
struct Run {
  uvec4 low, high;
};

uint extract(uint word, int offset)
{
  int bits = bits_of(gst_type);
  return is_signed(gst_type) ? uint(bitfieldExtract(int(word), offset, bits)) : bitfieldExtract(word, offset, bits);
}

uvec2 load_bits(uint i)
{
  int bits = bits_of(gst_type);
  if (bits == 64)
    return uvec2(src[2 * i], src[2 * i + 1]);

  uint per_word = 32 / bits;
  return extend(extract(src[i / per_word], int(i % per_word) * bits), gst_type);
}

// The elements from 4 * @index on, which must all exist.
Run load_run(uint index)
{
  int bits = bits_of(gst_type);
  if (bits == 64) {
    uvec4 a = src_quads[2 * index], b = src_quads[2 * index + 1];
    return Run(uvec4(a.xz, b.xz), uvec4(a.yw, b.yw));
  }

  uvec4 words = bits == 32 ? src_quads[index] : bits == 16 ? src_pairs[index].xxyy : uvec4(src[index]);
  return Run(uvec4(extract(words.x, 0), extract(words.y, bits & 31), extract(words.z, 2 * bits & 31),
      extract(words.w, 3 * bits & 31)), uvec4(0));
}

// The first @count of the elements from @first on.
Run load_part_of_run(uint first, uint count)
{
  uvec2 a = count > 0 ? load_bits(first) : ZERO, b = count > 1 ? load_bits(first + 1) : ZERO;
  uvec2 c = count > 2 ? load_bits(first + 2) : ZERO;
  return Run(uvec4(a.x, b.x, c.x, 0), uvec4(a.y, b.y, c.y, 0));
}

uvec2 element_of(Run run, int i)
{
  return bits_of(gst_type) == 64 ? uvec2(run.low[i], run.high[i]) : extend(run.low[i], gst_type);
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

// Stores @bits, of the input's type, as element @i of @words, which were zeroed.
#define PUT_ELEMENT(words, i, bits) \
  if (bits_of(gst_type) == 64) { \
    words[2 * (i)] = (bits).x; \
    words[2 * (i) + 1] = (bits).y; \
  } else if (bits_of(gst_type) == 32) { \
    words[i] = (bits).x; \
  } else { \
    int size = bits_of(gst_type); \
    atomicOr(words[(i) / (32 / size)], bitfieldInsert(0u, (bits).x, int((i) * size & 31), size)); \
  }

// Converts the bits of an element to another type. Integers saturate, fractions are cut off, and
// floats round to nearest. The usual pairs take short cuts past number.glsl.

#include "number.glsl"

uvec2 extend(uint word, uint type)
{
  return uvec2(word, is_signed(type) ? int(word) >> 31 : 0);
}

// For types of up to 32 bits.
float narrow_to_float(uint word, uint type)
{
  if (is_float(type))
    return type == FLOAT16 ? unpackHalf2x16(word).x : uintBitsToFloat(word);
  return is_signed(type) ? float(int(word)) : float(word);
}

// Ties go to even, which packHalf2x16() does not promise.
uint half_bits(float value)
{
  uint size = floatBitsToUint(value) & 0x7fffffffu;
  uint sign = uint(floatBitsToInt(value) >> 31) & ~0x7fffu;
  if (size >= floatBitsToUint(65520.0))
    return sign | (size > 0x7f800000u ? 0x7e00u : 0x7c00u);
  if (abs(value) < 1.0 / 16384.0)
    return sign | uint(roundEven(abs(value) * 16777216.0));
  return sign | (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
}

// Both types have up to 32 bits.
uint convert_narrow(uint word, uint from, uint to)
{
  float value = narrow_to_float(word, from);
  if (is_float(to))
    return to == FLOAT16 ? half_bits(value) : floatBitsToUint(value);

  uint highest = value_bits(to).x;
  int lowest = is_signed(to) ? int(~highest) : 0;
  if (!is_float(from))
    return is_signed(from) && int(word) < 0 ? uint(max(int(word), lowest)) : min(word, highest);
  if (is_nan(extend(word, from), from))
    return 0;
  if (value < 0.0)
    return uint(int(max(value, float(lowest))));
  return value >= 2.0 * float(highest / 2 + 1) ? highest : uint(value);
}

uvec2 convert(uvec2 bits, uint from, uint to)
{
  if (from == BFLOAT16) {
    bits.x <<= 16;
    from = FLOAT32;
  }
  if (from == to)
    return bits;

  // Most 64-bit integers are small.
  bool is_narrow = bits_of(from) < 64 || (from != FLOAT64 && bits == extend(bits.x, from));
  if (is_narrow && bits_of(to) < 64)
    return extend(convert_narrow(bits.x, from, to), to);

#ifndef GST_NO_FLOAT64
  if (to == FLOAT64 && bits_of(from) == 64) {
    double high = is_signed(from) ? double(int(bits.y)) : double(bits.y);
    return unpackDouble2x32(fma(high, 4294967296.0lf, double(bits.x)));
  }
  if (to == FLOAT64 && is_float(from))
    return unpackDouble2x32(double(narrow_to_float(bits.x, from)));
  if (to == FLOAT64)
    return unpackDouble2x32(is_signed(from) ? double(int(bits.x)) : double(bits.x));
  if (from == FLOAT64 && to == FLOAT32)
    return extend(floatBitsToUint(float(packDouble2x32(bits))), to);
  if (from == FLOAT64 && !is_float(to) && bits_of(to) < 64) {
    uint highest = value_bits(to).x;
    double value = clamp(packDouble2x32(bits), is_signed(to) ? int(~highest) : 0, double(highest));
    return is_nan(bits, from) ? ZERO : extend(is_signed(to) ? uint(int(value)) : uint(value), to);
  }
#endif
  return encode(decode(bits, from), to);
}

// Makes floats sort as signed integers, and turns them back.
uvec2 to_key(uvec2 bits, uint type)
{
  return is_float(type) && is_negative(bits, type) ? bits ^ value_bits(type) : bits;
}

// So that both zeros have one key.
uvec2 without_negative_zero(uvec2 bits, uint type)
{
  return is_float(type) && (bits & value_bits(type)) == ZERO ? ZERO : bits;
}

bool is_key_less(uvec2 a, uvec2 b, uint type)
{
  uint sign = uint(is_signed(type)) << 31;
  return bits_of(type) < 64 ? (a.x ^ sign) < (b.x ^ sign) : is_less(a ^ uvec2(0, sign), b ^ uvec2(0, sign));
}

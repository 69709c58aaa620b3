// The types of arrays, and exact conversion between any two in 32-bit integer arithmetic. The bits
// of an element are two words, with the sign extended if its type has one.

#include "words.glsl"

const uint UINT8 = 1, UINT16 = 2, UINT32 = 3, UINT64 = 4, INT8 = 5, INT16 = 6, INT32 = 7, INT64 = 8;
const uint FLOAT16 = 9, FLOAT32 = 10, FLOAT64 = 11;
// This one can only be read and converted.
const uint BFLOAT16 = 13;

bool is_float(uint type)
{
  return type >= FLOAT16;
}

bool is_signed(uint type)
{
  return type >= INT8;
}

int bits_of(uint type)
{
  return type == BFLOAT16 ? 16 : is_float(type) ? 16 << (type - FLOAT16) : 8 << (type - UINT8) % 4;
}

// All bits but the sign.
uvec2 value_bits(uint type)
{
  return low_bits(bits_of(type) - int(is_signed(type)));
}

int fraction_bits(uint type)
{
  return type == FLOAT16 ? 10 : type == FLOAT32 ? 23 : 52;
}

int bias_of(uint type)
{
  return type == FLOAT16 ? 15 : type == FLOAT32 ? 127 : 1023;
}

uvec2 infinity_of(uint type)
{
  return value_bits(type) & ~low_bits(fraction_bits(type));
}

bool is_negative(uvec2 bits, uint type)
{
  return is_signed(type) && int(bits.y) < 0;
}

bool is_nan(uvec2 bits, uint type)
{
  return is_float(type) && is_less(infinity_of(type), bits & value_bits(type));
}

// The value significand * 2^exponent.
struct Number {
  bool negative, nan;
  uvec2 significand;
  int exponent;
};

// The exponent of an infinity, which no product or sum brings back into range.
const int INFINITE = 1 << 20;

Number decode(uvec2 bits, uint type)
{
  bool negative = is_negative(bits, type);
  if (!is_float(type))
    return Number(negative, false, negative ? negate(bits) : bits, 0);

  int places = fraction_bits(type), bias = bias_of(type);
  int field = int(shift_right(bits & value_bits(type), places).x);
  uvec2 significand = bits & low_bits(places) | (field > 0 ? shift_left(ONE, places) : ZERO);
  int exponent = field > 2 * bias ? INFINITE : max(field, 1) - bias - places;
  return Number(negative, is_nan(bits, type), significand, exponent);
}

// The same value, with its highest bit at @place, which must not be below it.
Number normalise(Number number, int place)
{
  int shift = place - top_bit(number.significand);
  number.significand = shift_left(number.significand, shift);
  number.exponent = number.significand == ZERO ? -4 * INFINITE : number.exponent - shift;
  return number;
}

// Rounds to nearest, ties to even.
uvec2 encode_float(Number number, uint type)
{
  number = normalise(number, 63);
  int places = fraction_bits(type), bias = bias_of(type);
  int field = max(number.exponent + 63 + bias, 1);

  // Two bits below the last place decide. A carry out of the fraction raises the exponent.
  uvec2 kept = shift_right_sticky(number.significand, field - bias - places - number.exponent - 2);
  kept = shift_right(add(kept, uvec2(1 + (kept.x >> 2 & 1), 0)), 2);
  uvec2 bits = add(shift_left(uvec2(field - 1, 0), places), kept);
  if (number.nan)
    bits = infinity_of(type) | shift_left(ONE, places - 1);
  else if (field > 2 * bias)
    bits = infinity_of(type);
  return number.negative ? bits | ~value_bits(type) : bits;
}

// Saturates, cuts off the fraction, and makes NaN 0.
uvec2 encode_integer(Number number, uint type)
{
  uvec2 most = !number.negative ? value_bits(type)
      : is_signed(type) ? add(value_bits(type), ONE) : ZERO;
  uvec2 whole = number.exponent > 0 ? shift_left(number.significand, number.exponent)
                                    : shift_right(number.significand, -number.exponent);
  if (is_less(most, whole) ||
      (number.exponent > 0 && top_bit(number.significand) + number.exponent > 63))
    whole = most;
  return number.nan ? ZERO : number.negative ? negate(whole) : whole;
}

uvec2 encode(Number number, uint type)
{
  return is_float(type) ? encode_float(number, type) : encode_integer(number, type);
}

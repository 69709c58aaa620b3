// Arithmetic on the bits of doubles. Sums and products are the same to the last bit on a GPU that
// has no 64-bit floats, only slower. Include it after convert.glsl.

uvec2 negate_double(uvec2 a)
{
  return a ^ ~value_bits(FLOAT64);
}

#ifndef GST_NO_FLOAT64

// The type of a parameter that is a double, and its bits.
#define DOUBLE double
#define BITS(parameter) unpackDouble2x32(parameter)

// @count is an integer.
uvec2 divide_double(uvec2 a, uvec2 count)
{
  return unpackDouble2x32(packDouble2x32(a) / packDouble2x32(convert(count, UINT64, FLOAT64)));
}

uvec2 add_doubles(uvec2 a, uvec2 b)
{
  precise double sum = packDouble2x32(a) + packDouble2x32(b);
  return unpackDouble2x32(sum);
}

uvec2 multiply_doubles(uvec2 a, uvec2 b)
{
  precise double product = packDouble2x32(a) * packDouble2x32(b);
  return unpackDouble2x32(product);
}

#else

#define DOUBLE uvec2
#define BITS(parameter) parameter

bool is_infinite(Number number)
{
  return number.exponent > INFINITE / 2;
}

uvec2 add_doubles(uvec2 a, uvec2 b)
{
  bool b_is_larger = is_less(a & value_bits(FLOAT64), b & value_bits(FLOAT64));
  // One bit is left for the carry, and ten lie below the last place.
  Number sum = normalise(decode(b_is_larger ? b : a, FLOAT64), 62);
  Number small = normalise(decode(b_is_larger ? a : b, FLOAT64), 62);
  uvec2 aligned = shift_right_sticky(small.significand, sum.exponent - small.exponent);
  bool subtracts = sum.negative != small.negative;

  sum.significand = add(sum.significand, subtracts ? negate(aligned) : aligned);
  sum.nan = sum.nan || (subtracts && is_infinite(small));
  sum.negative = sum.negative && !(subtracts && sum.significand == ZERO);
  return encode_float(sum, FLOAT64);
}

uvec2 multiply_words(uint a, uint b)
{
  uvec2 product;
  umulExtended(a, b, product.y, product.x);
  return product;
}

uvec2 multiply_doubles(uvec2 a, uvec2 b)
{
  Number x = normalise(decode(a, FLOAT64), 62), y = normalise(decode(b, FLOAT64), 62);
  uvec2 p = x.significand, q = y.significand, low = multiply_words(p.x, q.x);
  // The high words have 31 bits, so this cannot overflow.
  uvec2 middle = add(add(multiply_words(p.x, q.y), multiply_words(p.y, q.x)), uvec2(low.y, 0));
  uvec2 high = add(multiply_words(p.y, q.y), uvec2(middle.y, 0));
  bool nan = x.nan || y.nan || (high == ZERO && (is_infinite(x) || is_infinite(y)));

  high.x |= uint((middle.x | low.x) != 0);
  return encode_float(
      Number(x.negative != y.negative, nan, high, x.exponent + y.exponent + 64), FLOAT64);
}

// By Newton's method, to within two units in the last place.
uvec2 divide_double(uvec2 a, uvec2 count)
{
  uvec2 one = convert(ONE, UINT32, FLOAT64), minus = negate_double(convert(count, UINT64, FLOAT64));
  float rough = 1.0 / uintBitsToFloat(convert(count, UINT64, FLOAT32).x);
  uvec2 inverse = convert(extend(floatBitsToUint(rough), FLOAT32), FLOAT32, FLOAT64);

  for (int i = 0; i < 2; i++)
    inverse = add_doubles(inverse, multiply_doubles(inverse, add_doubles(one, multiply_doubles(minus, inverse))));
  return multiply_doubles(a, inverse);
}

#endif

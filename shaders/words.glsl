// Integers of 64 bits as two words, the low one first, since many GPUs have no such type.

const uvec2 ZERO = uvec2(0), ONE = uvec2(1, 0);

uvec2 add(uvec2 a, uvec2 b)
{
  uint carry, low = uaddCarry(a.x, b.x, carry);
  return uvec2(low, a.y + b.y + carry);
}

uvec2 negate(uvec2 a)
{
  return add(~a, ONE);
}

bool is_less(uvec2 a, uvec2 b)
{
  return a.y == b.y ? a.x < b.x : a.y < b.y;
}

// The place of the highest bit that is set, or -1.
int top_bit(uvec2 a)
{
  return a.y != 0 ? 32 + findMSB(a.y) : findMSB(a.x);
}

// Shifts take any count from 0 up.
uvec2 shift_left(uvec2 a, int count)
{
  if (count >= 32)
    return uvec2(0, count < 64 ? a.x << (count & 31) : 0);
  return uvec2(a.x << count, a.y << count | a.x >> 1 >> (31 - count));
}

uvec2 shift_right(uvec2 a, int count)
{
  if (count >= 32)
    return uvec2(count < 64 ? a.y >> (count & 31) : 0, 0);
  return uvec2(a.x >> count | a.y << 1 << (31 - count), a.y >> count);
}

// Sets the lowest bit if any that was set is lost, which is all that rounding needs to know.
uvec2 shift_right_sticky(uvec2 a, int count)
{
  uvec2 kept = shift_right(a, count);
  return shift_left(kept, count) == a ? kept : kept | ONE;
}

uvec2 low_bits(int count)
{
  return shift_right(~ZERO, 64 - count);
}

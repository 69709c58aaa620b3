// Makes elements of the output's type, which downstream may choose. Integers saturate, and
// fractions are cut off.

#include "elements.glsl"

layout(constant_id = 101) const uint gst_out_type = FLOAT32;

int64_t lowest_output()
{
  return is_signed(gst_out_type) ? int64_t(~largest_integer(gst_out_type)) : 0l;
}

uint64_t from_double(double value)
{
  if (is_float(gst_out_type))
    return float_bits(value, gst_out_type);

  uint64_t highest = largest_integer(gst_out_type);
  if (value < 0.0)
    return uint64_t(value <= double(lowest_output()) ? lowest_output() : int64_t(value));
  return isnan(value) ? 0ul : value >= double(highest) ? highest : uint64_t(value);
}

// @bits is signed if the input's type is.
uint64_t from_integer(uint64_t bits)
{
  bool negative = is_signed(gst_type) && int64_t(bits) < 0;
  if (is_float(gst_out_type))
    return float_bits(negative ? double(int64_t(bits)) : double(bits), gst_out_type);
  return negative ? uint64_t(max(int64_t(bits), lowest_output()))
                  : min(bits, largest_integer(gst_out_type));
}

#version 460
//gst:about What builtin=histogram runs on an array
//gst:param bins = 256
//gst:param low = 0
//gst:param high = 0
//gst:require high > low ? 1 : high == low ? (type < 9) * ((type - 1) % 4 < 2) : 0 -- needs a range, such as params="low=0,high=1", unless the array has integers of 8 or 16 bits
//gst:require (out_type == 4) * (out_count == bins) * (bins > 0) * (bins <= 1048576) -- gives from 1 to 1048576 bins of uint64
//gst:any-type src
//gst:any-type dst = 4
//gst:output bins
//gst:total
//gst:pass main over 256 * ceil(count / 32768)

#include "elements.glsl"
#include "double.glsl"

const uint GROUP = 256, TILE = 32768;

layout(local_size_x = GROUP) in;
layout(binding = 1) buffer Counts {
  uint dst[];
};
layout(constant_id = 0) const uint bins = 256;
layout(push_constant) uniform Params {
  DOUBLE low, high;
  uint gst_count;
};

// A workgroup counts by itself first, where there is room.
const uint SHARED_BINS = bins <= 4096 ? bins : 1;
shared uint own[SHARED_BINS];

void count(uint bin, uint n)
{
  if (atomicAdd(dst[2 * bin], n) + n < n)
    atomicAdd(dst[2 * bin + 1], 1);
}

uvec2 to_double(uint number)
{
  return convert(uvec2(number, 0), UINT32, FLOAT64);
}

// Neither is NaN.
bool is_below(uvec2 a, uvec2 b)
{
  return is_key_less(to_key(without_negative_zero(a, FLOAT64), FLOAT64), to_key(without_negative_zero(b, FLOAT64), FLOAT64), FLOAT64);
}

// A float comes within one bin, and doubles settle it.
uint find_bin(uvec2 distance, uvec2 span)
{
  // Both lose the same part of their exponents, so that they fit a float.
  uint excess = (span.y & 0x7ff00000u) - 0x3ff00000u;
  bool is_tiny = int(distance.y - excess) < 0x30000000;
  float part = is_tiny || distance == ZERO ? 0.0 : uintBitsToFloat(convert(distance - uvec2(0, excess), FLOAT64, FLOAT32).x);
  float whole = uintBitsToFloat(convert(span - uvec2(0, excess), FLOAT64, FLOAT32).x);
  uint edge = uint(part / whole * bins + 0.5);
  bool is_before = is_below(multiply_doubles(distance, to_double(bins)), multiply_doubles(span, to_double(edge)));
  return min(edge - uint(is_before), bins - 1);
}

void main()
{
  uint lane = gl_LocalInvocationIndex, first = gl_WorkGroupID.x * TILE;
  uvec2 start = BITS(low), end = BITS(high);

  if (!is_below(start, end)) {
    uint past = value_bits(gst_type).x + 1;
    start = is_signed(gst_type) ? negate_double(to_double(past)) : ZERO;
    end = to_double(past);
  }
  for (uint i = lane; i < SHARED_BINS; i += GROUP)
    own[i] = 0;
  barrier();

  uvec2 span = add_doubles(end, negate_double(start));
  for (uint i = lane; i < min(TILE, gst_count - first); i += GROUP) {
    uvec2 value = convert(load_bits(first + i), gst_type, FLOAT64);
    if (is_nan(value, FLOAT64) || is_below(value, start) || is_below(end, value))
      continue;

    uint bin = find_bin(without_negative_zero(add_doubles(value, negate_double(start)), FLOAT64), span);
    if (bins == SHARED_BINS)
      atomicAdd(own[bin], 1);
    else
      count(bin, 1);
  }
  barrier();
  for (uint i = lane; i < SHARED_BINS; i += GROUP) {
    if (own[i] > 0)
      count(i, own[i]);
  }
}

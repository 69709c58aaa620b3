#version 460
//gst:about The sum, minimum or maximum of each buffer; sums are uint64, int64 or float64
//gst:param op = sum of sum|min|max -- What to find
//gst:any-type src
//gst:any-type dst = op != 0 ? type : type <= 4 ? 4 : type <= 8 ? 8 : 11
//gst:output 1
//gst:pass gather over 256 * max(1, min(1024, ceil(count / 4096)))
//gst:pass finish over 256
//gst:temp partial 1024
//gst:overwrites

#include "convert.glsl"

const uint GROUP = 256, SUM = 0, MIN = 1;

layout(local_size_x = GROUP) in;
layout(binding = 1) buffer Partial {
  uvec2 partial[];
};
layout(binding = 2) writeonly buffer Result {
  uint dst[];
};
layout(constant_id = 0) const uint op = SUM;
layout(push_constant) uniform Params {
  uint gst_count;
};

// Values are the bits of a uint64, an int64 or a double, as the input's type suggests.
shared uint64_t values[GROUP];

uint64_t identity()
{
  if (op == SUM)
    return 0;
  if (is_float(gst_type))
    return op == MIN ? 0x7ff0000000000000ul : 0xfff0000000000000ul;
  return op == MIN ? largest_integer(gst_type) : is_signed(gst_type) ? ~largest_integer(gst_type) : 0;
}

uint64_t combine(uint64_t a, uint64_t b)
{
  if (!is_float(gst_type)) {
    bool less = is_signed(gst_type) ? int64_t(a) < int64_t(b) : a < b;
    return op == SUM ? a + b : less == (op == MIN) ? a : b;
  }
  double x = uint64BitsToDouble(a), y = uint64BitsToDouble(b);
  if (op == SUM)
    return doubleBitsToUint64(x + y);
  return isnan(x) || (!isnan(y) && (x < y) == (op == MIN)) ? a : b;
}

// In a fixed order, so that a sum of floats comes out the same each time.
uint64_t combine_workgroup(uint64_t own)
{
  uint lane = gl_LocalInvocationIndex;

  values[lane] = own;
  barrier();
  for (uint apart = GROUP / 2; apart > 0; apart /= 2) {
    if (lane < apart)
      values[lane] = combine(values[lane], values[lane + apart]);
    barrier();
  }
  return values[0];
}

uint n_partials()
{
  return clamp(gst_count / 4096 + uint(gst_count % 4096 != 0), 1, partial.length());
}

void gather()
{
  uint64_t result = identity();

  for (uint64_t i = gl_GlobalInvocationID.x; i < gst_count; i += n_partials() * GROUP) {
    result = combine(
        result, is_float(gst_type) ? doubleBitsToUint64(load_double(uint(i))) : load_bits(uint(i)));
  }
  result = combine_workgroup(result);
  if (gl_LocalInvocationIndex == 0)
    partial[gl_WorkGroupID.x] = unpackUint2x32(result);
}

void finish()
{
  uint64_t result = identity();

  for (uint i = gl_LocalInvocationIndex; i < n_partials(); i += GROUP)
    result = combine(result, packUint2x32(partial[i]));
  result = combine_workgroup(result);
  result = is_float(gst_type) ? from_double(uint64BitsToDouble(result)) : from_integer(result);
  result &= ~0ul >> (64 - bits_of(gst_out_type));
  for (uint i = gl_LocalInvocationIndex; i < dst.length(); i += GROUP)
    dst[i] = i < 2 ? unpackUint2x32(result)[i] : 0;
}

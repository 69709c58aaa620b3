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

#include "elements.glsl"
#include "double.glsl"

const uint GROUP = 256, SUM = 0, MIN = 1;

layout(local_size_x = GROUP) in;
layout(binding = 1) buffer Partial {
  uvec2 partial[];
};
layout(binding = 2) writeonly buffer Result {
  uint dst[];
};
layout(constant_id = 0) const uint op = SUM;
layout(constant_id = 101) const uint gst_out_type = FLOAT32;
layout(push_constant) uniform Params {
  uint gst_count;
};

shared uvec2 values[GROUP];

uint result_type()
{
  return op != SUM ? gst_type : is_float(gst_type) ? FLOAT64 : is_signed(gst_type) ? INT64 : UINT64;
}

// Makes floats sort as signed integers, and turns them back.
uvec2 to_key(uvec2 bits)
{
  return is_float(gst_type) && is_negative(bits, gst_type) ? bits ^ value_bits(gst_type) : bits;
}

// A term of the sum, or a key. A NaN gets the key that beats all others, which is a NaN's too.
uvec2 to_value(uvec2 bits)
{
  if (op == SUM)
    return is_float(gst_type) ? convert(bits, gst_type, FLOAT64) : bits;
  if (is_nan(bits, gst_type))
    return op == MIN ? ~value_bits(gst_type) : value_bits(gst_type);
  return to_key(bits);
}

uvec2 identity()
{
  if (op == SUM)
    return ZERO;
  return to_key(encode(Number(op != MIN, false, ONE, INFINITE), gst_type));
}

uvec2 combine(uvec2 a, uvec2 b)
{
  if (op == SUM)
    return is_float(gst_type) ? add_doubles(a, b) : add(a, b);

  if (bits_of(gst_type) < 64 && is_signed(gst_type))
    return extend(uint(op == MIN ? min(int(a.x), int(b.x)) : max(int(a.x), int(b.x))), gst_type);

  uvec2 sign = uvec2(0, uint(is_signed(gst_type)) << 31);
  return is_less(a ^ sign, b ^ sign) == (op == MIN) ? a : b;
}

// In a fixed order, so that a sum of floats comes out the same each time.
uvec2 combine_workgroup(uvec2 own)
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

uvec2 combine_run(uvec2 result, Run run)
{
  uvec2 a = combine(to_value(element_of(run, 0)), to_value(element_of(run, 1)));
  uvec2 b = combine(to_value(element_of(run, 2)), to_value(element_of(run, 3)));
  return combine(result, combine(a, b));
}

void gather()
{
  uint first = gl_GlobalInvocationID.x, stride = n_partials() * GROUP;
  uint n = count_strided(gst_count / 4, first, stride);
  uvec2 result = first < gst_count % 4 ? to_value(load_bits(gst_count - 1 - first)) : identity();

  // Two reads at a time hide each other's wait.
  for (uint k = 1; k < n; k += 2) {
    Run a = load_run(first + (k - 1) * stride), b = load_run(first + k * stride);
    result = combine_run(combine_run(result, a), b);
  }
  if (n % 2 == 1)
    result = combine_run(result, load_run(first + (n - 1) * stride));
result = combine_workgroup(result);
  if (gl_LocalInvocationIndex == 0)
    partial[gl_WorkGroupID.x] = result;
}

void finish()
{
  uvec2 result = identity();

  for (uint i = gl_LocalInvocationIndex; i < n_partials(); i += GROUP)
    result = combine(result, partial[i]);
  result = combine_workgroup(result);
  result = convert(op == SUM ? result : to_key(result), result_type(), gst_out_type);
  result &= low_bits(bits_of(gst_out_type));
  for (uint i = gl_LocalInvocationIndex; i < dst.length(); i += GROUP)
    dst[i] = i < 2 ? result[i] : 0;
}

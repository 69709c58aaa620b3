#version 460
//gst:about Sorts keys, or rows by their first column; equal keys keep their order, and NaN comes last
//gst:param order = ascending of ascending|descending -- Which keys come first
//gst:require n_dims <= 2 ? dim1 <= 256 : 0 -- takes keys, or rows of a key and up to 255 values. Set dims on arrayparse
//gst:any-type src
//gst:any-type dst
//gst:repeat type < 9 ? max(1, 2 * ((type - 1) % 4) + 2 * (type % 4 == 0)) : type == 11 ? 8 : 2 * (type - 8)
//gst:pass count_digits over 256 * min(2048, ceil(dim0 / 1024))
//gst:pass sum_counts over 256 * 256
//gst:pass scatter over 256 * min(2048, ceil(dim0 / 1024))
//gst:temp counts 256 * min(2048, ceil(dim0 / 1024))
//gst:temp totals 256
//gst:overwrites

// A radix sort, with a repeat for each byte of the keys from the lowest up. Each workgroup has a
// tile of the rows, and an invocation for each value of a byte.

#include "elements.glsl"

const uint GROUP = 256, WORDS = GROUP / 32;

layout(local_size_x = GROUP) in;
layout(binding = 1) buffer Result {
  uint dst[];
};
// For each digit and tile, the rows that have it; and then those in all tiles before.
layout(binding = 2) buffer Counts {
  uint counts[];
};
layout(binding = 3) buffer Totals {
  uint totals[];
};
layout(constant_id = 0) const uint order = 0;
layout(constant_id = 1) const uint gst_dim1 = 1;
layout(push_constant) uniform Params {
  uint gst_dim0, gst_pass;
};

shared uint places[GROUP];
// For each digit, a bit for each invocation whose row has it.
shared uint holders[WORDS][GROUP];

uint digit_of(uvec2 bits)
{
  uvec2 key = to_key(without_negative_zero(bits, gst_type), gst_type);

  key ^= is_signed(gst_type) ? ~value_bits(gst_type) : ZERO;
  key = is_nan(bits, gst_type) ? ~ZERO : order == 0 ? key : ~key;
  return (gst_pass < 4 ? key.x : key.y) >> 8 * (gst_pass & 3) & 255;
}

uint n_tiles()
{
  return counts.length() / GROUP;
}

// The first row of this workgroup's tile, and how many it has.
uvec2 tile()
{
  uint length = GROUP * count_strided(gst_dim0, 0, n_tiles() * GROUP);
  uint first = gl_WorkGroupID.x < count_strided(gst_dim0, 0, length) ? gl_WorkGroupID.x * length : gst_dim0;
  return uvec2(first, min(length, gst_dim0 - first));
}

// The sum of @own over the invocations before this one.
uint scan_workgroup(uint own)
{
  uint lane = gl_LocalInvocationIndex, sum = own;

  for (uint apart = 1; apart < GROUP; apart *= 2) {
    places[lane] = sum;
    barrier();
    sum += lane >= apart ? places[lane - apart] : 0;
    barrier();
  }
  return sum - own;
}

void count_digits()
{
  uint lane = gl_LocalInvocationIndex;
  uvec2 rows = tile();

  places[lane] = 0;
  barrier();
  for (uint i = lane; i < rows.y; i += GROUP)
    atomicAdd(places[digit_of(load_bits((rows.x + i) * gst_dim1))], 1);
  barrier();
  counts[lane * n_tiles() + gl_WorkGroupID.x] = places[lane];
}

// A workgroup has one digit.
void sum_counts()
{
  uint lane = gl_LocalInvocationIndex, share = (n_tiles() + GROUP - 1) / GROUP, sum = 0;
  uint row = gl_WorkGroupID.x * n_tiles(), end = min((lane + 1) * share, n_tiles());

  for (uint i = lane * share; i < end; i++)
    sum += counts[row + i];
  sum = scan_workgroup(sum);
  for (uint i = lane * share; i < end; i++) {
    uint own = counts[row + i];
    counts[row + i] = sum;
    sum += own;
  }
  if (lane == GROUP - 1)
    totals[gl_WorkGroupID.x] = sum;
}

void scatter()
{
  uint lane = gl_LocalInvocationIndex;
  uint next = scan_workgroup(totals[lane]) + counts[lane * n_tiles() + gl_WorkGroupID.x];
  uvec2 rows = tile();

  for (uint done = 0; done < rows.y; done += GROUP) {
    bool exists = done + lane < rows.y;
    uint first = (rows.x + done + lane) * gst_dim1;
    uvec2 key = exists ? load_bits(first) : ZERO;
    uint digit = digit_of(key);

    places[lane] = next;
    [[unroll]] for (uint w = 0; w < WORDS; w++)
      holders[w][lane] = 0;
    barrier();
    if (exists)
      atomicOr(holders[lane / 32][digit], 1u << lane % 32);
    barrier();

    uint place = places[digit] + bitCount(holders[lane / 32][digit] & (1u << lane % 32) - 1);
    [[unroll]] for (uint w = 0; w < WORDS; w++) {
      if (w < lane / 32)
        place += bitCount(holders[w][digit]);
      next += bitCount(holders[w][lane]);
    }
    for (uint column = 0; exists && column < gst_dim1; column++) {
      uvec2 bits = column == 0 ? key : load_bits(first + column);
      PUT_ELEMENT(dst, place * gst_dim1 + column, bits)
    }
    barrier();
  }
}

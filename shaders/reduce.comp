#version 460
//gst:about The sum, mean or an extreme of an array or along an axis; sums are uint64, int64 or float64
//gst:param op = sum of sum|min|max|mean|argmin|argmax -- What to find
//gst:param axis = all of all|0|1|2|3 -- The dimension to reduce
//gst:require axis <= max(n_dims, 1) -- the array has no such axis. They count from 0
//gst:require axis == 0 ? 1 : n_dims <= 4 -- `axis` takes up to four dimensions. Join some with dims on arrayparse
//gst:any-type src
//gst:any-type dst = op >= 4 ? 8 : op == 3 ? 11 : op != 0 ? type : type <= 4 ? 4 : type <= 8 ? 8 : 11
//gst:output axis == 0 ? 1 : axis == 1 ? dim1 : dim0, axis * (n_dims > 2) == 0 ? none : axis <= 2 ? dim2 : dim1, axis * (n_dims > 3) == 0 ? none : axis <= 3 ? dim3 : dim2
//gst:total axis <= 1
//gst:halo 0
//gst:pass gather over axis == 0 ? 256 * max(1, min(1024, ceil(count / 4096))) : out_count * max(1, floor(min(4096, min(count / 32, 262144) / max(out_count, 1))))
//gst:pass finish over axis == 0 ? 256 : out_count
//gst:temp partial axis == 0 ? 1024 : 262144 + out_count
//gst:bind so_far=state
//gst:size so_far axis == 1 ? out_count : 1
//gst:overwrites

#include "elements.glsl"
#include "double.glsl"

const uint GROUP = 256, ALL = 0;
const uint SUM = 0, MIN = 1, MAX = 2, MEAN = 3, ARGMIN = 4, ARGMAX = 5;

// A sum or a key, and the index at which that was found.
struct Find {
  uvec2 value, index;
};

struct Progress {
  Find find;
  uvec2 count;
};

layout(local_size_x = GROUP) in;
layout(binding = 1) buffer Partial {
  Find partial[];
};
layout(binding = 2) writeonly buffer Result {
  uint dst[];
};
// What the earlier parts of the array have given.
layout(binding = 3) buffer SoFar {
  Progress so_far[];
};
layout(constant_id = 0) const uint op = SUM;
layout(constant_id = 1) const uint axis = ALL;
layout(constant_id = 101) const uint gst_out_type = FLOAT32;
layout(push_constant) uniform Params {
  uint gst_count, gst_out_count, gst_offset, gst_dim0, gst_dim1, gst_dim2, gst_dim3;
};

const bool ADDS = op == SUM || op == MEAN, LEAST = op == MIN || op == ARGMIN, LOCATES = op >= ARGMIN;

shared Find finds[GROUP];

uint value_type()
{
  return !ADDS ? gst_type : is_float(gst_type) || op == MEAN ? FLOAT64 : is_signed(gst_type) ? INT64 : UINT64;
}

// A NaN gets the key that beats all others, which is a NaN's too.
Find to_find(uvec2 bits, uint index)
{
  uvec2 value = to_key(LOCATES ? without_negative_zero(bits, gst_type) : bits, gst_type);

  if (ADDS)
    value = value_type() == FLOAT64 ? convert(bits, gst_type, FLOAT64) : bits;
  else if (is_nan(bits, gst_type))
    value = LEAST ? ~value_bits(gst_type) : value_bits(gst_type);
  return Find(value, uvec2(LOCATES ? index : 0, 0));
}

Find identity()
{
  uvec2 worst = to_key(encode(Number(!LEAST, false, ONE, INFINITE), gst_type), gst_type);
  return Find(ADDS ? ZERO : worst, LOCATES ? ~ZERO : ZERO);
}

Find combine(Find a, Find b)
{
  if (ADDS)
    return Find(value_type() == FLOAT64 ? add_doubles(a.value, b.value) : add(a.value, b.value), ZERO);

  bool takes_b = LEAST ? is_key_less(b.value, a.value, gst_type) : is_key_less(a.value, b.value, gst_type);
  takes_b = takes_b || LOCATES && a.value == b.value && is_less(b.index, a.index);
  uvec2 value = mix(a.value, b.value, bvec2(takes_b));
  return Find(bits_of(gst_type) < 64 ? extend(value.x, gst_type) : value, mix(a.index, b.index, bvec2(takes_b)));
}

// In a fixed order, so that a sum of floats comes out the same each time.
Find combine_workgroup(Find own)
{
  uint lane = gl_LocalInvocationIndex;

  finds[lane] = own;
  barrier();
  for (uint apart = GROUP / 2; apart > 0; apart /= 2) {
    if (lane < apart)
      finds[lane] = combine(finds[lane], finds[lane + apart]);
    barrier();
  }
  return finds[0];
}

Find find_in_run(Run run, uint index)
{
  Find a = combine(to_find(element_of(run, 0), 4 * index), to_find(element_of(run, 1), 4 * index + 1));
  Find b = combine(to_find(element_of(run, 2), 4 * index + 2), to_find(element_of(run, 3), 4 * index + 3));
  return combine(a, b);
}

uint n_workgroups()
{
  return clamp(gst_count / 4096 + uint(gst_count % 4096 != 0), 1, partial.length());
}

void gather_all()
{
  uint first = gl_GlobalInvocationID.x, stride = n_workgroups() * GROUP, last = gst_count - 1 - first;
  uint n = count_strided(gst_count / 4, first, stride);
  Find find = first < gst_count % 4 ? to_find(load_bits(last), last) : identity();

  // Two reads at a time hide each other's wait.
  for (uint k = 1; k < n; k += 2) {
    uint index = first + (k - 1) * stride;
    Run a = load_run(index), b = load_run(index + stride);
    find = combine(find, combine(find_in_run(a, index), find_in_run(b, index + stride)));
  }
  if (n % 2 == 1)
    find = combine(find, find_in_run(load_run(first + (n - 1) * stride), first + (n - 1) * stride));
  find = combine_workgroup(find);
  if (gl_LocalInvocationIndex == 0)
    partial[gl_WorkGroupID.x] = find;
}

// How many invocations share the elements of one output.
uint n_slices()
{
  return clamp(min(gst_count / 32, 262144) / max(gst_out_count, 1), 1, 4096);
}

uint axis_length()
{
  return axis == ALL ? gst_count : uvec4(gst_dim0, gst_dim1, gst_dim2, gst_dim3)[axis - 1 & 3];
}

void gather_axis()
{
  uint id = gl_GlobalInvocationID.x, slices = n_slices(), length = axis_length();
  uint inner = (axis < 2 ? gst_dim1 : 1) * (axis < 3 ? gst_dim2 : 1) * (axis < 4 ? gst_dim3 : 1);
  if (id >= slices * gst_out_count)
    return;

  // Neighbouring invocations read neighbouring elements.
  uint outer = id / inner / slices, slice = id / inner % slices, n = count_strided(length, slice, slices);
  Find find = identity();
  for (uint k = 0; k < n; k++) {
    uint index = slice + k * slices;
    find = combine(find, to_find(load_bits((outer * length + index) * inner + id % inner), index));
  }
  partial[slice * gst_out_count + outer * inner + id % inner] = find;
}

void gather()
{
  if (axis == ALL)
    gather_all();
  else
    gather_axis();
}

// The bits of output @i, of which this part has given @find.
uvec2 conclude(uint i, Find find)
{
  Progress all = Progress(find, uvec2(axis_length(), 0));

  if (axis <= 1) {
    Progress before = so_far[i];
    if (gst_offset > 0) {
      find.index = LOCATES && all.count != ZERO ? add(find.index, before.count) : find.index;
      all = Progress(combine(before.find, find), add(before.count, all.count));
    }
    so_far[i] = all;
  }

  uvec2 value = op == MEAN ? divide_double(all.find.value, all.count) : ADDS ? all.find.value : to_key(all.find.value, gst_type);
  value = LOCATES ? convert(all.find.index, INT64, gst_out_type) : convert(value, value_type(), gst_out_type);
  return value & low_bits(bits_of(gst_out_type));
}

void finish_all()
{
  Find find = identity();

  for (uint i = gl_LocalInvocationIndex; i < n_workgroups(); i += GROUP)
    find = combine(find, partial[i]);
  find = combine_workgroup(find);

  uvec2 bits = gl_LocalInvocationIndex == 0 ? conclude(0, find) : ZERO;
  for (uint i = 2 * gl_LocalInvocationIndex; i < dst.length(); i += 2 * GROUP) {
    dst[i] = i == 0 ? bits.x : 0;
    if (i + 1 < dst.length())
      dst[i + 1] = i == 0 ? bits.y : 0;
  }
}

// An invocation makes a word, or two for 64 bits.
void finish_axis()
{
  uint id = gl_GlobalInvocationID.x, bits = bits_of(gst_out_type), per_word = max(32 / bits, 1);
  uvec2 words = ZERO;
  if (id >= count_strided(gst_out_count, 0, per_word))
    return;

  for (uint k = 0; k < min(per_word, gst_out_count - id * per_word); k++) {
    Find find = identity();
    for (uint slice = 0; slice < n_slices(); slice++)
      find = combine(find, partial[slice * gst_out_count + id * per_word + k]);
    words |= conclude(id * per_word + k, find) << k * bits;
  }
  dst[bits == 64 ? 2 * id : id] = words.x;
  if (bits == 64)
    dst[2 * id + 1] = words.y;
}

void finish()
{
  if (axis == ALL)
    finish_all();
  else
    finish_axis();
}

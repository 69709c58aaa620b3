#version 460
//gst:about Keeps the elements that pass a comparison, in order and flat; by default those that are not 0
//gst:param keep = ne of eq|ne|lt|le|gt|ge -- How an element must compare with value
//gst:param value = 0 -- What it is compared with
//gst:any-type src
//gst:any-type dst
//gst:require out_type == type -- keeps the type. Add builtin=cast for another
//gst:pass gather over 256 * ceil(count / 8192)
//gst:pass carry over 256
//gst:pass spread over 256 * ceil(count / 8192)
//gst:temp tiles ceil(count / 8192)
//gst:halo 0

#include "elements.glsl"
#include "double.glsl"

layout(binding = 1) buffer Result {
  uint n_kept;
  uint dst[];
};
layout(constant_id = 0) const uint keep = 1;
layout(push_constant) uniform Params {
  DOUBLE value;
  uint gst_count;
};

#include "prefix.glsl"

// As in NumPy, the value is rounded to the type of floats, and integers are compared as doubles.
uvec2 term(uvec2 bits)
{
  uint type = is_float(gst_type) ? gst_type : FLOAT64;
  uvec2 a = convert(bits, gst_type, type), b = convert(BITS(value), FLOAT64, type);
  bool is_ordered = !is_nan(a, type) && !is_nan(b, type);

  a = to_key(without_negative_zero(a, type), type);
  b = to_key(without_negative_zero(b, type), type);
  bool less = is_ordered && is_key_less(a, b, type), more = is_ordered && is_key_less(b, a, type);
  bool same = is_ordered && !less && !more;
  return uvec2(keep == 0 ? same : keep == 1 ? !same : (keep < 4 ? less : more) || keep % 2 == 1 && same, 0);
}

uvec2 sum(uvec2 a, uvec2 b)
{
  return uvec2(a.x + b.x, 0);
}

uvec2 take_total(uvec2 total)
{
  n_kept = total.x;
  return ZERO;
}

void take_run(uint index, Run run, uint count, uvec2 before)
{
  [[unroll]] for (int i = 0; i < 4; i++) {
    uvec2 bits = element_of(run, i);
    if (i < count && term(bits).x != 0) {
      PUT_ELEMENT(dst, before.x, bits)
      before.x++;
    }
  }
}

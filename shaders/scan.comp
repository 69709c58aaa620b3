#version 460
//gst:about The running sum of an array, made flat; integers give 64 bits, and float16 gives float32
//gst:param mode = inclusive of inclusive|exclusive -- Whether each sum counts its own element
//gst:any-type src
//gst:any-type dst = type <= 4 ? 4 : type <= 8 ? 8 : max(type, 10)
//gst:require out_type == 9 ? 0 : (out_type - 1) % 4 >= 2 ? 1 : out_type == 10 -- gives 32 or 64 bits. Add builtin=cast for fewer
//gst:require out_count == count -- gives a sum for each element, so leave output-dims unset
//gst:output count
//gst:pass gather over 256 * ceil(count / 8192)
//gst:pass carry over 256
//gst:pass spread over 256 * ceil(count / 8192)
//gst:temp tiles ceil(count / 8192)
//gst:halo 0
//gst:bind so_far=state
//gst:overwrites

#include "elements.glsl"
#include "double.glsl"

layout(binding = 1) writeonly buffer Result {
  uint dst[];
};
layout(binding = 1) writeonly buffer ResultQuads {
  uvec4 dst_quads[];
};
// The sum of the earlier parts of the array.
layout(binding = 3) buffer SoFar {
  uvec2 so_far;
};
layout(constant_id = 0) const uint mode = 0;
layout(constant_id = 101) const uint gst_out_type = FLOAT32;
layout(push_constant) uniform Params {
  uint gst_count, gst_offset;
};

#include "prefix.glsl"

// Floats are summed as doubles, so that the order of the additions hardly shows.
uvec2 term(uvec2 bits)
{
  return is_float(gst_type) ? convert(bits, gst_type, FLOAT64) : bits;
}

uvec2 sum(uvec2 a, uvec2 b)
{
  return is_float(gst_type) ? add_doubles(a, b) : add(a, b);
}

uvec2 take_total(uvec2 total)
{
  uvec2 before = gst_offset > 0 ? so_far : ZERO;
  so_far = sum(before, total);
  return before;
}

void take_run(uint index, Run run, uint count, uvec2 before)
{
  uint type = is_float(gst_type) ? FLOAT64 : is_signed(gst_type) ? INT64 : UINT64;
  bool is_wide = bits_of(gst_out_type) == 64;
  Run result;

  [[unroll]] for (int i = 0; i < 4; i++) {
    uvec2 after = sum(before, term(element_of(run, i)));
    uvec2 bits = convert(mode == 0 ? after : before, type, gst_out_type);
    result.low[i] = bits.x;
    result.high[i] = bits.y;
    before = after;
    if (count < 4 && i < count) {
      dst[is_wide ? 2 * (index + i) : index + i] = bits.x;
      if (is_wide)
        dst[2 * (index + i) + 1] = bits.y;
    }
  }
  if (count == 4 && is_wide) {
    dst_quads[index / 2] = uvec4(result.low.xy, result.high.xy).xzyw;
    dst_quads[index / 2 + 1] = uvec4(result.low.zw, result.high.zw).xzyw;
  } else if (count == 4) {
    dst_quads[index / 4] = result.low;
  }
}

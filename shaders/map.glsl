// The main() of a shader that makes each output element from the bits of the input's, with map().
// It runs over `128 * ceil(out_count / 1024)`, after gst_count, gst_out_count and gst_out_type are
// declared.

// An invocation makes two runs of four elements, which fill whole words whatever their type.
const uint GROUP = 128;

layout(local_size_x = GROUP) in;
layout(binding = 1) writeonly buffer Result {
  uint dst[];
};
layout(binding = 1) writeonly buffer ResultPairs {
  uvec2 dst_pairs[];
};
layout(binding = 1) writeonly buffer ResultQuads {
  uvec4 dst_quads[];
};

// For a run in which either array may end. It comes first, since the view of a buffer that is
// used first gives the binding its name.
void map_part(uint index)
{
  uint bits = bits_of(gst_out_type), word = 0;

  for (uint k = 0; k < 4; k++) {
    uint i = 4 * index + k;
    if (i >= gst_out_count)
      return;

    uvec2 element = i < gst_count ? map(load_bits(i)) : ZERO;
    if (bits == 64) {
      dst[2 * i] = element.x;
      dst[2 * i + 1] = element.y;
      continue;
    }
    uint per_word = 32 / bits;
    word = bitfieldInsert(word, element.x, int(k % per_word * bits), int(bits));
    if ((k + 1) % per_word == 0 || i + 1 == gst_out_count)
      dst[i / per_word] = word;
  }
}

void map_whole(uint index, Run run)
{
  int bits = bits_of(gst_out_type);
  uvec2 a = map(element_of(run, 0)), b = map(element_of(run, 1));
  uvec2 c = map(element_of(run, 2)), d = map(element_of(run, 3));

  if (bits == 64) {
    dst_quads[2 * index] = uvec4(a, b);
    dst_quads[2 * index + 1] = uvec4(c, d);
  } else if (bits == 32) {
    dst_quads[index] = uvec4(a.x, b.x, c.x, d.x);
  } else {
    uvec2 halves = bitfieldInsert(uvec2(a.x, c.x), uvec2(b.x, d.x), bits, bits);
    if (bits == 16)
      dst_pairs[index] = halves;
    else
      dst[index] = bitfieldInsert(halves.x, halves.y, 16, 16);
  }
}

void main()
{
  uint first = 2 * gl_GlobalInvocationID.x - gl_LocalInvocationID.x, second = first + GROUP;

  if (second < min(gst_count, gst_out_count) / 4) {
    // Both reads come first, so that they overlap.
    Run a = load_run(first), b = load_run(second);
    map_whole(first, a);
    map_whole(second, b);
  } else {
    for (uint index = first; index <= min(second, gst_out_count / 4); index += GROUP)
      map_part(index);
  }
}

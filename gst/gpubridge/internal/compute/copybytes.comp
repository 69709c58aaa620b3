#version 450
// Copies bytes between any two offsets, a word of the result at a time.

#extension GL_EXT_control_flow_attributes : require

const uint GROUP = 256, N_WORDS = 8;

layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Source {
  uint src[];
};
layout(binding = 1) buffer Result {
  uint dst[];
};
layout(push_constant) uniform Params {
  uint from_offset, to_offset, size;
};

uint load_word(int index)
{
  return src[clamp(index, 0, src.length() - 1)];
}

// @index counts from the word in which the copy starts.
void store_word(uint index, uint word)
{
  uint at = to_offset / 4 + index, last = dst.length() - 1, mask = ~0u;

  if (index == 0)
    mask &= ~0u << to_offset % 4 * 8;
  if (at == last)
    mask &= ~0u >> (-(to_offset + size) & 3) * 8;
  if (at <= last)
    dst[at] = mask == ~0u ? word : word & mask | dst[at] & ~mask;
}

void main()
{
  uint first = gl_WorkGroupID.x * GROUP * N_WORDS + gl_LocalInvocationID.x, words[N_WORDS];
  int skew = int(from_offset % 4) - int(to_offset % 4), from = int(from_offset / 4 + first) + (skew >> 2);
  uint shift = 8 * (skew & 3);

  [[unroll]] for (uint i = 0; i < N_WORDS; i++)
    words[i] = load_word(from + int(i * GROUP));
  if (shift > 0) {
    [[unroll]] for (uint i = 0; i < N_WORDS; i++)
      words[i] = words[i] >> shift | load_word(from + int(i * GROUP) + 1) << 32 - shift;
  }
  [[unroll]] for (uint i = 0; i < N_WORDS; i++)
    store_word(first + i * GROUP, words[i]);
}

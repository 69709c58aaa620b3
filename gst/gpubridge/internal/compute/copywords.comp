#version 450
// Copies an array from one of its words on.

#extension GL_EXT_control_flow_attributes : require

const uint GROUP = 256, N_WORDS = 8;

layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Source {
  uint src[];
};
layout(binding = 1) writeonly buffer Result {
  uint dst[];
};
layout(push_constant) uniform Params {
  uint skipped;
};

void main()
{
  uint first = gl_WorkGroupID.x * GROUP * N_WORDS + gl_LocalInvocationID.x, words[N_WORDS];

  [[unroll]] for (uint i = 0; i < N_WORDS; i++)
    words[i] = src[skipped + min(first + i * GROUP, dst.length() - 1)];
  [[unroll]] for (uint i = 0; i < N_WORDS; i++) {
    if (first + i * GROUP < dst.length())
      dst[first + i * GROUP] = words[i];
  }
}

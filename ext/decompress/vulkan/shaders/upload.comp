#version 450
// Copies part of the next run's input from the host. A few workgroups keep the bus busy, and they run
// beside another stage, which a transfer command on the same queue would not.
#extension GL_EXT_control_flow_attributes : require

#include "layout.h"

const uint N_LOADS = 8;

layout(local_size_x = N_LANES) in;
layout(binding = 0) readonly buffer Input {
  uvec4 from[];
};
layout(binding = 4) writeonly buffer Output {
  uvec4 to[];
};
layout(push_constant) uniform Constants {
  Push push;
};

void main()
{
  uint n_quads = push.output_size / 16, stride = gl_NumWorkGroups.x * N_LANES;

  for (uint first = gl_GlobalInvocationID.x; first < n_quads; first += N_LOADS * stride) {
    uvec4 quads[N_LOADS];

    // All loads come first, so that they overlap.
    [[unroll]] for (uint i = 0; i < N_LOADS; i++)
      quads[i] = from[push.input_offset / 16 + min(first + i * stride, n_quads - 1)];
    [[unroll]] for (uint i = 0; i < N_LOADS; i++) {
      if (first + i * stride < n_quads)
        to[push.output_offset / 16 + first + i * stride] = quads[i];
    }
  }
}

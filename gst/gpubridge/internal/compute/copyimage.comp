#version 450
// Copies an image to another of its size and format.

#extension GL_EXT_control_flow_attributes : require

const int N_ROWS = 8;

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;

void main()
{
  ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, N_ROWS), size = imageSize(dst);
  vec4 texels[N_ROWS];

  [[unroll]] for (int i = 0; i < N_ROWS; i++)
    texels[i] = texelFetch(src, min(first + ivec2(0, i), size - 1), 0);
  [[unroll]] for (int i = 0; i < N_ROWS; i++) {
    if (all(lessThan(first + ivec2(0, i), size)))
      imageStore(dst, first + ivec2(0, i), texels[i]);
  }
}

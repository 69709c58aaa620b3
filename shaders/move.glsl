// For filters that only move samples, from where a function that they define says.

#include "size.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;

// The rows that an invocation copies. With one, the GPU would mostly be waiting for single bytes.
const int RUN = 8;

// @at and @last are in the output.
ivec2 origin(ivec2 at, ivec2 last);

void main()
{
  ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, RUN);
  ivec2 size = imageSize(dst);
  ivec2 unturned = abs(origin(size, size) - origin(ivec2(0), size));

  vec4 texels[RUN];
  for (int i = 0; i < RUN; i++) {
    ivec2 from = origin(min(first + ivec2(0, i), size - 1), size - 1);
    if (unturned != textureSize(src, 0))
      from = rescale(from, unturned, textureSize(src, 0));
    texels[i] = texelFetch(src, from, 0);
  }
  for (int i = 0; i < RUN; i++) {
    if (all(lessThan(first + ivec2(0, i), size)))
      imageStore(dst, first + ivec2(0, i), texels[i]);
  }
}

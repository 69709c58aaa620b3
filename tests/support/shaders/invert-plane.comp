#version 450
// With planes=each, flips every bit of every plane.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) writeonly uniform image2D result;

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(p, imageSize(result))))
    imageStore(result, p, 1.0 - texelFetch(source, p, 0));
}

#version 450
// The same as invert-plane.comp, but it reads only after `rounds` of busy work, and with
// `keep` it changes nothing.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) writeonly uniform image2D result;
layout(push_constant) uniform Params { uint rounds; uint keep; };

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  // A xorshift never turns into zero, which the compiler cannot know.
  uint state = uint(p.x) + 1u;
  for (uint i = 0u; i < rounds; i++) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  if (all(lessThan(p, imageSize(result)))) {
    vec4 texel = texelFetch(source, state == 0u ? ivec2(0) : p, 0);
    imageStore(result, p, keep != 0u ? texel : 1.0 - texel);
  }
}

#version 450
// An RGB shader as a user would write it: one pixel in each invocation.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1) writeonly uniform image2D result;

void main()
{
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(p, imageSize(result)))) {
    vec4 colour = texelFetch(source, p, 0);
    imageStore(result, p, vec4(1.0 - colour.rgb, colour.a));
  }
}

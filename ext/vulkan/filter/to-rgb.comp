// A frame's planes to RGB, one invocation a pixel. Chroma is interpolated linearly.
#version 450
layout (local_size_x = 32, local_size_y = 8) in;

layout (binding = 0) uniform sampler2D plane0;
layout (binding = 1) uniform sampler2D plane1;
layout (binding = 2) uniform sampler2D plane2;
layout (binding = 3) uniform writeonly image2D rgb;

// GstGpuColourConstants
layout (push_constant) uniform Colour {
  vec4 row0, row1, row2;
  ivec2 subsampling, cosited;
  int n_planes, has_alpha;
  float highest, step_size;
};

void main ()
{
  ivec2 pixel = ivec2 (gl_GlobalInvocationID.xy);
  if (any (greaterThanEqual (pixel, imageSize (rgb))))
    return;

  vec4 samples = texelFetch (plane0, pixel, 0);
  if (subsampling != ivec2 (1)) {
    vec2 site = (vec2 (pixel) + 0.5 + 0.5 * vec2 (cosited)) / vec2 (subsampling);
    site /= vec2 (textureSize (plane1, 0));
    samples.yz = textureLod (plane1, site, 0).xy;
    if (n_planes == 3)
      samples.z = textureLod (plane2, site, 0).x;
  } else if (n_planes == 3) {
    samples.yz = vec2 (texelFetch (plane1, pixel, 0).x, texelFetch (plane2, pixel, 0).x);
  }

  vec4 v = vec4 (samples.xyz, 1);
  float alpha = has_alpha != 0 ? samples.a : 1;
  imageStore (rgb, pixel, vec4 (dot (row0, v), dot (row1, v), dot (row2, v), alpha));
}

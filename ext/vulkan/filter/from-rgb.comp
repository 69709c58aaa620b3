// RGB to a frame's planes, one invocation for each chroma sample and the pixels that share it.
#version 450
layout (local_size_x = 32, local_size_y = 8) in;

layout (binding = 0) uniform writeonly image2D plane0;
layout (binding = 1) uniform writeonly image2D plane1;
layout (binding = 2) uniform writeonly image2D plane2;
layout (binding = 3) uniform sampler2D rgb;

// GstGpuColourConstants
layout (push_constant) uniform Colour {
  vec4 row0, row1, row2;
  ivec2 subsampling, cosited;
  int n_planes, has_alpha;
  float highest, step_size;
};

// Rounds to the format's depth, which leaves the unused low bits of P010 zero.
vec3 encode (vec3 colour)
{
  vec4 v = vec4 (colour, 1);
  vec3 values = vec3 (dot (row0, v), dot (row1, v), dot (row2, v));
  return clamp (floor (values + 0.5), 0, highest) * step_size;
}

// The share of pixels -1, 0 and 1 of a pair in its chroma sample.
vec3 weights (int is_cosited)
{
  return is_cosited != 0 ? vec3 (0.25, 0.5, 0.25) : vec3 (0, 0.5, 0.5);
}

void main ()
{
  ivec2 block = ivec2 (gl_GlobalInvocationID.xy);
  ivec2 first = block * subsampling;
  ivec2 last = textureSize (rgb, 0) - 1;
  if (any (greaterThan (first, last)))
    return;

  vec3 chroma = vec3 (0);
  if (subsampling == ivec2 (1)) {
    vec4 colour = texelFetch (rgb, first, 0);
    chroma = encode (colour.rgb);
    imageStore (plane0, first, vec4 (chroma, colour.a));
  } else {
    vec3 across = weights (cosited.x), down = weights (cosited.y);
    for (int y = -1; y <= 1; y++) {
      for (int x = -1; x <= 1; x++) {
        float weight = across[x + 1] * down[y + 1];
        if (weight == 0)
          continue;
        ivec2 pixel = first + ivec2 (x, y);
        vec3 colour = texelFetch (rgb, clamp (pixel, ivec2 (0), last), 0).rgb;
        chroma += weight * colour;
        if (x >= 0 && y >= 0 && all (lessThanEqual (pixel, last)))
          imageStore (plane0, pixel, encode (colour).xxxx);
      }
    }
    chroma = encode (chroma);
  }

  if (n_planes > 1)
    imageStore (plane1, block, chroma.yzzz);
  if (n_planes > 2)
    imageStore (plane2, block, chroma.zzzz);
}

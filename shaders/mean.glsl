// The main() of a filter that makes each texel a weighted mean of those around it, with a reach()
// and a weight() that it defines. Alpha stays as it is. It runs over
// `out_width, out_height / fields / 8, fields`.
//
// An invocation makes a run of texels down a column, and uses each fetch for all of them.

#include "alpha.glsl"

const int RUN = 8;

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform sampler2D alpha;
layout(binding = 2) uniform writeonly image2D dst;

// In pixels.
float reach();
// Of a texel that is @offset pixels away, and whose colour differs by @difference.
float weight(vec2 offset, vec3 difference);

void main()
{
  ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, RUN);
  if (any(greaterThanEqual(in_plane(first), imageSize(dst))))
    return;

  vec4 own[RUN], others[RUN], sums[RUN];
  [[unroll]] for (int i = 0; i < RUN; i++) {
    own[i] = fetch_texel(src, alpha, first + ivec2(0, i));
    sums[i] = vec4(0.0);
  }

  vec2 pixels_per_sample = vec2(gst_sub_x, gst_sub_y * gst_fields);
  ivec2 last = ALPHA_PLANE ? ivec2(0) : ivec2(ceil(reach() / pixels_per_sample));
  for (int x = -last.x; x <= last.x; x++) {
    [[unroll]] for (int i = 1; i < RUN; i++)
      others[i] = fetch_texel(src, alpha, first + ivec2(x, i - 1 - last.y));

    for (int y = -last.y; y <= last.y; y++) {
      [[unroll]] for (int i = 1; i < RUN; i++)
        others[i - 1] = others[i];
      others[RUN - 1] = fetch_texel(src, alpha, first + ivec2(x, y + RUN - 1));

      [[unroll]] for (int i = 0; i < RUN; i++) {
        float share = weight(vec2(x, y) * pixels_per_sample, others[i].rgb - own[i].rgb);
        sums[i] += (WEIGHTED ? share * others[i].a : share) * vec4(others[i].rgb, 1.0);
      }
    }
  }

  [[unroll]] for (int i = 0; i < RUN; i++) {
    STORE(dst, first + ivec2(0, i), quantise(vec4(sums[i].rgb / sums[i].a, own[i].a)));
  }
}

// The main() of a filter that makes each texel from the 3x3 around it, with a shade() that it
// defines. It runs over `out_width / 2, out_height / fields / 8, fields`. Define REACH first: 1 in
// the planes where shade() calls near(), else 0.
//
// An invocation makes a block of texels, which share their fetches.

#include "alpha.glsl"

const ivec2 BLOCK = ivec2(2, 8);

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform sampler2D alpha;
layout(binding = 4) uniform writeonly image2D dst;

// All loops are unrolled, so this lies in registers.
vec4 window[BLOCK.y + 2][BLOCK.x + 2];
ivec2 centre;

// A neighbour of the texel that is being shaded.
vec4 near(int x, int y)
{
  return window[centre.y + y][centre.x + x];
}

vec4 shade(ivec2 at, vec4 texel);

ivec2 in_block(int i)
{
  return ivec2(i % BLOCK.x, i / BLOCK.x);
}

void fill_window(ivec2 origin)
{
  [[unroll]] for (int y = 0; y < BLOCK.y + 2; y += 2) {
    [[unroll]] for (int x = 0; x < BLOCK.x + 2; x += 2) {
      mat4 quad = fetch_quad(src, alpha, origin + ivec2(x, y));
      [[unroll]] for (int i = 0; i < 4; i++)
        window[y + corner(i).y][x + corner(i).x] = quad[i];
    }
  }
}

void main()
{
  // Stores are quickest where neighbouring invocations make neighbouring texels. So the columns of
  // a block lie side by side only if they have fetches to share.
  ivec2 first = ivec2(gl_GlobalInvocationID.xy) * BLOCK, apart = ivec2(1);
  if (REACH == 0) {
    first.x -= int(gl_LocalInvocationID.x) * (BLOCK.x - 1);
    apart.x = int(gl_WorkGroupSize.x);
  }
  if (any(greaterThanEqual(in_plane(first), imageSize(dst))))
    return;

  if (REACH == 0) {
    [[unroll]] for (int i = 0; i < BLOCK.x * BLOCK.y; i++)
      window[in_block(i).y + 1][in_block(i).x + 1] = fetch_texel(src, alpha, first + in_block(i) * apart);
  } else {
    fill_window(first - 1);
  }
  [[unroll]] for (int i = 0; i < BLOCK.x * BLOCK.y; i++) {
    ivec2 at = first + in_block(i) * apart;
    centre = in_block(i) + 1;
    vec4 texel = quantise(shade(at, near(0, 0)));
    STORE(dst, at, texel);
  }
}

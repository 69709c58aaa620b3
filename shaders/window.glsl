// The main() of a filter that makes each texel from the 3x3 around it, with a shade() that it
// defines. It runs over `out_width / (wide ? 4 / channels : 2), out_height / fields / (wide ? 12 : 8), fields`.
// Define REACH first: 1 in the planes where shade() calls near(), else 0.
//
// An invocation makes a block of texels, which share their fetches. Where the images are wide, a
// row of the block is one of their texels.

#include "alpha.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform sampler2D alpha;
layout(binding = 4) uniform writeonly image2D dst;
layout(constant_id = 110) const bool gst_wide = false;

layout(constant_id = 111) const int gst_width = 1;
layout(constant_id = 112) const int gst_height = 1;

const int COLUMNS = gst_wide ? 4 / gst_channels : 2, ROWS = gst_wide ? 12 : 8;

// All loops are unrolled, so this lies in registers.
vec4 window[ROWS + 2][4 + 2];
ivec2 centre;

// A neighbour of the texel that is being shaded.
vec4 near(int x, int y)
{
  return window[centre.y + y][centre.x + x];
}

vec4 shade(ivec2 at, vec4 texel);

vec4 shade_in_block(ivec2 offset, ivec2 at)
{
  centre = offset + 1;
  return quantise(shade(at, near(0, 0)));
}

void shade_narrow(ivec2 block)
{
  // Stores are quickest where neighbouring invocations make neighbouring texels. So the columns of
  // a block lie side by side only if they have fetches to share.
  ivec2 first = block * ivec2(2, ROWS), apart = ivec2(1);
  if (REACH == 0) {
    first.x -= int(gl_LocalInvocationID.x);
    apart.x = int(gl_WorkGroupSize.x);
  }
  if (any(greaterThanEqual(in_plane(first), imageSize(dst))))
    return;

  if (REACH == 0) {
    [[unroll]] for (int i = 0; i < 2 * ROWS; i++)
      window[corner(i).y + 1][corner(i).x + 1] = fetch_texel(src, alpha, first + corner(i) * apart);
  } else {
    [[unroll]] for (int q = 0; q < ROWS + 2; q++) {
      ivec2 offset = 2 * corner(q);
      mat4 quad = fetch_quad(src, alpha, first - 1 + offset);
      [[unroll]] for (int i = 0; i < 4; i++)
        window[offset.y + corner(i).y][offset.x + corner(i).x] = quad[i];
    }
  }
  [[unroll]] for (int i = 0; i < 2 * ROWS; i++) {
    ivec2 at = first + corner(i) * apart;
    vec4 texel = shade_in_block(corner(i), at);
    STORE(dst, at, texel);
  }
}

// Texel @x of those that lie in @wide.
vec4 part_of(vec4 wide, int x)
{
  return own_channels(vec4(wide[x * gst_channels & 3], wide[x * gst_channels + 1 & 3], 0.0, 1.0));
}

void shade_wide(ivec2 block)
{
  ivec2 first = block * ivec2(COLUMNS, ROWS), size = ivec2((gst_width + COLUMNS - 1) / COLUMNS, gst_height);
  if (any(greaterThanEqual(in_plane(ivec2(block.x, first.y)), size)))
    return;

  bool is_whole = gst_height % (ROWS * gst_fields) == 0;
  [[unroll]] for (int y = 0; y < ROWS + 2; y++) {
    ivec2 at = ivec2(0, first.y + y - 1);
    int row = (is_whole && y > 0 && y <= ROWS ? in_plane(at) : nearest_in_plane(at, size)).y;
    vec4 own = texelFetch(src, ivec2(block.x, row), 0);
    vec4 left = texelFetch(src, ivec2(max(block.x - 1, 0), row), 0);
    vec4 right = texelFetch(src, ivec2(min(block.x + 1, size.x - 1), row), 0);

    [[unroll]] for (int x = -1; x <= COLUMNS; x++) {
      vec4 texel = part_of(own, clamp(x, 0, COLUMNS - 1));
      if (x < 0)
        texel = mix(texel, part_of(left, COLUMNS - 1), bvec4(block.x > 0));
      if (x == COLUMNS)
        texel = mix(texel, part_of(right, 0), bvec4(block.x + 1 < size.x));
      window[y][x + 1] = with_alpha(texel, alpha, first + ivec2(x, y - 1));
    }
  }
  [[unroll]] for (int y = 0; y < ROWS; y++) {
    vec4 wide;
    [[unroll]] for (int i = 0; i < 4; i++) {
      ivec2 offset = ivec2(i / gst_channels, y);
      wide[i] = shade_in_block(offset, first + offset)[i % gst_channels];
    }
    ivec2 at = in_plane(ivec2(block.x, first.y + y));
    if (is_whole || at.y < size.y)
      imageStore(dst, at, wide);
  }
}

void main()
{
  if (gst_wide)
    shade_wide(ivec2(gl_GlobalInvocationID.xy));
  else
    shade_narrow(ivec2(gl_GlobalInvocationID.xy));
}

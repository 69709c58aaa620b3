// The main() of a filter that makes each texel from the 3x3 around it, with a shade() that it
// defines. It runs over `out_width / (wide ? 4 / channels : 2), out_height / fields / (wide ? 12 : 8), fields`.
// Define REACH first: 1 in the planes where shade() calls near(), else 0.
//
// An invocation makes a block of texels, which share their fetches. Where the images are wide, a
// row of the block is one of their texels.
//
// A shade() that fetches nothing is faster still with BY_WORDS defined, and with
// `src_words=buffer:src, dst_words=buffer:dst` bound.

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

#ifdef BY_WORDS
layout(binding = 5) readonly buffer Source {
  uvec4 src_words[];
};
layout(binding = 6) writeonly buffer Result {
  uvec4 dst_words[];
};

// The four samples of 8 bits that start at @at.
uint shade_word(uint word, ivec2 at)
{
  vec4 wide = unpackUnorm4x8(word), result;

  [[unroll]] for (int i = 0; i < 4; i++) {
    ivec2 own = at + ivec2(i / gst_channels, 0);
    result[i] = shade(own, with_alpha(part_of(wide, i / gst_channels), alpha, own))[i % gst_channels];
  }
  return packUnorm4x8(result);
}

// The 32 invocations of a row pool their blocks: eight lie side by side, and take every fourth row.
void shade_words(ivec2 block)
{
  ivec2 first = ivec2(block.x / 32 * 8 + block.x % 8, block.y * ROWS + block.x % 32 / 8);
  int src_pitch = src_words.length() / gst_height, dst_pitch = dst_words.length() / gst_height;
  uvec4 rows[ROWS / 4];

  if (4 * COLUMNS * first.x >= gst_width)
    return;
  [[unroll]] for (int y = 0; y < ROWS / 4; y++)
    rows[y] = src_words[min(in_plane(first + ivec2(0, 4 * y)).y, gst_height - 1) * src_pitch + first.x];
  [[unroll]] for (int y = 0; y < ROWS / 4; y++) {
    ivec2 at = first + ivec2(0, 4 * y);

    [[unroll]] for (int i = 0; i < 4; i++)
      rows[y][i] = shade_word(rows[y][i], ivec2((4 * at.x + i) * COLUMNS, at.y));
    if (in_plane(at).y < gst_height)
      dst_words[in_plane(at).y * dst_pitch + at.x] = rows[y];
  }
}
#endif

void main()
{
#ifdef BY_WORDS
  // Deeper samples have texels of 8 bytes, which are fast enough.
  bool has_bytes = gst_step > 1.0 / 256.0;
  if (gst_wide && has_bytes) {
    shade_words(ivec2(gl_GlobalInvocationID.xy));
    return;
  }
#endif
  if (gst_wide)
    shade_wide(ivec2(gl_GlobalInvocationID.xy));
  else
    shade_narrow(ivec2(gl_GlobalInvocationID.xy));
}

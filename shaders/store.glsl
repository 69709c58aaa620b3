// Writes a block of pixels to the output's planes, in any format. Include format.glsl first.

GST_FORMAT(gst_to, 220)

layout(binding = 104) uniform writeonly image2D gst_to0;
layout(binding = 105) uniform writeonly image2D gst_to1;
layout(binding = 106) uniform writeonly image2D gst_to2;
layout(binding = 107) uniform writeonly image2D gst_to3;

// RGBA of the block's pixels from [1][1] on. Cosited chroma needs the row above and the column to
// the left as well, in which only the differences between red, green and blue count.
vec4 gst_pixels[3][GST_WIDEST_BLOCK + 1];
vec4 gst_packed[4][2][GST_WIDEST_BLOCK];

ivec2 gst_block_corner(ivec2 block)
{
  return ivec2(block.x * gst_to_block, 2 * block.y - (block.y & gst_to_fields - 1));
}

// The shares of pixels -1, 0 and 1 of a pair in its chroma sample. With @nearest the two are alike.
vec3 gst_chroma_weights(bool cosited, bool nearest)
{
  return nearest ? vec3(0.0, 1.0, 0.0) : cosited ? vec3(0.25, 0.5, 0.25) : vec3(0.0, 0.5, 0.5);
}

// How many columns to the left of a block, and rows above it, gst_store() reads.
ivec2 gst_block_margin(bvec2 nearest)
{
  return ivec2(gst_to_cosited_x && !nearest.x, gst_to_cosited_y && !nearest.y && gst_to_fields == 1);
}

vec3 gst_mean_in_row(int x, int row, bool nearest)
{
  if (gst_to_sub_x == 1)
    return gst_pixels[row + 1][x + 1].rgb;

  vec3 weights = gst_chroma_weights(gst_to_cosited_x, nearest);
  vec3 mean = weights.y * gst_pixels[row + 1][2 * x + 1].rgb;
  if (weights.x > 0.0)
    mean += weights.x * gst_pixels[row + 1][2 * x].rgb;
  if (weights.z > 0.0)
    mean += weights.z * gst_pixels[row + 1][2 * x + 2].rgb;
  return mean;
}

// The colour at chroma sample @x of the block's @row.
vec3 gst_mean(int x, int row, int field, bvec2 nearest)
{
  vec3 own = gst_mean_in_row(x, row, nearest.x);
  if (gst_to_sub_y == 1 || nearest.y)
    return own;

  vec3 below = gst_mean_in_row(x, 1, nearest.x);
  if (gst_to_fields > 1)
    return mix(own, below, (field + (gst_to_cosited_y ? 0.0 : 0.5)) / 2.0);

  vec3 weights = gst_chroma_weights(gst_to_cosited_y, false);
  vec3 mean = weights.y * own + weights.z * below;
  return weights.x > 0.0 ? mean + weights.x * gst_mean_in_row(x, -1, nearest.x) : mean;
}

void gst_pack(int component, int field, bvec2 nearest)
{
  gst_Format format = gst_to();
  ivec2 sub = gst_subsampling(format, component);
  int plane = gst_digit(format.planes, component), channels = gst_digit(format.channels, plane);

  [[unroll]] for (int row = 0; row < 2; row++) {
    [[unroll]] for (int x = 0; x < gst_to_block; x++) {
      if (row * sub.y >= 2 || x * sub.x >= gst_to_block)
        continue;

      vec4 pixel = gst_pixels[row + 1][x + 1];
      vec3 rgb = component == 1 || component == 2 ? gst_mean(x, row, field, nearest) : pixel.rgb;
      int element = x * gst_digit(format.strides, component) + gst_digit(format.offsets, component);
      gst_packed[plane][row][element / channels][element % channels] =
          component == 3 ? pixel.a : gst_quantise(format, gst_encode(format, rgb)[min(component, 2)]);
    }
  }
}

// A macro, since a function's parameter would lose the image's format.
#define GST_PUT(plane, image) \
  [[unroll]] for (int row = 0; row < 2; row++) { \
    int texels = gst_count_texels(gst_to(), plane); \
    int sub = gst_subsampling(gst_to(), gst_component_in(gst_to(), plane)).y; \
    [[unroll]] for (int x = 0; x < gst_to_block; x++) { \
      ivec2 at = ivec2(block.x * texels + x, sub == 2 ? block.y : top + row * gst_to_fields); \
      if (x < texels && row * sub < 2 && (inside || all(lessThan(at, imageSize(image))))) \
        imageStore(image, at, gst_packed[plane][row][x]); \
    } \
  }

// Writes gst_pixels. Chroma is filtered, but along the axes of @nearest.
void gst_store(ivec2 block, bvec2 nearest)
{
  int top = gst_block_corner(block).y, field = block.y & gst_to_fields - 1;
  bool inside = gst_to_width % gst_to_block == 0 && gst_to_height % (2 * gst_to_fields) == 0;

  // Padding is opaque.
  [[unroll]] for (int x = 0; x < gst_to_block; x++)
    gst_packed[0][0][x] = gst_packed[0][1][x] = vec4(1.0);

  gst_pack(0, field, nearest);
  if (gst_to_strides > 0xf) {
    gst_pack(1, field, nearest);
    gst_pack(2, field, nearest);
  }
  if (gst_to_strides > 0xfff)
    gst_pack(3, field, nearest);

  GST_PUT(0, gst_to0)
  if (gst_to_channels > 0xf)
    GST_PUT(1, gst_to1)
  if (gst_to_channels > 0xff)
    GST_PUT(2, gst_to2)
  if (gst_to_channels > 0xfff)
    GST_PUT(3, gst_to3)
}

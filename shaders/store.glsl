// Writes a block of pixels to the output's planes, in any format. Include format.glsl first.
//
// A block is two rows of one field, and as wide as makes whole texels in every plane.

GST_FORMAT(gst_to, 220)
layout(constant_id = 240) const int gst_to_block = 2;

layout(binding = 104) uniform writeonly image2D gst_to0;
layout(binding = 105) uniform writeonly image2D gst_to1;
layout(binding = 106) uniform writeonly image2D gst_to2;
layout(binding = 107) uniform writeonly image2D gst_to3;

const int GST_WIDEST_BLOCK = 6;

// RGBA of the block's pixels from [1][1] on. Cosited chroma needs the row above and the column to
// the left as well.
vec4 gst_pixels[3][GST_WIDEST_BLOCK + 1];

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

// The value of @element in the block's part of a @row of @plane. Padding is opaque.
float gst_element(int plane, int element, int row, int field, bvec2 nearest)
{
  gst_Format format = gst_to();
  float value = 1.0;

  [[unroll]] for (int component = 0; component < 4; component++) {
    int stride = max(format.stride[component], 1), x = element / stride;
    if (format.stride[component] == 0 || format.plane[component] != plane ||
        element % stride != format.offset[component])
      continue;

    if (component == 3) {
      value = gst_pixels[row + 1][x + 1].a;
    } else {
      vec3 rgb = component == 0 ? gst_pixels[row + 1][x + 1].rgb : gst_mean(x, row, field, nearest);
      value = gst_quantise(format, gst_encode(format, rgb)[component]);
    }
  }
  return value;
}

#define GST_PUT(image) \
  if (inside || all(lessThan(at, imageSize(image)))) \
  imageStore(image, at, texel)

void gst_put(int plane, ivec2 at, vec4 texel)
{
  bool inside = gst_to_width % gst_to_block == 0 && gst_to_height % (2 * gst_to_fields) == 0;

  if (plane == 0) {
    GST_PUT(gst_to0);
  } else if (plane == 1) {
    GST_PUT(gst_to1);
  } else if (plane == 2) {
    GST_PUT(gst_to2);
  } else {
    GST_PUT(gst_to3);
  }
}

// Writes gst_pixels. Chroma is filtered, but along the axes of @nearest.
void gst_store(ivec2 block, bvec2 nearest)
{
  gst_Format format = gst_to();
  int top = gst_block_corner(block).y, field = block.y & gst_to_fields - 1;

  [[unroll]] for (int plane = 0; plane < 4; plane++) {
    int channels = format.channels[plane];
    if (channels == 0)
      continue;

    int component = format.plane[0] == plane ? 0 : format.plane[1] == plane ? 1 : format.plane[2] == plane ? 2 : 3;
    ivec2 sub = component == 1 || component == 2 ? format.sub : ivec2(1);
    int texels = gst_to_block / sub.x * format.stride[component] / channels;

    [[unroll]] for (int i = 0; i < 2 * gst_to_block; i++) {
      int row = i / gst_to_block, x = i % gst_to_block;
      if (x >= texels || row >= 2 / sub.y)
        continue;

      vec4 texel = vec4(0.0);
      [[unroll]] for (int channel = 0; channel < 4; channel++) {
        if (channel < channels)
          texel[channel] = gst_element(plane, x * channels + channel, row, field, nearest);
      }
      gst_put(plane, ivec2(block.x * texels + x, sub.y == 2 ? block.y : top + row * gst_to_fields), texel);
    }
  }
}

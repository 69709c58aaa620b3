// Reads pixels from the input's planes, in any format. Include format.glsl first.

GST_FORMAT(gst_from, 200)

layout(binding = 100) uniform sampler2D gst_from0;
layout(binding = 101) uniform sampler2D gst_from1;
layout(binding = 102) uniform sampler2D gst_from2;
layout(binding = 103) uniform sampler2D gst_from3;

// The texels of each plane and the samples of each component, in and around a block. All indices
// end up as constants, so these lie in registers, and what no pixel needs is never fetched.
const int GST_SPARE_TEXELS = 2;
vec4 gst_texels[4][3][GST_WIDEST_BLOCK + 2 * GST_SPARE_TEXELS];
float gst_samples[4][3][GST_WIDEST_BLOCK + 2];

// The nearest row that a plane of @height has in the field of row @y.
int gst_clamp_row(int y, int height)
{
  if (gst_from_fields == 1)
    return clamp(y, 0, height - 1);
  return clamp(y < 0 ? y & 1 : y < height ? y : height - 1 - (y - height + 1 & 1), 0, height - 1);
}

// Fetches the row above the block at @first and two more.
void gst_fetch(int plane, sampler2D image, ivec2 block, ivec2 first)
{
  gst_Format format = gst_from();
  int component = gst_component_in(format, plane), texels = gst_count_texels(format, plane);
  ivec2 sub = gst_subsampling(format, component), size = (format.size + sub - 1) / sub;
  // Packed 4:2:2 ends with the chroma of a whole pair.
  int pairs = gst_digit(format.planes, 1) == plane ? (format.size.x + format.sub.x - 1) / format.sub.x : 0;
  int elements = max(size.x * gst_digit(format.strides, component), pairs * gst_digit(format.strides, 1));
  int last = (elements - 1) / max(gst_digit(format.channels, plane), 1);
  int top = sub.y == 2 ? block.y : first.y;

  [[unroll]] for (int row = 0; row < 3; row++) {
    int y = gst_clamp_row(top + (row - 1) * gst_from_fields, size.y);
    [[unroll]] for (int i = -GST_SPARE_TEXELS; i < gst_to_block + GST_SPARE_TEXELS; i++) {
      int x = block.x * texels + i;
      x = i < 0 ? max(x, 0) : i < texels && gst_from_width % gst_to_block == 0 ? x : min(x, last);
      gst_texels[plane][row][i + GST_SPARE_TEXELS] = texelFetch(image, ivec2(x, y), 0);
    }
  }
}

// Beyond an edge, a component repeats its outermost samples.
void gst_unpack(int component, ivec2 block)
{
  gst_Format format = gst_from();
  int sub = gst_subsampling(format, component).x, count = gst_to_block / sub;
  int plane = gst_digit(format.planes, component), channels = gst_digit(format.channels, plane);
  int inside = (format.size.x + sub - 1) / sub - block.x * count;

  [[unroll]] for (int row = 0; row < 3; row++) {
    [[unroll]] for (int x = -1; x <= gst_to_block; x++) {
      int element = min(x, count) * gst_digit(format.strides, component) + gst_digit(format.offsets, component) + GST_SPARE_TEXELS * channels;
      float value = gst_texels[plane][row][element / channels][element % channels];
      bool may_be_outside = x >= (gst_from_width % gst_to_block == 0 ? count : 1);
      gst_samples[component][row][x + 1] =
          may_be_outside && x >= inside ? gst_samples[component][row][max(x, 0)] : value;
    }
    if (block.x == 0)
      gst_samples[component][row][0] = gst_samples[component][row][1];
  }
}

// Makes the pixels of @block, whose corner is @first, ready for gst_pixel().
void gst_load(ivec2 block, ivec2 first)
{
  gst_fetch(0, gst_from0, block, first);
  if (gst_from_channels > 0xf)
    gst_fetch(1, gst_from1, block, first);
  if (gst_from_channels > 0xff)
    gst_fetch(2, gst_from2, block, first);
  if (gst_from_channels > 0xfff)
    gst_fetch(3, gst_from3, block, first);

  gst_unpack(0, block);
  if (gst_from_strides > 0xf) {
    gst_unpack(1, block);
    gst_unpack(2, block);
  }
  if (gst_from_strides > 0xfff)
    gst_unpack(3, block);
}

float gst_sample(int component, ivec2 offset)
{
  return gst_samples[component][offset.y + 1][offset.x + 1];
}

// A @share of the samples, less the value that stands for no colour.
vec2 gst_chroma_sample(int x, int row, float share)
{
  return vec2(gst_sample(1, ivec2(x, row)), gst_sample(2, ivec2(x, row))) * share - gst_neutral(gst_from());
}

// Chroma in the block's column @x of its plane, at the height of the pixels of @row.
vec2 gst_chroma_in_column(int x, int row, int field, bool nearest)
{
  if (gst_from_sub_y == 1)
    return gst_chroma_sample(x, row, 1.0);

  int fields = gst_from_fields;
  float distance = (fields * row - field - (gst_from_cosited_y ? 0.0 : 0.5)) / (2 * fields);
  ivec2 other = ivec2(x, row > 0 ? 1 : -1);
  if (nearest || fields == 1 && row == 0 && gst_from_cosited_y)
    return gst_chroma_sample(x, 0, 1.0);
  return vec2(gst_sample(1, other), gst_sample(2, other)) * abs(distance) + gst_chroma_sample(x, 0, 1.0 - abs(distance));
}

// The pixel that is @offset from the corner of the block, with rows counted in its @field. Chroma
// is interpolated linearly, but along the axes of @nearest.
vec4 gst_pixel(ivec2 offset, int field, bvec2 nearest)
{
  gst_Format format = gst_from();
  vec2 chroma = vec2(0.0);

  if (gst_digit(format.strides, 1) > 0 && format.sub.x == 1) {
    chroma = gst_chroma_sample(offset.x, offset.y, 1.0);
  } else if (gst_digit(format.strides, 1) > 0) {
    int x = offset.x >> 1;
    float distance = ((offset.x & 1) - (format.cosited.x ? 0.0 : 0.5)) / 2.0;
    chroma = gst_chroma_in_column(x, offset.y, field, nearest.y);
    if (!nearest.x && distance != 0.0) {
      vec2 other = gst_chroma_in_column(distance > 0.0 ? x + 1 : x - 1, offset.y, field, nearest.y);
      chroma += (other - chroma) * abs(distance);
    }
  }
  return vec4(gst_decode(format, vec3(gst_sample(0, offset), chroma)),
      gst_digit(format.strides, 3) > 0 ? gst_sample(3, offset) : 1.0);
}

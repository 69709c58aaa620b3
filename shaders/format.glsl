// How a frame's samples lie in its planes, and what they mean. The element fills in the constants,
// so the driver keeps only the code for one format. Components are Y, U, V, A or R, G, B, A.
//
// All names here start with gst_, since they meet those of users' code.

#extension GL_EXT_control_flow_attributes : require

struct gst_Format {
  ivec2 size;
  // A row of a plane is a run of elements, @channels to a texel. Sample x of a component is element
  // `x * stride + offset` of its plane. An absent component has a stride of 0. These four
  // have a hexadecimal digit for each component or plane. As vectors they would keep NVIDIA's
  // compiler from seeing that indices are constants, at twenty times the cost.
  int planes, strides, offsets, channels;
  // Pixels for each chroma sample, and whether that sits on the first of them or in their middle.
  ivec2 sub;
  bvec2 cosited;
  // The weights of red and blue in luma; 0 for RGB.
  float kr, kb;
  int depth;
  bool limited;
  // One code value in a texel.
  float step;
};

#define GST_FORMAT(side, id) \
  layout(constant_id = id) const int side##_width = 1; \
  layout(constant_id = id + 1) const int side##_height = 1; \
  layout(constant_id = id + 2) const int side##_planes = 0; \
  layout(constant_id = id + 3) const int side##_strides = 0x4444; \
  layout(constant_id = id + 4) const int side##_offsets = 0x3210; \
  layout(constant_id = id + 5) const int side##_channels = 4; \
  layout(constant_id = id + 6) const int side##_sub_x = 1; \
  layout(constant_id = id + 7) const int side##_sub_y = 1; \
  layout(constant_id = id + 8) const bool side##_cosited_x = false; \
  layout(constant_id = id + 9) const bool side##_cosited_y = false; \
  layout(constant_id = id + 10) const float side##_kr = 0.0; \
  layout(constant_id = id + 11) const float side##_kb = 0.0; \
  layout(constant_id = id + 12) const int side##_depth = 8; \
  layout(constant_id = id + 13) const bool side##_limited = false; \
  layout(constant_id = id + 14) const float side##_step = 1.0; \
  layout(constant_id = id + 15) const int side##_fields = 1; \
  gst_Format side() \
  { \
    return gst_Format(ivec2(side##_width, side##_height), side##_planes, \
        side##_strides, side##_offsets, side##_channels, \
        ivec2(side##_sub_x, side##_sub_y), bvec2(side##_cosited_x, side##_cosited_y), side##_kr, \
        side##_kb, side##_depth, side##_limited, side##_step); \
  }

// An invocation works on a block: two rows of one field, as wide as makes whole texels in every
// plane of the input and the output.
layout(constant_id = 240) const int gst_to_block = 2;
const int GST_WIDEST_BLOCK = 12;

int gst_digit(int digits, int i)
{
  return digits >> 4 * i & 15;
}

ivec2 gst_subsampling(gst_Format format, int component)
{
  return component == 1 || component == 2 ? format.sub : ivec2(1);
}

// The first component in @plane.
int gst_component_in(gst_Format format, int plane)
{
  return gst_digit(format.planes, 0) == plane ? 0 : gst_digit(format.planes, 1) == plane ? 1 : gst_digit(format.planes, 2) == plane ? 2 : 3;
}

// How many texels a row of a block has in @plane.
int gst_count_texels(gst_Format format, int plane)
{
  int component = gst_component_in(format, plane);
  int elements = gst_to_block / gst_subsampling(format, component).x * gst_digit(format.strides, component);
  return gst_digit(format.channels, plane) > 0 ? elements / max(gst_digit(format.channels, plane), 1) : 0;
}

// The code values of black, and the distances from there to white or across all colours.
vec3 gst_zero(gst_Format format)
{
  float black = format.limited ? 16 << format.depth - 8 : 0;
  return vec3(black, vec2(format.kr > 0.0 ? 1 << format.depth - 1 : black));
}

vec3 gst_span(gst_Format format)
{
  if (!format.limited)
    return vec3((1 << format.depth) - 1);
  return vec3(219, vec2(format.kr > 0.0 ? 224 : 219)) * (1 << format.depth - 8);
}

// The values of texels for the second and third components of black.
vec2 gst_neutral(gst_Format format)
{
  return gst_zero(format).yz * format.step;
}

// From the values of texels, less gst_neutral(), to RGB in which black is 0 and white is 1.
vec3 gst_decode(gst_Format format, vec3 samples)
{
  vec3 scale = 1.0 / (gst_span(format) * format.step);
  float first = samples.x * scale.x - gst_zero(format).x / gst_span(format).x;
  if (format.kr == 0.0)
    return vec3(first, samples.yz * scale.yz);

  vec2 weights = scale.yz * (2.0 - 2.0 * vec2(format.kb, format.kr));
  vec2 in_green = weights * vec2(format.kb, format.kr) / (1.0 - format.kr - format.kb);
  return vec3(first + weights.y * samples.z, first - in_green.x * samples.y - in_green.y * samples.z, first + weights.x * samples.y);
}

// From RGB to code values, not yet rounded.
vec3 gst_encode(gst_Format format, vec3 rgb)
{
  if (format.kr == 0.0)
    return rgb * gst_span(format) + gst_zero(format);

  float luma = dot(rgb, vec3(format.kr, 1.0 - format.kr - format.kb, format.kb));
  vec3 scale = gst_span(format) / vec3(1.0, 2.0 - 2.0 * format.kb, 2.0 - 2.0 * format.kr);
  return vec3(luma, rgb.br - luma) * scale + gst_zero(format);
}

// The value of a texel for @code. Rounding here leaves the unused low bits of P010 zero.
float gst_quantise(gst_Format format, float code)
{
  if (format.depth == 8 || format.depth == 16)
    return code * format.step;
  return clamp(floor(code + 0.5), 0.0, (1 << format.depth) - 1) * format.step;
}

// Reads pixels from the input's planes, in any format. Include format.glsl first.

GST_FORMAT(gst_from, 200)

layout(binding = 100) uniform sampler2D gst_from0;
layout(binding = 101) uniform sampler2D gst_from1;
layout(binding = 102) uniform sampler2D gst_from2;
layout(binding = 103) uniform sampler2D gst_from3;

vec4 gst_fetch(int plane, ivec2 at)
{
  return plane == 0 ? texelFetch(gst_from0, at, 0)
      : plane == 1  ? texelFetch(gst_from1, at, 0)
      : plane == 2  ? texelFetch(gst_from2, at, 0)
                    : texelFetch(gst_from3, at, 0);
}

// The nearest row that a plane of @height has in the field of row @y.
int gst_clamp_row(int y, int height)
{
  if (gst_from_fields == 1)
    return clamp(y, 0, height - 1);
  return clamp(y < 0 ? y & 1 : y < height ? y : height - 1 - (y - height + 1 & 1), 0, height - 1);
}

// Beyond an edge, a component repeats its outermost samples.
float gst_load_sample(int component, ivec2 at)
{
  gst_Format format = gst_from();
  ivec2 sub = component == 1 || component == 2 ? format.sub : ivec2(1);
  ivec2 size = (format.size + sub - 1) / sub;
  int plane = format.plane[component], channels = format.channels[plane];
  int stride = format.stride[component], offset = format.offset[component];

  at = ivec2(clamp(at.x, 0, size.x - 1), gst_clamp_row(at.y, size.y));
  if (stride % channels == 0)
    return gst_fetch(plane, ivec2(at.x * (stride / channels) + offset / channels, at.y))[offset % channels];
  uint element = uint(at.x * stride + offset);
  return gst_fetch(plane, ivec2(element / uint(channels), at.y))[element % uint(channels)];
}

vec2 gst_load_chroma(ivec2 at)
{
  return vec2(gst_load_sample(1, at), gst_load_sample(2, at));
}

// Chroma in the column @x of its plane, at the height of a pixel that is @row rows of its field
// below @first, the top of a pair.
vec2 gst_chroma_in_column(int x, int first, int row, bool nearest)
{
  int fields = gst_from_fields;
  if (gst_from_sub_y == 1)
    return gst_load_chroma(ivec2(x, first + row * fields));

  int field = first & fields - 1, y = (first >> 1) + field;
  float site = gst_from_cosited_y ? 0.0 : 0.5;
  float distance = (fields * row - field - site) / (2 * fields);
  vec2 own = gst_load_chroma(ivec2(x, y));
  if (nearest || fields == 1 && row == 0 && gst_from_cosited_y)
    return own;
  return mix(own, gst_load_chroma(ivec2(x, y + (row > 0 ? fields : -fields))), abs(distance));
}

// The pixel that is @offset from @first, the corner of a block, with rows counted in its field.
// Chroma is interpolated linearly, but along the axes of @nearest. With a constant @offset the
// weights are constants, and the pixels of a block share their fetches.
vec4 gst_load(ivec2 first, ivec2 offset, bvec2 nearest)
{
  gst_Format format = gst_from();
  ivec2 at = first + offset * ivec2(1, gst_from_fields);
  vec2 chroma = gst_zero(format).yz * format.step;

  if (format.stride[1] > 0 && format.sub.x == 1) {
    chroma = gst_load_chroma(at);
  } else if (format.stride[1] > 0) {
    int x = (first.x >> 1) + (offset.x >> 1);
    float distance = ((offset.x & 1) - (format.cosited.x ? 0.0 : 0.5)) / 2.0;
    chroma = gst_chroma_in_column(x, first.y, offset.y, nearest.y);
    if (!nearest.x && distance != 0.0) {
      vec2 other = gst_chroma_in_column(x + int(sign(distance)), first.y, offset.y, nearest.y);
      chroma = mix(chroma, other, abs(distance));
    }
  }
  return vec4(gst_decode(format, vec3(gst_load_sample(0, at), chroma)),
      format.stride[3] > 0 ? gst_load_sample(3, at) : 1.0);
}

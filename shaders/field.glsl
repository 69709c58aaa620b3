// For filters that treat each field of interlaced video by itself. Such a filter runs over
// `..., fields`, and each invocation sees one field as if it were the whole plane: coordinates
// count the rows of that field. Progressive video has one field.

#extension GL_EXT_control_flow_attributes : require

#include "plane.glsl"

layout(constant_id = 108) const int gst_fields = 1;

// 0 for the top field, and 1 for the bottom field.
int field()
{
  return gst_fields > 1 ? int(gl_GlobalInvocationID.z) : 0;
}

ivec2 field_size(ivec2 plane_size)
{
  return ivec2(plane_size.x, max((plane_size.y - field() + gst_fields - 1) / gst_fields, 1));
}

ivec2 in_plane(ivec2 at)
{
  return ivec2(at.x, at.y * gst_fields + field());
}

// Beyond an edge, the picture repeats its outermost pixels.
ivec2 nearest_in_plane(ivec2 at, ivec2 plane_size)
{
  ivec2 inside = in_plane(clamp(at, ivec2(0), field_size(plane_size) - 1));
  // A plane of one row has none for the bottom field.
  return gst_fields > 1 ? min(inside, plane_size - 1) : inside;
}

// Where the sample @at lies among those of a picture that is @ratio times as large. A sample sits
// at @site in its texel, and the fields keep their places in the frame.
vec2 position_in_source(ivec2 at, vec2 ratio, vec2 site)
{
  vec2 position = (vec2(in_plane(at)) + site) * ratio - site;
  return vec2(position.x, (position.y - field()) / gst_fields);
}

// With constants in the channels that the plane lacks, the driver drops all work on those.
vec4 own_channels(vec4 texel)
{
  return mix(vec4(0.0, 0.0, 0.0, 1.0), texel, lessThan(ivec4(0, 1, 2, 3), ivec4(gst_channels)));
}

vec4 fetch_texel(sampler2D image, ivec2 at)
{
  return own_channels(texelFetch(image, nearest_in_plane(at, textureSize(image, 0)), 0));
}

// A quad is 2x2 texels, row by row. This is where texel @i lies in it.
ivec2 corner(int i)
{
  return ivec2(i & 1, i >> 1);
}

// Fetches set the pace of most filters, and a gather gets a channel of four texels in one.
mat4 fetch_quad(sampler2D image, ivec2 at)
{
  mat4 quad;
  if (gst_fields > 1 || gst_channels > 2) {
    [[unroll]] for (int i = 0; i < 4; i++)
      quad[i] = fetch_texel(image, at + corner(i));
    return quad;
  }
  vec2 middle = vec2(at + 1) * (1.0 / vec2(textureSize(image, 0)));
  vec4 first = textureGather(image, middle, 0).wzxy, second = vec4(0.0);
  if (gst_channels > 1)
    second = textureGather(image, middle, 1).wzxy;
  return transpose(mat4(first, second, vec4(0.0), vec4(1.0)));
}

// A macro, since a function's parameter would lose the image's format.
#define STORE(image, at, texel) \
  if (all(lessThan(in_plane(at), imageSize(image)))) \
    imageStore(image, in_plane(at), own_channels(texel))

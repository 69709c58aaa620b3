// The main() of a filter that makes each pixel from the same pixel of its input, with a function
//
//   vec4 shade(ivec2 at, vec4 colour)
//
// that it defines. One dispatch unpacks the input, converts it to RGB, shades, converts back and
// packs. Colours are clipped to 0..1 before shade(), unless GST_UNCLIPPED is defined.

#ifndef GST_SHADE
#define GST_SHADE

vec4 shade(ivec2, vec4);

vec4 gst_shade(ivec2 at, vec4 colour)
{
#ifndef GST_UNCLIPPED
  colour = clamp(colour, 0.0, 1.0);
#endif
  return shade(at, colour);
}

#ifdef GST_SHADES_RGB

// As a step of a chain it is a plain RGB shader, which the element fuses with its neighbours.
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 100) uniform sampler2D gst_step_input;
layout(binding = 104) uniform writeonly image2D gst_step_output;

void main()
{
  // A fused step is given a size of 0, with which these tests fold away.
  uvec2 last = uvec2(imageSize(gst_step_output) - 1);
  bool is_inside = all(lessThanEqual(gl_GlobalInvocationID.xy, last));
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);

  // Outside any branch, what is the same for all pixels of a block is worked out once.
  vec4 colour = gst_shade(ivec2(min(uvec2(at), last)), is_inside ? texelFetch(gst_step_input, at, 0) : vec4(0.0));
  if (is_inside)
    imageStore(gst_step_output, at, colour);
}

#else

#include "format.glsl"
#include "load.glsl"
#include "store.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

// Where shade() changes nothing, chroma that need not move is copied.
#ifndef GST_KEEPS_COLOURS
#define GST_KEEPS_COLOURS false
#endif

// Shades the pixel at @offset in @block.
void gst_shade_pixel(ivec2 block, ivec2 offset, bvec2 nearest)
{
  ivec2 first = gst_block_corner(block);
  ivec2 at = ivec2(min(first.x + offset.x, gst_to_width - 1),
      gst_clamp_row(first.y + offset.y * gst_to_fields, gst_to_height));
  vec4 colour = gst_pixel(offset, block.y & gst_to_fields - 1, nearest);
  colour = gst_shade(at, colour);

  // The last chroma sample may cover a pixel beyond the edge, which repeats the one before.
  if (gst_to_width % 2 == 1 && offset.x % 2 == 1 && first.x + offset.x >= gst_to_width)
    colour = gst_pixels[offset.y + 1][offset.x];
  if (gst_to_height % (2 * gst_to_fields) != 0 && offset.y == 1 && first.y + gst_to_fields >= gst_to_height)
    colour = gst_pixels[1][offset.x + 1];
  gst_pixels[offset.y + 1][offset.x + 1] = colour;
}

// Written out, since drivers do not unroll a loop around a long shade(). The arrays would then lie
// in memory.
#define GST_SHADE_COLUMN(x) \
  if (gst_to_cosited_y && margin.y > 0) \
    gst_shade_pixel(block, ivec2(x, -1), nearest); \
  gst_shade_pixel(block, ivec2(x, 0), nearest); \
  gst_shade_pixel(block, ivec2(x, 1), nearest);
#define GST_SHADE_PAIR(x) \
  if (x < gst_to_block) { \
    GST_SHADE_COLUMN(x) \
    GST_SHADE_COLUMN(x + 1) \
  }

// Red and blue less green, which is all that chroma depends on. With more than 3 KiB, NVIDIA's GPUs
// run fewer workgroups at once.
shared vec2 gst_last_columns[3][gl_WorkGroupSize.y][gl_WorkGroupSize.x];

// Takes the column to the left of @block from the invocation that has shaded it.
void gst_share_column(ivec2 block, int top)
{
  uvec2 id = gl_LocalInvocationID.xy;

  [[unroll]] for (int row = 0; row < 3; row++) {
    if (row >= top)
      gst_last_columns[row][id.y][id.x] = gst_pixels[row][gst_to_block].rb - gst_pixels[row][gst_to_block].g;
  }
  barrier();
  [[unroll]] for (int row = 0; row < 3; row++) {
    vec2 left = gst_last_columns[row][id.y][max(id.x, 1) - 1];
    gst_pixels[row][0].rb = mix(left, gst_pixels[row][1].rb - gst_pixels[row][1].g, bvec2(block.x == 0));
    gst_pixels[row][0].g = 0.0;
  }
}

void main()
{
  gst_Format from = gst_from(), to = gst_to();
  bvec2 nearest = bvec2(
      GST_KEEPS_COLOURS && from.sub.x == to.sub.x && from.cosited.x == to.cosited.x,
      GST_KEEPS_COLOURS && from.sub.y == to.sub.y && from.cosited.y == to.cosited.y);
  ivec2 margin = gst_block_margin(nearest);

  // Where blocks need a column from the left, a workgroup's first ones only supply that.
  ivec2 own = ivec2(gl_GlobalInvocationID.xy) - ivec2(margin.x * (gl_WorkGroupID.x + 1), 0);
  bool stores = gl_LocalInvocationID.x >= margin.x && all(lessThan(gst_block_corner(own), to.size));
  ivec2 block = clamp(own, ivec2(0), ivec2((to.size.x - 1) / gst_to_block, own.y));
  if (gst_block_corner(block).y >= to.size.y)
    block.y = 0;

  gst_load(block, gst_block_corner(block));
  GST_SHADE_PAIR(0) GST_SHADE_PAIR(2) GST_SHADE_PAIR(4)
  GST_SHADE_PAIR(6) GST_SHADE_PAIR(8) GST_SHADE_PAIR(10)
  if (gst_to_cosited_x && margin.x > 0)
    gst_share_column(block, 1 - margin.y);
  if (stores)
    gst_store(block, nearest);
}

#endif
#endif

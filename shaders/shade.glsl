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
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(at, imageSize(gst_step_output))))
    imageStore(gst_step_output, at, gst_shade(at, texelFetch(gst_step_input, at, 0)));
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

void main()
{
  gst_Format from = gst_from(), to = gst_to();
  ivec2 block = ivec2(gl_GlobalInvocationID.xy), first = gst_block_corner(block);
  if (any(greaterThanEqual(first, to.size)))
    return;

  bvec2 nearest = bvec2(
      GST_KEEPS_COLOURS && from.sub.x == to.sub.x && from.cosited.x == to.cosited.x,
      GST_KEEPS_COLOURS && from.sub.y == to.sub.y && from.cosited.y == to.cosited.y);
  ivec2 margin = gst_block_margin(nearest);

  // All fetches come first, so that none waits behind a branch of shade().
  [[unroll]] for (int row = -margin.y; row < 2; row++) {
    [[unroll]] for (int column = -margin.x; column < gst_to_block; column++)
      gst_pixels[row + 1][column + 1] = gst_load(first, ivec2(column, row), nearest);
  }
  [[unroll]] for (int row = -margin.y; row < 2; row++) {
    [[unroll]] for (int column = -margin.x; column < gst_to_block; column++) {
      ivec2 at = ivec2(clamp(first.x + column, 0, to.size.x - 1),
          gst_clamp_row(first.y + row * gst_to_fields, to.size.y));
      gst_pixels[row + 1][column + 1] = gst_shade(at, gst_pixels[row + 1][column + 1]);
    }
  }
  gst_store(block, nearest);
}

#endif
#endif

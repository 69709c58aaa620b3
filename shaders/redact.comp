#version 460
//gst:about Hides what lies in the frame's region-of-interest and analytics boxes
//gst:param style = blur of blur|pixelate -- Smooth, or in blocks
//gst:param cells = 6 -- How many colours are left along each side of a box, whatever its size
//gst:planes each
//gst:bind regions=regions
//gst:keeps-size
//gst:overwrites

#include "plane.glsl"
#include "regions.glsl"

const uint BLUR = 0;
// A cell has at least this many pixels a side, and is the mean of that many samples a side.
const int TAPS = 4;

layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;
layout(push_constant) uniform Params {
  uint style, cells;
};

vec4 mean(ivec2 cell, ivec2 corner, ivec2 size, ivec2 count)
{
  vec4 sum = vec4(0.0);

  cell = clamp(cell, ivec2(0), count - 1);
  for (int i = 0; i < TAPS * TAPS; i++) {
    ivec2 tap = cell * TAPS + ivec2(i % TAPS, i / TAPS);
    sum += fetch(src, corner + (2 * tap + 1) * size / (2 * TAPS * count));
  }
  return sum / (TAPS * TAPS);
}

vec4 hide(ivec2 at, ivec2 corner, ivec2 size, ivec2 count)
{
  if (style != BLUR)
    return mean((2 * (at - corner) + 1) * count / (2 * size), corner, size, count);

  vec2 place = (vec2(at - corner) + 0.5) * count / size - 0.5;
  ivec2 cell = ivec2(floor(place));
  vec2 weight = place - cell;
  return mix(
      mix(mean(cell, corner, size, count), mean(cell + ivec2(1, 0), corner, size, count), weight.x),
      mix(mean(cell + ivec2(0, 1), corner, size, count), mean(cell + 1, corner, size, count), weight.x),
      weight.y);
}

void main()
{
  ivec2 at = ivec2(gl_GlobalInvocationID.xy), sub = ivec2(gst_sub_x, gst_sub_y);
  if (any(greaterThanEqual(at, imageSize(dst))))
    return;

  // Chroma that a box only touches is hidden too.
  for (int i = regions.length() - 1; i >= 0; i--) {
    ivec2 corner = regions[i].corner / sub;
    ivec2 size = (regions[i].corner + regions[i].size + sub - 1) / sub - corner;
    if (all(lessThan(uvec2(at - corner), uvec2(size)))) {
      ivec2 count = clamp(regions[i].size / TAPS, 1, int(clamp(cells, 1, 256)));
      imageStore(dst, at, quantise(hide(at, corner, size, count)));
      return;
    }
  }
  imageStore(dst, at, texelFetch(src, at, 0));
}

#version 460
//gst:about Shows an array of any type as video, from black through red and yellow to white
//gst:param low = 0 -- The value that is black
//gst:param high = 0 -- The value that is white; if equal to low, each buffer's own range is used
//gst:any-type src
//gst:output width, height
//gst:caps format=RGBA
//gst:pass measure over low == high ? max(1, min(count, 16384)) : 1
//gst:pass paint over out_width, out_height
//gst:temp range 2
//gst:overwrites

#include "elements.glsl"

#ifdef PASS_measure
layout(local_size_x = 256) in;
#else
layout(local_size_x = 32, local_size_y = 8) in;
#endif
// The largest key, and the complement of the smallest: both start at 0 and only grow.
layout(binding = 1) buffer Range {
  uint range[];
};
layout(binding = 2) uniform writeonly image2D dst;
layout(push_constant) uniform Params {
  float low, high;
  uint gst_count, gst_width, gst_height;
};

// Integers that sort as the floats do, since atomics take no floats.
uint to_key(float value)
{
  uint bits = floatBitsToUint(value);
  return bits >> 31 != 0 ? ~bits : bits | 0x80000000u;
}

float from_key(uint key)
{
  return uintBitsToFloat(key >> 31 != 0 ? key & 0x7fffffffu : ~key);
}

void measure()
{
  if (low != high)
    return;

  uvec2 found = uvec2(0);
  uint first = gl_GlobalInvocationID.x, n = count_strided(gst_count, first, 16384);
  for (uint k = 0; k < n; k++) {
    float value = load_float(first + k * 16384);
    if (!isnan(value) && !isinf(value))
      found = max(found, uvec2(to_key(value), ~to_key(value)));
  }
  atomicMax(range[0], found.x);
  atomicMax(range[1], found.y);
}

void paint()
{
  uvec2 at = gl_GlobalInvocationID.xy, size = imageSize(dst);
  if (any(greaterThanEqual(at, size)))
    return;

  // The cell under the pixel's centre, in two parts so that no product passes 32 bits.
  uvec2 cells = uvec2(gst_width, gst_height), centre = 2 * at + 1, halves = 2 * size;
  uvec2 cell = centre * (cells / halves) + centre * (cells % halves) / halves;
  vec2 ends = low != high ? vec2(low, high) : vec2(from_key(~range[1]), from_key(range[0]));
  float level = gst_count > 0 ? load_float(cell.y * gst_width + cell.x) : 0.0;
  level = (level - ends.x) / (ends.y - ends.x);
  vec3 colour = clamp(2.0 * level - vec3(0.0, 0.5, 1.0), 0.0, 1.0);
  imageStore(dst, ivec2(at), vec4(isnan(level) ? vec3(0.0) : colour, 1.0));
}

#version 460
//gst:about Motion-adaptive deinterlacer
//gst:param rate = field of field|frame -- A frame for each field, which doubles the frame rate, or for each frame
//gst:planes each
//gst:bind previous=previous-input, next=next-input
//gst:caps interlace-mode=progressive
//gst:subframes rate == 0 ? fields : 1
//gst:pass main over out_width / (wide ? 4 / channels : 1), out_height / 2
//gst:keeps-size
//gst:overwrites

// A missing row is interpolated by Weston's three-field filter (BBC, US patent 4,789,893): low
// vertical frequencies from its own field, and high ones from the fields before and after. The
// result may leave the mean of those two fields only as far as the picture has moved, as in yadif.
// The combination and its weights are those of Thomas Mundt's bwdif.
//
// Each column is filtered by itself, so the code is the same for wide texels.

#include "plane.glsl"

layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform sampler2D previous;
layout(binding = 2) uniform sampler2D next;
layout(binding = 3) uniform writeonly image2D dst;
layout(constant_id = 108) const int gst_fields = 1;
layout(push_constant) uniform Params {
  uint gst_subframe, gst_top_first;
};

ivec2 at;

// The texel @rows below the missing one. Beyond an edge, a field repeats its outermost row.
vec4 row(sampler2D image, int rows)
{
  int y = at.y + rows, last = textureSize(image, 0).y - 1;
  y = y < 0 ? y & 1 : y > last ? last - ((y - last) & 1) : y;
  return texelFetch(image, ivec2(at.x, clamp(y, 0, last)), 0);
}

// The missing rows are in the fields just before and after, of which one is in this frame.
vec4 before(int rows)
{
  return gst_subframe == 0 ? row(previous, rows) : row(src, rows);
}

vec4 after(int rows)
{
  return gst_subframe == 0 ? row(src, rows) : row(next, rows);
}

vec4 still(int rows)
{
  return 0.5 * (before(rows) + after(rows));
}

vec4 interpolate()
{
  vec4 above = row(src, -1), below = row(src, 1), mean = still(0);
  vec4 change = abs(before(0) - after(0));
  vec4 since = abs(row(previous, -1) - above) + abs(row(previous, 1) - below);
  vec4 until = abs(row(next, -1) - above) + abs(row(next, 1) - below);
  vec4 motion = 0.5 * max(change, max(since, until));

  // Rows that alternate between the fields are a comb, and so motion too.
  vec4 higher = still(-2), lower = still(2);
  vec4 ridge = min(min(mean - above, mean - below), max(higher - above, lower - below));
  vec4 groove = min(min(above - mean, below - mean), max(above - higher, below - lower));
  vec4 leeway = max(motion, max(ridge, groove)) * step(0.5 * gst_step, motion);

  vec4 near = above + below, far = row(src, -3) + row(src, 3);
  vec4 detail = 2785.0 * mean - 1900.5 * (higher + lower) + 508.0 * (still(-4) + still(4));
  vec4 guess = mix(5077.0 * near - 981.0 * far, 4309.0 * near - 213.0 * far + detail,
      greaterThan(abs(above - below), change + 0.5 * gst_step));
  return clamp(guess / 8192.0, mean - leeway, mean + leeway);
}

void main()
{
  ivec2 size = imageSize(dst), pair = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, 2);
  int kept = int((gst_subframe + gst_top_first + 1) & 1);

  if (pair.x >= size.x)
    return;
  at = pair + ivec2(0, 1 - kept);
  if (pair.y + kept < size.y)
    imageStore(dst, pair + ivec2(0, kept), row(src, 2 * kept - 1));
  if (at.y < size.y)
    imageStore(dst, at, gst_fields > 1 ? quantise(clamp(interpolate(), 0.0, 1.0)) : row(src, 0));
}

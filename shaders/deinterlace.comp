#version 460
//gst:about Motion-adaptive deinterlacer
//gst:param rate = field of field|frame -- A frame for each field, which doubles the frame rate, or for each frame
//gst:planes each
//gst:bind previous=previous-input, next=next-input
//gst:caps interlace-mode=progressive
//gst:subframes rate == 0 ? fields : 1
//gst:pass main over out_width, out_height / 8
//gst:keeps-size
//gst:overwrites

// A missing row is interpolated by Weston's three-field filter (BBC, US patent 4,789,893): low
// vertical frequencies from its own field, and high ones from the fields before and after. The
// result may leave the mean of those two fields only as far as the picture has moved, as in yadif.
// The combination and its weights are those of Thomas Mundt's bwdif.

#extension GL_EXT_control_flow_attributes : require

#include "plane.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform sampler2D previous;
layout(binding = 2) uniform sampler2D next;
layout(binding = 3) uniform writeonly image2D dst;
layout(constant_id = 108) const int gst_fields = 1;
layout(push_constant) uniform Params {
  uint gst_subframe, gst_top_first;
};

// An invocation makes this many missing rows, which share their fetches, and the rows between them.
const int RUN = 4;

// The texels from 4 rows above the first missing one on. All indices end up as constants, so these
// lie in registers, and what no row needs is never fetched.
const int N_ROWS = 2 * RUN + 7;
vec4 own[N_ROWS], earlier[N_ROWS], later[N_ROWS];

// Beyond an edge, a field repeats its outermost row.
vec4 fetch_row(sampler2D image, ivec2 at, int last)
{
  int y = at.y < 0 ? at.y & 1 : at.y > last ? last - ((at.y - last) & 1) : at.y;
  vec4 texel = texelFetch(image, ivec2(at.x, clamp(y, 0, last)), 0);
  return vec4(texel.r, gst_channels > 1 ? texel.g : 0.0, gst_channels > 2 ? texel.ba : vec2(0.0));
}

void fetch_rows(ivec2 first, int last)
{
  [[unroll]] for (int i = 0; i < N_ROWS; i++) {
    ivec2 at = first + ivec2(0, i - 4);

    own[i] = fetch_row(src, at, last);
    // The missing rows are in the fields just before and after, of which one is in this frame.
    earlier[i] = i % 2 == 0 && gst_subframe != 0 ? own[i] : fetch_row(previous, at, last);
    later[i] = i % 2 == 0 && gst_subframe == 0 ? own[i] : fetch_row(next, at, last);
  }
}

vec4 still(int y)
{
  return 0.5 * (earlier[y] + later[y]);
}

vec4 interpolate(int y)
{
  vec4 above = own[y - 1], below = own[y + 1], mean = still(y);
  vec4 change = abs(earlier[y] - later[y]);
  vec4 since = abs(earlier[y - 1] - above) + abs(earlier[y + 1] - below);
  vec4 until = abs(later[y - 1] - above) + abs(later[y + 1] - below);
  vec4 motion = 0.5 * max(change, max(since, until));

  // Rows that alternate between the fields are a comb, and so motion too.
  vec4 higher = still(y - 2), lower = still(y + 2);
  vec4 ridge = min(min(mean - above, mean - below), max(higher - above, lower - below));
  vec4 groove = min(min(above - mean, below - mean), max(above - higher, below - lower));
  vec4 leeway = max(motion, max(ridge, groove)) * step(0.5 * gst_step, motion);

  vec4 near = above + below, far = own[y - 3] + own[y + 3];
  vec4 detail = 2785.0 * mean - 1900.5 * (higher + lower) + 508.0 * (still(y - 4) + still(y + 4));
  vec4 guess = mix(5077.0 * near - 981.0 * far, 4309.0 * near - 213.0 * far + detail,
      greaterThan(abs(above - below), change + 0.5 * gst_step));
  return clamp(guess / 8192.0, mean - leeway, mean + leeway);
}

void main()
{
  ivec2 size = imageSize(dst), corner = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, 2 * RUN);
  int kept = int((gst_subframe + gst_top_first + 1) & 1);

  if (any(greaterThanEqual(corner, size)))
    return;
  fetch_rows(corner + ivec2(0, 1 - kept), size.y - 1);
  [[unroll]] for (int i = 0; i < 2 * RUN; i += 2) {
    vec4 missing = gst_fields > 1 ? quantise(clamp(interpolate(i + 4), 0.0, 1.0)) : own[i + 4];

    if (corner.y + i + kept < size.y)
      imageStore(dst, corner + ivec2(0, i + kept), kept == 1 ? own[i + 5] : own[i + 3]);
    if (corner.y + i + 1 - kept < size.y)
      imageStore(dst, corner + ivec2(0, i + 1 - kept), missing);
  }
}

// The main() of a filter that convolves columns and rows, with a reach() and a weight() that it
// defines. Both count samples, and weights need not sum to 1. It runs over
// `ceil(out_width / 240) * 128, out_height / fields / (channels + alpha > 1 ? 4 : 8), fields`.

#define FOURS (gst_channels > 1 || gst_alpha ? 1 : 2)
#include "strip.glsl"

// The width of a strip. Up to a reach of 8, its columns are filtered in one round.
const int SPAN = COLUMNS - 16;
// The quads that are fetched before any is used, so that their waits overlap.
const int BATCH = 2;

int reach(float pixels_per_sample);
float weight(int offset, float pixels_per_sample);

// Saves the pair of columns at @at. The whole workgroup must call it, whether they are @needed or
// not.
void filter_columns(ivec2 at, bool needed)
{
  float pixels_per_sample = gst_sub_y * gst_fields, total = 0.0;
  int last = reach(pixels_per_sample);
  mat4 sums[2][2] = { { mat4(0.0), mat4(0.0) }, { mat4(0.0), mat4(0.0) } };
  vec4 weights[2] = { vec4(0.0), vec4(0.0) };

  for (int y = -last; needed && y < last + ROWS; y += 2 * BATCH) {
    mat4 quads[BATCH];
    [[unroll]] for (int i = 0; i < BATCH; i++)
      quads[i] = fetch_quad(src, alpha, at + ivec2(0, y + 2 * i));

    [[unroll]] for (int i = 0; i < 2 * BATCH; i++) {
      // Each row takes the weight that the one above it had for the last tap.
      weights[1] = vec4(weights[0].w, weights[1].xyz);
      weights[0] = vec4(mix(weight(y + i, pixels_per_sample), 0.0, y + i > last), weights[0].xyz);
      total += weights[0].x;
      [[unroll]] for (int k = 0; k < 2 * FOURS; k++) {
        vec4 texel = premultiply(quads[i / 2][i % 2 * 2 + k % 2]);
        sums[k / 2][k % 2] += outerProduct(weights[k / 2], texel);
      }
    }
  }
  barrier();
  [[unroll]] for (int k = 0; k < 2 * FOURS; k++)
    save_column(k / 2, k % 2, sums[k / 2][k % 2] * (needed ? 1.0 / total : 0.0));
  barrier();
}

// An invocation makes a pair of columns, from the pairs from its own to `last` further on.
void main()
{
  int lane = int(gl_LocalInvocationID.x), last = reach(gst_sub_x), step = 0;
  ivec2 origin = ivec2(gl_WorkGroupID.xy) * ivec2(SPAN, ROWS);
  int pairs = (min(SPAN, imageSize(dst).x - origin.x) + 1) / 2;
  mat4 sums[2][2] = { { mat4(0.0), mat4(0.0) }, { mat4(0.0), mat4(0.0) } };
  float total = 0.0, before = 0.0;

  for (int left = 0; left < pairs + last; left += GROUP) {
    filter_columns(origin + ivec2(2 * (left + lane) - last, 0), left + lane < pairs + last);

    for (int end = lane < pairs ? min(last + 1, left + GROUP - lane) : 0; step < end; step++) {
      float even = weight(2 * step - last, gst_sub_x);
      float odd = mix(weight(2 * step + 1 - last, gst_sub_x), 0.0, step == last);
      [[unroll]] for (int four = 0; four < FOURS; four++) {
        int pair = lane + step - left;
        mat4 first = load_column(four, pair, 0), second = load_column(four, pair, 1);
        sums[four][0] = sums[four][0] + even * first + odd * second;
        sums[four][1] = sums[four][1] + before * first + even * second;
      }
      total += even + odd;
      before = odd;
    }
  }

  if (lane >= pairs)
    return;
  [[unroll]] for (int k = 0; k < 2 * FOURS; k++)
    store_column(origin + ivec2(2 * lane + k % 2, k / 2 * 4), sums[k / 2][k % 2] * (1.0 / total));
}

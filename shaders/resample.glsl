// resample() scales a plane, with a centre() and a kernel() that the filter defines. Define LOBES
// first, from where on the kernel is 0. It runs over
// `ceil(out_width / 120) * 128, out_height / fields / 4, fields`.

#define FOURS 1
#include "strip.glsl"

// The width of a strip. Down to half the size, its columns are filtered in one round.
const int SPAN = GROUP - 8;
// The quads that are fetched before any is used, so that their waits overlap.
const int BATCH = 3;
// The source rows whose weights are worked out at a time.
const int TABLE = 20 * BATCH;

// Where the output's sample @at lies among the source's.
vec2 centre(ivec2 at);
float kernel(float x);

// Lends `columns` to the weights of the source rows from @top on, for the strip at @origin.
void fill_table(int top, int bottom, ivec2 origin, float stretch)
{
  int count = min(bottom + 2 * BATCH - top, TABLE) * ROWS;
  barrier();
  for (int i = int(gl_LocalInvocationID.x); i < count; i += GROUP) {
    int row = top + i / ROWS;
    float weight = kernel((row - centre(origin + ivec2(0, i % ROWS)).y) / stretch);
    columns[i / ROWS][i % ROWS] = row <= bottom ? weight : 0.0;
  }
  barrier();
}

// Saves the columns from @low.x on. Taps beyond an edge are left out.
void filter_columns(ivec2 low, ivec2 high, ivec2 origin, float stretch)
{
  int x = low.x + 2 * int(gl_LocalInvocationID.x);
  mat4 sums[2] = { mat4(0.0), mat4(0.0) };
  vec4 total = vec4(0.0);

  for (int top = low.y; top <= high.y; top += TABLE) {
    fill_table(top, high.y, origin, stretch);
    int count = x <= high.x ? min(high.y + 1 - top, TABLE) : 0;
    for (int row = 0; row < count; row += 2 * BATCH) {
      mat4 quads[BATCH];
      [[unroll]] for (int i = 0; i < BATCH; i++)
        quads[i] = fetch_quad(src, alpha, ivec2(x, top + row + 2 * i));

      [[unroll]] for (int i = 0; i < 2 * BATCH; i++) {
        vec4 weights = columns[row + i];
        sums[0] += outerProduct(weights, premultiply(quads[i / 2][i % 2 * 2]));
        sums[1] += outerProduct(weights, premultiply(quads[i / 2][i % 2 * 2 + 1]));
        total += weights;
      }
    }
  }
  mat4 shares = outerProduct(1.0 / total, vec4(1.0));
  barrier();
  save_column(0, 0, matrixCompMult(sums[0], shares));
  save_column(0, 1, matrixCompMult(sums[1], shares));
  barrier();
}

// @stretch widens the kernel.
void resample(vec2 stretch)
{
  ivec2 origin = ivec2(gl_WorkGroupID.xy) * ivec2(SPAN, ROWS);
  ivec2 at = origin + ivec2(gl_LocalInvocationID.x, 0);
  vec2 reach = LOBES * stretch;
  ivec2 low = max(ivec2(ceil(centre(origin) - reach)), 0);
  ivec2 high = min(ivec2(floor(centre(origin + ivec2(SPAN, ROWS) - 1) + reach)),
      field_size(textureSize(src, 0)) - 1);

  bool has_column = at.x < min(origin.x + SPAN, imageSize(dst).x);
  float middle = centre(at).x, total = 0.0;
  int first = int(ceil(middle - reach.x));
  int last = has_column ? min(int(floor(middle + reach.x)), high.x) : -1;
  mat4 sum = mat4(0.0);

  for (int left = low.x; left <= high.x; left += COLUMNS) {
    filter_columns(ivec2(left, low.y), high, origin, stretch.y);
    for (int x = max(first - left, 0); x <= min(last - left, COLUMNS - 1); x++) {
      float weight = kernel((x + (left - middle)) * (1.0 / stretch.x));
      sum += weight * load_column(0, x >> 1, x & 1);
      total += weight;
    }
  }
  if (has_column)
    store_column(at, sum * (1.0 / total));
}

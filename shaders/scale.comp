#version 460
//gst:about Scales to the size in output-dims or in the caps downstream
//gst:param method = lanczos of lanczos|bilinear -- Three-lobed Lanczos, or the GPU's own filter
//gst:planes each
//gst:stretches
//gst:pass main over out_width, out_height / (method == 1 ? 8 : 4)
//gst:overwrites

// For Lanczos, a workgroup makes four rows of GROUP pixels. It filters the source columns that they
// need vertically into shared memory, GROUP at a time, and filters those horizontally. Each vec4
// there has a value for each of the four rows, and each mat4 such a vec4 for each channel.

#include "plane.glsl"

const int GROUP = 64, TABLE = 64;
const uint BILINEAR = 1;
const float LOBES = 3.0, PI = 3.14159265;

layout(local_size_x = GROUP) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;
layout(constant_id = 0) const uint method = 0;
layout(push_constant) uniform Params {
  float gst_site_x, gst_site_y;
};

shared vec4 row_weights[TABLE];
shared vec4 columns[gst_channels][GROUP];

// Source samples for each output sample, and how far that stretches the filter.
vec2 ratio, stretch;

// Where an output sample lies among the source's.
vec2 centre(ivec2 at)
{
  vec2 site = vec2(gst_site_x, gst_site_y);
  return (vec2(at) + site) * ratio - site;
}

ivec2 first_tap(ivec2 at)
{
  return max(ivec2(ceil(centre(at) - LOBES * stretch)), 0);
}

ivec2 last_tap(ivec2 at)
{
  return min(ivec2(floor(centre(at) + LOBES * stretch)), textureSize(src, 0) - 1);
}

float lanczos(float x)
{
  // Close to 0, a GPU's sine has too few digits to divide by.
  x = abs(x) * PI;
  if (x < 0.1)
    return 1.0 - x * x * (1.0 + 1.0 / (LOBES * LOBES)) / 6.0;
  return x < LOBES * PI ? LOBES * sin(x) * sin(x / LOBES) / (x * x) : 0.0;
}

vec4 weights_of_row(int row, ivec2 at)
{
  vec4 weights;
  for (int i = 0; i < 4; i++)
    weights[i] = lanczos((row - centre(at + ivec2(0, i)).y) / stretch.y);
  return weights;
}

mat4 filter_column(int column, int top, int bottom, ivec2 at)
{
  mat4 sum = mat4(0.0);
  vec4 total = vec4(0.0);
  int row = top;
  for (; row <= min(bottom, top + TABLE - 1); row++) {
    sum += outerProduct(row_weights[row - top], texelFetch(src, ivec2(column, row), 0));
    total += row_weights[row - top];
  }
  for (; row <= bottom; row++) {
    vec4 weights = weights_of_row(row, at);
    sum += outerProduct(weights, texelFetch(src, ivec2(column, row), 0));
    total += weights;
  }
  return mat4(sum[0] / total, sum[1] / total, sum[2] / total, sum[3] / total);
}

mat4 resample(ivec2 at)
{
  int lane = int(gl_LocalInvocationID.x);
  ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(GROUP, 4);
  ivec2 low = first_tap(corner), high = last_tap(corner + ivec2(GROUP - 1, 3));

  if (low.y + lane <= high.y)
    row_weights[lane] = weights_of_row(low.y + lane, at);

  mat4 sum = mat4(0.0);
  float total = 0.0;
  for (int left = low.x; left <= high.x; left += GROUP) {
    barrier();
    if (left + lane <= high.x) {
      mat4 column = filter_column(left + lane, low.y, high.y, at);
      for (int c = 0; c < gst_channels; c++)
        columns[c][lane] = column[c];
    }
    barrier();

    int last = min(min(last_tap(at).x, high.x), left + GROUP - 1);
    for (int x = max(first_tap(at).x, left); x <= last; x++) {
      float weight = lanczos((x - centre(at).x) / stretch.x);
      total += weight;
      for (int c = 0; c < gst_channels; c++)
        sum[c] += weight * columns[c][x - left];
    }
  }
  return sum / total;
}

void store(ivec2 at, vec4 texel)
{
  if (all(lessThan(at, imageSize(dst))))
    imageStore(dst, at, quantise(texel));
}

// Eight rows in each invocation. With fewer, starting the workgroups takes longer than their work.
void bilinear(ivec2 at)
{
  vec4 rows[8];
  for (int i = 0; i < 8; i++)
    rows[i] = textureLod(src, (centre(at + ivec2(0, i)) + 0.5) / textureSize(src, 0), 0.0);
  for (int i = 0; i < 8; i++)
    store(at + ivec2(0, i), rows[i]);
}

void main()
{
  ivec2 id = ivec2(gl_GlobalInvocationID.xy);
  ratio = vec2(textureSize(src, 0)) / vec2(imageSize(dst));
  stretch = max(ratio, 1.0);

  if (method == BILINEAR) {
    bilinear(id * ivec2(1, 8));
    return;
  }
  ivec2 at = id * ivec2(1, 4);
  mat4 rows = transpose(resample(at));
  for (int i = 0; i < 4; i++)
    store(at + ivec2(0, i), rows[i]);
}

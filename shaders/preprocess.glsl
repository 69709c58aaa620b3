// What vulkanpreprocess runs for one row of a batch: from a frame in any format to RGB, resized as
// Pillow does, normalised and packed.
//
// A workgroup makes a tile of the output. It converts and filters the pixels under that down, a patch
// of columns at a time, and then filters across. Until the store, x and y are the axes of the frame as it
// is stored, so that a turned frame is read as fast as any other.

#include "format.glsl"
#include "load.glsl"
#include "light.glsl"

// The width of a patch is a multiple of every block's.
const int TILE = 16, PATCH = 72;

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 0) buffer Batch {
  uint words[];
};
layout(constant_id = 0) const uint gst_from_transfer = 1;
layout(constant_id = 1) const uint gst_from_primaries = 1;
// These and Row are as in ext/vulkan/preprocess/batch.c.
layout(constant_id = 2) const uint element_size = 4;
layout(constant_id = 3) const uint interleaves = 0;
layout(constant_id = 4) const uint is_cubic = 0;
layout(push_constant) uniform Row {
  // The edge of output pixel n lies at origin + n * pitch in the frame.
  vec2 origin, pitch;
  // The pixels of the frame that count, and those of the output that show any.
  ivec2 read_from, read_to, shown_from, shown_to;
  vec4 scale, shift;
  ivec2 size;
  uint row, transposes;
  float fill, peak;
};

// The bits of red, green and blue for a patch of each line. At the end, the elements of the tile.
shared uint lines[3 * TILE * PATCH];

#define lane ivec2(gl_LocalInvocationID.xy)

// Models know SDR with BT.709's primaries.
vec3 to_sdr(vec3 signal)
{
  if (!is_hdr(gst_from_transfer) && gst_from_primaries != H273_BT2020 && gst_from_primaries != H273_DISPLAY_P3)
    return signal;

  vec3 light = to_light(signal, gst_from_transfer, peak, REFERENCE_WHITE);
  if (is_hdr(gst_from_transfer))
    light *= roll_off_gain(light, clamp(signal, 0.0, 1.0), gst_from_transfer, peak, REFERENCE_WHITE);
  return to_signal(light * to_bt709(gst_from_primaries), 1, REFERENCE_WHITE);
}

float weigh(float distance)
{
  float x = abs(distance);
  if (is_cubic == 0)
    return max(1.0 - x, 0.0);
  return x < 1.0 ? (1.5 * x - 2.5) * x * x + 1.0 : x < 2.0 ? ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0 : 0.0;
}

vec2 centre_of(ivec2 at)
{
  return origin + (vec2(at) + 0.5) * pitch;
}

// The pixels that count for centres from @low to @high. The filter widens as the picture shrinks.
void find_taps(vec2 low, vec2 high, out ivec2 first, out ivec2 end)
{
  vec2 reach = max(abs(pitch), 1.0) * (1 + is_cubic);
  first = max(ivec2(floor(low - reach + 0.5)), read_from);
  end = min(ivec2(ceil(high + reach - 0.5)), read_to);
}

vec2 narrowing()
{
  return 1.0 / max(abs(pitch), 1.0);
}

vec3 shown_pixel(int x, int y)
{
  return clamp(to_sdr(gst_pixel(ivec2(x, y), 0, bvec2(false)).rgb), 0.0, 1.0);
}

// Written out, so that every index into a block is a constant.
#define FOR_COLUMNS(DO) \
  FOR_PAIR(DO, 0) FOR_PAIR(DO, 2) FOR_PAIR(DO, 4) FOR_PAIR(DO, 6) FOR_PAIR(DO, 8) FOR_PAIR(DO, 10)
#define FOR_PAIR(DO, x) \
  if (x < gst_to_block) { \
    DO(x) \
    DO(x + 1) \
  }
#define CLEAR(x) sums[x] = vec3(0.0);
#define ADD(x) sums[x] = sums[x] + weights[0] * shown_pixel(x, 0) + weights[1] * shown_pixel(x, 1);
#define KEEP(x) keep_column(place + x, sums[x] * (1.0 / total));

void keep_column(int place, vec3 colour)
{
  [[unroll]] for (int c = 0; c < 3; c++)
    lines[c * TILE * PATCH + place] = floatBitsToUint(colour[c]);
}

vec3 load_column(int place)
{
  return uintBitsToFloat(uvec3(lines[place], lines[TILE * PATCH + place], lines[2 * TILE * PATCH + place]));
}

// Filters the columns of a block from @left on for output line @line, and keeps them at @place.
void filter_down(int left, int line, int place)
{
  vec2 centre = centre_of(ivec2(0, line));
  vec3 sums[GST_WIDEST_BLOCK];
  float total = 0.0;
  ivec2 first, end;

  find_taps(centre, centre, first, end);
  FOR_COLUMNS(CLEAR)
  for (int y = first.y & ~1; y < end.y; y += 2) {
    vec2 distances = (vec2(0.5, 1.5) + (y - centre.y)) * narrowing().y;
    vec2 weights = vec2(y >= first.y ? weigh(distances[0]) : 0.0, y + 1 < end.y ? weigh(distances[1]) : 0.0);

    gst_load(ivec2(left / gst_to_block, y / 2), ivec2(left, y));
    FOR_COLUMNS(ADD)
    total += weights[0] + weights[1];
  }
  FOR_COLUMNS(KEEP)
}

// The colour of this lane's pixel, for the tile at @tile.
vec3 resample(ivec2 tile)
{
  ivec2 low = max(tile, shown_from), high = min(tile + TILE, shown_to) - 1;
  if (any(greaterThan(low, high)))
    return vec3(fill);

  ivec2 at = clamp(tile + lane, low, high), first, end, all_first, all_end;
  vec2 centre = centre_of(at);
  vec4 sum = vec4(0.0);

  find_taps(centre, centre, first, end);
  find_taps(min(centre_of(low), centre_of(high)), max(centre_of(low), centre_of(high)), all_first, all_end);
  for (int left = all_first.x / gst_to_block * gst_to_block; left < all_end.x; left += PATCH) {
    int n_blocks = (min(all_end.x - left, PATCH) + gst_to_block - 1) / gst_to_block;

    for (int i = int(gl_LocalInvocationIndex); i < n_blocks * (high.y + 1 - low.y); i += TILE * TILE) {
      int line = int((i + 0.5) / n_blocks), x = (i - line * n_blocks) * gst_to_block;
      filter_down(left + x, low.y + line, line * PATCH + x);
    }
    barrier();
    for (int x = max(first.x, left); x < min(min(end.x, all_end.x), left + PATCH); x++)
      sum += weigh((x + 0.5 - centre.x) * narrowing().x) * vec4(load_column((at.y - low.y) * PATCH + x - left), 1.0);
    barrier();
  }
  return at == tile + lane ? clamp(sum.rgb / sum.a, 0.0, 1.0) : vec3(fill);
}

uint to_element(float value)
{
  if (element_size == 1)
    return uint(value + 0.5);
  return element_size == 2 ? packHalf2x16(vec2(value, 0.0)) : floatBitsToUint(value);
}

// A lane stores a word in each plane, or three in a row.
void store_whole_words(ivec2 tile)
{
  uint per_word = 4 / element_size, first = gl_LocalInvocationIndex * per_word;
  uvec2 at = tile + uvec2(first % TILE, first / TILE);
  uint area = size.x * size.y, pixel = at.y * size.x + at.x;

  if (first >= TILE * TILE || any(greaterThanEqual(at, size)))
    return;
  [[unroll]] for (uint c = 0; c < 3; c++) {
    uint from = interleaves != 0 ? 3 * first + c * per_word : c * TILE * TILE + first, word = 0;

    [[unroll]] for (uint k = 0; k < 4; k++)
      word |= k < per_word ? lines[from + k] << 8 * element_size * k : 0;
    words[(3 * row * area + (interleaves != 0 ? 3 * pixel + c * per_word : c * area + pixel)) / per_word] = word;
  }
}

// The tile is runs of elements that lie in a row in the batch: one for each line and plane. A word
// at either end of a run may belong to another workgroup too.
void store(ivec2 tile)
{
  uint channels = interleaves != 0 ? 3 : 1, per_word = 4 / element_size, bits = 8 * element_size;
  uint n_elements = min(size.x - tile.x, TILE) * channels, n_words = TILE * channels / per_word + 1;

  if (size.x % 4 == 0) {
    store_whole_words(tile);
    return;
  }
  for (uint i = gl_LocalInvocationIndex; i < TILE * 3 / channels * n_words; i += TILE * TILE) {
    uint run = i / n_words, plane = run / TILE, y = tile.y + run % TILE;
    uint start = (((row * 3 / channels + plane) * size.y + y) * size.x + tile.x) * channels;
    uint index = start / per_word + i % n_words, word = 0, mask = 0;

    [[unroll]] for (uint k = 0; k < 4; k++) {
      uint element = index * per_word + k - start;
      if (k < per_word && element < n_elements && y < size.y) {
        word |= lines[run * TILE * channels + element] << k * bits;
        mask |= ~0u >> 32 - bits << k * bits;
      }
    }
    if (mask == ~0u) {
      words[index] = word;
    } else if (mask != 0) {
      atomicAnd(words[index], ~mask);
      atomicOr(words[index], word);
    }
  }
}

void main()
{
  ivec2 tile = ivec2(gl_WorkGroupID.xy) * TILE, own = transposes != 0 ? lane.yx : lane;
  vec3 values = resample(transposes != 0 ? tile.yx : tile) * scale.rgb + shift.rgb;
  int place = own.y * TILE + own.x;

  [[unroll]] for (int c = 0; c < 3; c++)
    lines[interleaves != 0 ? place * 3 + c : c * TILE * TILE + place] = to_element(values[c]);
  barrier();
  store(tile);
}

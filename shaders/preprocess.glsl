// What vulkanpreprocess runs for one row of a batch: from a frame in any format to RGB, resized as
// Pillow does, normalised and packed.
//
// A workgroup makes a tile of the output. It converts the pixels under that once, a patch at a time,
// and filters them across and then down. Until the store, x and y are the axes of the frame as it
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
// As in ext/vulkan/preprocess/batch.c.
layout(push_constant) uniform Row {
  // The edge of output pixel n lies at origin + n * pitch in the frame.
  vec2 origin, pitch;
  // The pixels of the frame that count, and those of the output that show any.
  ivec2 read_from, read_to, shown_from, shown_to;
  vec4 scale, shift;
  ivec2 size;
  uint row, element_size, transposes, interleaves, is_cubic;
  float fill, peak;
};

// Red and green, and blue, in 16 bits each. At the end, the elements of the tile.
shared uvec2 pixels[TILE * PATCH];
shared vec4 across[TILE][TILE];

#define lane ivec2(gl_LocalInvocationID.xy)

// Models know SDR with BT.709's primaries.
vec3 to_sdr(vec3 signal)
{
  if (!is_hdr(gst_from_transfer) && gst_from_primaries != H273_BT2020 && gst_from_primaries != H273_DISPLAY_P3)
    return signal;

  vec3 light = to_light(signal, gst_from_transfer, peak, REFERENCE_WHITE);
  if (is_hdr(gst_from_transfer))
    light = roll_off(light, clamp(signal, 0.0, 1.0), gst_from_transfer, peak, REFERENCE_WHITE);
  return to_signal(light * to_bt709(gst_from_primaries), 1, REFERENCE_WHITE);
}

void keep_pixel(ivec2 place, ivec2 offset)
{
  vec3 colour = to_sdr(gst_pixel(offset, 0, bvec2(false)).rgb);
  place += offset;
  pixels[place.y * PATCH + place.x] = uvec2(packUnorm2x16(colour.rg), packUnorm2x16(colour.bb));
}

// Written out, so that every index into a block is a constant.
#define KEEP_PAIR(x) \
  if (x < gst_to_block) { \
    keep_pixel(place, ivec2(x, 0)); \
    keep_pixel(place, ivec2(x, 1)); \
    keep_pixel(place, ivec2(x + 1, 0)); \
    keep_pixel(place, ivec2(x + 1, 1)); \
  }

void load_patch(ivec2 corner, ivec2 end)
{
  ivec2 shape = ivec2(gst_to_block, 2);
  ivec2 count = (min(end - corner, ivec2(PATCH, TILE)) + shape - 1) / shape;

  barrier();
  for (int i = int(gl_LocalInvocationIndex); i < count.x * count.y; i += TILE * TILE) {
    ivec2 place = ivec2(i % count.x, i / count.x) * shape;
    gst_load((corner + place) / shape, corner + place);
    KEEP_PAIR(0) KEEP_PAIR(2) KEEP_PAIR(4) KEEP_PAIR(6) KEEP_PAIR(8) KEEP_PAIR(10)
  }
  barrier();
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
  end = min(ivec2(floor(high + reach + 0.5)), read_to);
}

// The colour of this lane's pixel, for the tile at @tile.
vec3 resample(ivec2 tile)
{
  ivec2 low = max(tile, shown_from), high = min(tile + TILE, shown_to) - 1;
  if (any(greaterThan(low, high)))
    return vec3(fill);

  ivec2 at = clamp(tile + lane, low, high), first, end, all_first, all_end, corner;
  vec2 centre = centre_of(at), narrowing = 1.0 / max(abs(pitch), 1.0);
  vec4 sum = vec4(0.0);

  find_taps(centre, centre, first, end);
  find_taps(min(centre_of(low), centre_of(high)), max(centre_of(low), centre_of(high)), all_first, all_end);
  for (corner.y = all_first.y & ~1; corner.y < all_end.y; corner.y += TILE) {
    vec4 line = vec4(0.0);

    for (corner.x = all_first.x / gst_to_block * gst_to_block; corner.x < all_end.x; corner.x += PATCH) {
      int stop = min(end.x, min(all_end.x, corner.x + PATCH));
      load_patch(corner, all_end);
      for (int x = max(first.x, corner.x); x < stop; x += 3) {
        [[unroll]] for (int i = 0; i < 3; i++) {
          uvec2 pixel = pixels[lane.y * PATCH + min(x + i, stop - 1) - corner.x];
          float weight = x + i < stop ? weigh((x + i + 0.5 - centre.x) * narrowing.x) : 0.0;
          line += weight * vec4(unpackUnorm2x16(pixel.x), unpackUnorm2x16(pixel.y).x, 1.0);
        }
      }
    }
    across[lane.y][lane.x] = line;
    barrier();
    for (int y = max(first.y, corner.y); y < min(end.y, min(all_end.y, corner.y + TILE)); y++)
      sum += weigh((y + 0.5 - centre.y) * narrowing.y) * across[y - corner.y][lane.x];
  }
  return at == tile + lane ? clamp(sum.rgb / sum.a, 0.0, 1.0) : vec3(fill);
}

uint to_element(float value)
{
  if (element_size == 1)
    return uint(value + 0.5);
  return element_size == 2 ? packHalf2x16(vec2(value, 0.0)) : floatBitsToUint(value);
}

// The tile is runs of elements that lie in a row in the batch: one for each line and plane. A word
// at either end of a run may belong to another workgroup too.
void store(ivec2 tile)
{
  uint channels = interleaves != 0 ? 3 : 1, per_word = 4 / element_size, bits = 8 * element_size;
  uint n_elements = min(size.x - tile.x, TILE) * channels, n_words = TILE * channels / per_word + 1;

  for (uint i = gl_LocalInvocationIndex; i < TILE * 3 / channels * n_words; i += TILE * TILE) {
    uint run = i / n_words, plane = run / TILE, y = tile.y + run % TILE;
    uint start = (((row * 3 / channels + plane) * size.y + y) * size.x + tile.x) * channels;
    uint index = start / per_word + i % n_words, word = 0, mask = 0;

    [[unroll]] for (uint k = 0; k < 4; k++) {
      uint element = index * per_word + k - start;
      if (k < per_word && element < n_elements && y < size.y) {
        word |= pixels[run * TILE * channels + element].x << k * bits;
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

  barrier();
  [[unroll]] for (int c = 0; c < 3; c++)
    pixels[interleaves != 0 ? place * 3 + c : c * TILE * TILE + place].x = to_element(values[c]);
  barrier();
  store(tile);
}

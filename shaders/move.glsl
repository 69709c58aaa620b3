// For filters that mirror and turn the picture, as a function that they define says.
//
// Samples are copied where they land on the output's own. Subsampled chroma often does not: a
// sample that sat on the left pixel of its pair would now sit on the right one. It is interpolated
// then, so that the caps' chroma siting stays true.

#include "plane.glsl"

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;
layout(push_constant) uniform Facts {
  float gst_site_x, gst_site_y;
  int gst_frame_width, gst_frame_height, gst_fields;
};

// The rows that an invocation makes. With one, the GPU would mostly be waiting for single bytes.
const int RUN = 8;
const uint MIRRORED = 4;

// The same number as in //gst:orients.
uint orientation();

bool transposes()
{
  return orientation() % 2 == 1;
}

// Which of the source's axes end up reversed.
bvec2 reverses()
{
  uint turns = orientation() % 4;
  return bvec2((turns >= 2) != (orientation() >= MIRRORED), turns == 1 || turns == 2);
}

// Where an output sample lies among the source's.
vec2 origin(ivec2 at)
{
  vec2 site = vec2(gst_site_x, gst_site_y), sub = vec2(gst_sub_x, gst_sub_y);
  vec2 pixel = (vec2(at) + site) * sub;
  pixel = transposes() ? pixel.yx : pixel;
  return mix(pixel, vec2(gst_frame_width, gst_frame_height) - pixel, reverses()) / sub - site;
}

// For four samples in a row and a place @t past the second: Catmull-Rom or, where the output has
// half as many samples, a triangle that spans them.
vec4 weights(float t, bool halves)
{
  if (halves)
    return vec4(1.0 - t, 2.0 - t, 1.0 + t, t) / 4.0;
  float s = 1.0 - t;
  return vec4(-t * s * s, s * (2.0 + t * (2.0 - 3.0 * t)), t * (2.0 + s * (2.0 - 3.0 * s)),
              -s * t * t) / 2.0;
}

// The source's field that an output row comes from.
int field_of(ivec2 at)
{
  return (reverses().y ? gst_frame_height - 1 + at.y : at.y) & (gst_fields - 1);
}

vec4 interpolate(ivec2 at)
{
  int field = field_of(at);
  vec2 place = origin(at);
  place.y = (place.y - field) / gst_fields;

  ivec2 first = ivec2(floor(place)) - 1;
  int last_row = max(textureSize(src, 0).y - 1 - field, 0) >> (gst_fields - 1);
  vec4 across = weights(fract(place.x), transposes() && gst_sub_y > gst_sub_x);
  vec4 down = weights(fract(place.y), transposes() && gst_sub_x > gst_sub_y);

  vec4 sum = vec4(0.0);
  for (int j = 0; j < 4; j++) {
    if (down[j] == 0.0)
      continue;
    int row = clamp(first.y + j, 0, last_row) * gst_fields + field;
    for (int i = 0; i < 4; i++)
      sum += across[i] * down[j] * fetch(src, ivec2(first.x + i, row));
  }
  return quantise(clamp(sum, 0.0, 1.0));
}

// Whether each output sample is one of the source's, from the right field.
bool lands_on_samples()
{
  vec2 corner = origin(ivec2(0));
  return (!transposes() || gst_sub_x == gst_sub_y) && fract(corner) == vec2(0.0) &&
         (int(corner.y) & (gst_fields - 1)) == field_of(ivec2(0));
}

void store(ivec2 at, vec4 texel)
{
  if (all(lessThan(at, imageSize(dst))))
    imageStore(dst, at, texel);
}

void main()
{
  ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, RUN);

  if (gst_sub_x * gst_sub_y > 1 && !lands_on_samples()) {
    for (ivec2 at = first; at.y < min(first.y + RUN, imageSize(dst).y); at.y++)
      store(at, interpolate(at));
    return;
  }

  vec4 texels[RUN];
  for (int i = 0; i < RUN; i++)
    texels[i] = fetch(src, ivec2(origin(first + ivec2(0, i))));
  for (int i = 0; i < RUN; i++)
    store(first + ivec2(0, i), texels[i]);
}

// Reads a texture as a sampler with other modes would.

// The block has a name, so that the user's code may use those of its members.
layout(binding = 103) uniform GstModes {
  uint wrap, texels;
}
gst_modes;

vec4 gst_sample(sampler2D image, vec2 at)
{
  const uint REPEAT = 1, MIRROR = 2, NEAREST = 1;
  vec2 size = textureSize(image, 0);

  if (gst_modes.texels == NEAREST)
    at = (floor(at * size) + 0.5) / size;
  if (gst_modes.wrap != REPEAT)
    return textureLod(image, gst_modes.wrap == MIRROR ? 1.0 - abs(mod(at, 2.0) - 1.0) : at, 0.0);

  // The supplied sampler would not blend across the seam.
  vec2 place = fract(at) * size - 0.5, share = fract(place);
  ivec2 low = (ivec2(floor(place)) + ivec2(size)) % ivec2(size), high = (low + 1) % ivec2(size);
  return mix(mix(texelFetch(image, low, 0), texelFetch(image, ivec2(high.x, low.y), 0), share.x),
      mix(texelFetch(image, ivec2(low.x, high.y), 0), texelFetch(image, high, 0), share.x),
      share.y);
}

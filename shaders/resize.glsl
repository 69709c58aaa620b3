// Reads a picture at another size, through a triangle filter that widens when the picture shrinks.

// Beyond this many texels to a pixel, some are left out.
const float WIDEST = 16.0;

// The pixel @at of @image at @size. Colours count by their alpha.
vec4 resized(sampler2D image, ivec2 at, ivec2 size)
{
  ivec2 own = textureSize(image, 0);
  if (own == size)
    return texelFetch(image, at, 0);

  vec2 ratio = vec2(own) / vec2(size), reach = max(ratio, 1.0);
  vec2 centre = (vec2(at) + 0.5) * ratio - 0.5;
  ivec2 low = max(ivec2(ceil(centre - reach)), 0), high = min(ivec2(floor(centre + reach)), own - 1);
  ivec2 stride = ivec2(ceil(reach / WIDEST));
  vec4 sum = vec4(0.0);
  float total = 0.0;

  for (int y = low.y; y <= high.y; y += stride.y) {
    for (int x = low.x; x <= high.x; x += stride.x) {
      vec2 weights = max(1.0 - abs(vec2(x, y) - centre) / reach, 0.0);
      vec4 texel = texelFetch(image, ivec2(x, y), 0);
      sum += weights.x * weights.y * vec4(texel.rgb * texel.a, texel.a);
      total += weights.x * weights.y;
    }
  }
  return sum.a > 0.0 ? vec4(sum.rgb / sum.a, sum.a / total) : vec4(0.0);
}

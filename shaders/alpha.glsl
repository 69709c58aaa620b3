// For filters that mix pixels. Each pixel counts by its alpha, or else the colour of transparent
// ones would show as a fringe. @alpha is an image with the role `alpha:NAME`.

#include "field.glsl"

layout(constant_id = 107) const int gst_component = 0;
layout(constant_id = 109) const bool gst_alpha = false;

const bool ALPHA_PLANE = gst_component == 3;
// An alpha plane itself is filtered like any other.
const bool WEIGHTED = gst_alpha && !ALPHA_PLANE;
// Not 0, so that wholly transparent areas keep their colours.
const float LEAST_ALPHA = 1e-12;

// @texel, which is from @at, with its weight as alpha. Subsampled chroma has the mean of its
// pixels'.
vec4 with_alpha(vec4 texel, sampler2D alpha, ivec2 at)
{
  if (!WEIGHTED)
    return vec4(texel.rgb, 1.0);

  if (gst_channels < 4) {
    ivec2 sub = ivec2(gst_sub_x, gst_sub_y), size = (textureSize(alpha, 0) + sub - 1) / sub;
    ivec2 first = clamp(at, ivec2(0), field_size(size) - 1) * sub;
    texel.a = 0.0;
    [[unroll]] for (int i = 0; i < gst_sub_x * gst_sub_y; i++)
      texel.a += fetch_texel(alpha, first + ivec2(i % gst_sub_x, i / gst_sub_x)).r;
    texel.a /= sub.x * sub.y;
  }
  return vec4(texel.rgb, max(texel.a, LEAST_ALPHA));
}

vec4 fetch_texel(sampler2D image, sampler2D alpha, ivec2 at)
{
  return with_alpha(fetch_texel(image, at), alpha, at);
}

mat4 fetch_quad(sampler2D image, sampler2D alpha, ivec2 at)
{
  mat4 quad = fetch_quad(image, at);
  [[unroll]] for (int i = 0; i < 4; i++)
    quad[i] = with_alpha(quad[i], alpha, at + corner(i));
  return quad;
}

// Premultiplied texels can be summed.
vec4 premultiply(vec4 texel)
{
  return WEIGHTED ? vec4(texel.rgb * texel.a, texel.a) : texel;
}

vec4 unpremultiply(vec4 sum)
{
  return WEIGHTED ? vec4(sum.a != 0.0 ? sum.rgb / sum.a : sum.rgb, sum.a) : vec4(sum.rgb, 1.0);
}

// The picture at @position, where texels lie at whole numbers.
vec4 bilinear(sampler2D image, sampler2D alpha, vec2 position)
{
  if (!WEIGHTED && gst_fields == 1)
    return unpremultiply(textureLod(image, (position + 0.5) / textureSize(image, 0), 0.0));

  mat4 quad = fetch_quad(image, alpha, ivec2(floor(position)));
  vec2 share = fract(position);
  vec4 above = mix(premultiply(quad[0]), premultiply(quad[1]), share.x);
  vec4 below = mix(premultiply(quad[2]), premultiply(quad[3]), share.x);
  return unpremultiply(mix(above, below, share.y));
}

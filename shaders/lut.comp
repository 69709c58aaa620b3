#version 460
//gst:about Colour look-up table; name it with bind="lut=file:grade.cube"
//gst:param amount = 1 -- From the original at 0 to the graded picture at 1

#define GST_UNCLIPPED
#include "shade.glsl"

// Rows of three: the sizes, two domains, the 1D table and the 3D table.
layout(binding = 1) readonly buffer Table {
  float lut[];
};
layout(push_constant) uniform Params {
  float amount;
};

const uint SIZES = 0, DOMAIN_1D = 1, DOMAIN_3D = 3, TABLES = 5;

vec3 row(uint index)
{
  if (index >= lut.length() / 3)
    return vec3(0.0);
  return vec3(lut[3 * index], lut[3 * index + 1], lut[3 * index + 2]);
}

// The entries just below @colour, and how far it is towards the next.
uvec3 locate(vec3 colour, uint domain, uint size, out vec3 fraction)
{
  vec3 position = clamp((colour - row(domain)) / (row(domain + 1) - row(domain)), 0.0, 1.0);
  position *= size - 1;
  uvec3 below = min(uvec3(position), size - 2);
  fraction = position - below;
  return below;
}

vec3 apply_1d(vec3 colour, uint size)
{
  vec3 fraction;
  uvec3 below = TABLES + locate(colour, DOMAIN_1D, size, fraction);
  for (int c = 0; c < 3; c++)
    colour[c] = mix(row(below[c])[c], row(below[c] + 1)[c], fraction[c]);
  return colour;
}

// Tetrahedral: walks to the cell's far corner, along the axis with the largest fraction first.
vec3 apply_3d(vec3 colour, uint first, uint size)
{
  vec3 f;
  uvec3 below = locate(colour, DOMAIN_3D, size, f);
  uvec3 steps = uvec3(1, size, size * size);
  uint near = first + below.r + below.g * steps.g + below.b * steps.b;
  uint far = near + steps.r + steps.g + steps.b;
  int most = f.r >= max(f.g, f.b) ? 0 : f.g >= f.b ? 1 : 2;
  int least = f.b <= min(f.r, f.g) ? 2 : f.g <= f.r ? 1 : 0;
  float middle = f.r + f.g + f.b - f[most] - f[least];

  return (1.0 - f[most]) * row(near) + (f[most] - middle) * row(near + steps[most]) +
      (middle - f[least]) * row(far - steps[least]) + f[least] * row(far);
}

vec4 shade(ivec2 at, vec4 texel)
{
  uvec2 sizes = uvec2(row(SIZES));
  vec3 colour = texel.rgb;

  if (sizes.x >= 2)
    colour = apply_1d(colour, sizes.x);
  if (sizes.y >= 2)
    colour = apply_3d(colour, TABLES + sizes.x, sizes.y);
  return vec4(mix(texel.rgb, colour, amount), texel.a);
}

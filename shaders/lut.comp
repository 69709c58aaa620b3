#version 460
//gst:about Colour look-up table; name it with bind="lut=file:grade.cube"
//gst:param amount = 1 -- From the original at 0 to the graded picture at 1

#define GST_UNCLIPPED
#include "shade.glsl"

// The sizes, two domains, the 1D table and the 3D table.
layout(binding = 1) readonly buffer Table {
  vec3 lut[];
};
layout(push_constant) uniform Params {
  float amount;
};

layout(constant_id = 0) const uint gst_cube_1d = 0;
layout(constant_id = 1) const uint gst_cube_3d = 0;
layout(constant_id = 2) const bool gst_cube_domain = false;

const uint DOMAIN_1D = 1, DOMAIN_3D = 3, TABLES = 5;

// The entries just below @colour, and how far it is towards the next.
vec3 locate(vec3 colour, uint domain, float size, out vec3 fraction)
{
  if (gst_cube_domain)
    colour = (colour - lut[domain]) * (1.0 / (lut[domain + 1] - lut[domain]));

  // Just short of the last entry, which has none after it.
  vec3 share = clamp(colour, 0.0, 1.0), below = floor(share * ((size - 1.0) * 0.9999998));
  fraction = share * (size - 1.0) - below;
  return below;
}

vec3 apply_1d(vec3 colour, float size)
{
  vec3 fraction;
  uvec3 below = TABLES + uvec3(locate(colour, DOMAIN_1D, size, fraction));
  for (int c = 0; c < 3; c++)
    colour[c] = mix(lut[below[c]][c], lut[below[c] + 1][c], fraction[c]);
  return colour;
}

// Tetrahedral: walks to the cell's far corner, along the axis with the largest fraction first.
vec3 apply_3d(vec3 colour, uint first, float size)
{
  vec3 f, below = locate(colour, DOMAIN_3D, size, f);
  uvec3 steps = uvec3(1.0, size, size * size);
  uint near = first + uint(below.r + size * (below.g + size * below.b));
  uint far = near + steps.r + steps.g + steps.b;
  float most = max(f.r, max(f.g, f.b)), least = min(f.r, min(f.g, f.b));
  float middle = f.r + f.g + f.b - most - least;
  uint second = near + (f.r == most ? steps.r : f.g == most ? steps.g : steps.b);
  uint third = far - (f.b == least ? steps.b : f.g == least ? steps.g : steps.r);

  return (1.0 - most) * lut[near] + (most - middle) * lut[second] + (middle - least) * lut[third] +
      least * lut[far];
}

vec4 shade(ivec2 at, vec4 texel)
{
  vec3 colour = texel.rgb;

  if (gst_cube_1d > 0)
    colour = apply_1d(colour, gst_cube_1d);
  if (gst_cube_3d > 0)
    colour = apply_3d(colour, TABLES + gst_cube_1d, gst_cube_3d);
  return vec4(mix(texel.rgb, colour, amount), texel.a);
}

#version 460
//gst:about Makes RGB of a camera's Bayer mosaic, by the method of Malvar, He and Cutler
//gst:mosaic
//gst:keeps-size
//gst:pass main over width / 2, height / 2
//gst:overwrites

// Each missing colour is the mean of its nearest samples, corrected by how sharply the pixel's own
// colour bends there. An invocation makes one cell of 2x2 pixels, which share most of their samples.

layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform writeonly image2D dst;
layout(constant_id = 0) const int gst_red_x = 0;
layout(constant_id = 1) const int gst_red_y = 0;
layout(push_constant) uniform Facts {
  float gst_white;
};

// The cell, and two samples on each side of it.
float near[6][6];

// Beyond an edge the mosaic is reflected, which keeps each colour in its rows and columns.
float fetch(ivec2 at)
{
  ivec2 last = textureSize(src, 0) - 1;
  return texelFetch(src, min(abs(last - abs(last - abs(at))), last), 0).x;
}

vec3 interpolate(int x, int y)
{
  float own = near[y][x];
  vec2 one_off = vec2(near[y][x - 1] + near[y][x + 1], near[y - 1][x] + near[y + 1][x]);
  vec2 two_off = vec2(near[y][x - 2] + near[y][x + 2], near[y - 2][x] + near[y + 2][x]);
  float corners = near[y - 1][x - 1] + near[y - 1][x + 1] + near[y + 1][x - 1] + near[y + 1][x + 1];
  bool red_row = y % 2 == gst_red_y, red_column = x % 2 == gst_red_x;

  if (red_row != red_column) {
    // A green pixel: the colour beside it, and the one above and below.
    vec2 others = (5.0 * own + 4.0 * one_off - corners - two_off + 0.5 * two_off.yx) / 8.0;
    return red_row ? vec3(others.x, own, others.y) : vec3(others.y, own, others.x);
  }
  float green = (4.0 * own + 2.0 * (one_off.x + one_off.y) - two_off.x - two_off.y) / 8.0;
  float opposite = (6.0 * own + 2.0 * corners - 1.5 * (two_off.x + two_off.y)) / 8.0;
  return red_row ? vec3(own, green, opposite) : vec3(opposite, green, own);
}

void main()
{
  ivec2 cell = 2 * ivec2(gl_GlobalInvocationID.xy);

  for (int y = 0; y < 6; y++) {
    for (int x = 0; x < 6; x++)
      near[y][x] = fetch(cell + ivec2(x, y) - 2);
  }
  for (int i = 0; i < 4; i++) {
    ivec2 at = cell + ivec2(i % 2, i / 2);
    vec3 colour = interpolate(2 + i % 2, 2 + i / 2) / gst_white;
    if (all(lessThan(at, imageSize(dst))))
      imageStore(dst, at, vec4(clamp(colour, 0.0, 1.0), 1.0));
  }
}

#version 460
//gst:about Shows any number of pictures side by side, row by row (vulkancomputemulti)
//gst:param columns = 0 -- Cells in a row; 0 for as many as make the grid nearly square
//gst:param gap = 0 -- Pixels between the cells
//gst:param fit = letterbox of letterbox|crop|stretch -- What becomes of a picture of another shape than its cell
//gst:param background = <0,0,0,1> -- Red, green, blue and alpha where there is no picture
//gst:planes rgb
//gst:any-inputs
//gst:overwrites

#include "colour.glsl"
#include "resize.glsl"

#define EACH_INPUT(DO) \
  DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) \
  DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) DO(15)
#define DECLARE(n) layout(binding = n) uniform sampler2D in##n;
#define DECLARE_ASPECT(n) float gst_in##n##_pixel_aspect;
#define SHOW(n) \
  if (n < gst_inputs && index == n) \
    colour = show(in##n, gst_in##n##_pixel_aspect, at - origin, cell);

const uint LETTERBOX = 0, CROP = 1, STRETCH = 2;

layout(local_size_x = 16, local_size_y = 16) in;
EACH_INPUT(DECLARE)
layout(binding = 16) uniform writeonly image2D dst;
layout(constant_id = 0) const int gst_inputs = 1;
layout(push_constant) uniform Params {
  vec4 background;
  uint columns, gap, fit;
  float gst_out_pixel_aspect;
  EACH_INPUT(DECLARE_ASPECT)
};

vec4 show(sampler2D image, float pixel_aspect, ivec2 at, ivec2 cell)
{
  vec2 shape = textureSize(image, 0) * vec2(pixel_aspect / gst_out_pixel_aspect, 1.0);
  vec2 scales = cell / shape;
  float scale = fit == CROP ? max(scales.x, scales.y) : min(scales.x, scales.y);
  ivec2 size = fit == STRETCH ? cell : max(ivec2(shape * scale + 0.5), 1);

  at -= (cell - size) >> 1;
  return any(greaterThanEqual(uvec2(at), uvec2(size))) ? vec4(0.0) : resized(image, at, size);
}

void main()
{
  ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(dst);
  if (any(greaterThanEqual(at, size)))
    return;

  int across = columns > 0 ? int(min(columns, 256)) : int(ceil(sqrt(gst_inputs - 0.5)));
  ivec2 grid = ivec2(across, (gst_inputs + across - 1) / across);
  // Each cell has a gap after it, and the last one's lies beyond the edge.
  int between = int(min(gap, 65536));
  ivec2 span = size + between, place = ((at + 1) * grid - 1) / span;
  ivec2 origin = place * span / grid, cell = (place + 1) * span / grid - origin - between;
  int index = all(lessThan(at - origin, cell)) ? place.y * across + place.x : -1;
  vec4 colour = vec4(0.0);

  EACH_INPUT(SHOW)
  imageStore(dst, at, over(colour, background));
}

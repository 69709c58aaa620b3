#version 460
//gst:about Scales to the size in output-dims or in the caps downstream
//gst:param method = lanczos of lanczos|bilinear -- Three-lobed Lanczos, or the GPU's own filter
//gst:planes each
//gst:bind alpha=alpha:src
//gst:stretches
//gst:pass main over method == 1 ? out_width : ceil(out_width / 120) * 128, out_height / fields / (method == 1 ? 8 : 4), fields
//gst:overwrites

const uint BILINEAR = 1;
const float LOBES = 3.0, PI = 3.14159265;

#include "resample.glsl"

layout(constant_id = 0) const uint method = 0;
layout(push_constant) uniform Params {
  float gst_site_x, gst_site_y;
  float gst_frame_width, gst_frame_height, gst_out_frame_width, gst_out_frame_height;
};

// Of the frames, since at an odd size the chroma planes overhang them.
vec2 ratio()
{
  return vec2(gst_frame_width, gst_frame_height) / vec2(gst_out_frame_width, gst_out_frame_height);
}

vec2 centre(ivec2 at)
{
  return position_in_source(at, ratio(), vec2(gst_site_x, gst_site_y));
}

float kernel(float x)
{
  // 3 sin(x) sin(x / 3) / x^2 with one sine, which close to 0 has too few digits to divide by.
  x = abs(x) * PI;
  float sine = sin(x / 3.0), square = sine * sine;
  float value = mix(square * (9.0 - 12.0 * square) / (x * x), 1.0 - x * x * (5.0 / 27.0), x < 0.1);
  return mix(value, 0.0, x >= LOBES * PI);
}

void main()
{
  if (method != BILINEAR) {
    resample(max(ratio(), 1.0));
    return;
  }

  // Eight rows in each invocation. With fewer, starting the workgroups takes longer than their
  // work.
  ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, 8);
  vec4 rows[8];
  [[unroll]] for (int i = 0; i < 8; i++)
    rows[i] = bilinear(src, alpha, centre(first + ivec2(0, i)));
  [[unroll]] for (int i = 0; i < 8; i++) {
    STORE(dst, first + ivec2(0, i), quantise(rows[i]));
  }
}

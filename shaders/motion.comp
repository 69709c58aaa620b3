#version 460
//gst:about Passes video on, with the results `difference` and `score` for its change from frame to frame
//gst:planes each
//gst:bind previous=previous-input, dst=output, last=state
//gst:pass compare over out_width, out_height / 4
//gst:pass total over 256
//gst:temp sums ceil(out_width / 32) * ceil(out_height / 32)
//gst:keeps-size

#include "plane.glsl"

const int GROUP = 256, ROWS = 4;

#ifdef PASS_compare
layout(local_size_x = 32, local_size_y = 8) in;
#else
layout(local_size_x = GROUP) in;
#endif
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) uniform sampler2D previous;
layout(binding = 2) uniform writeonly image2D dst;
layout(binding = 3) buffer Sums {
  float sums[];
};
layout(binding = 4) buffer Difference {
  float difference[1];
};
layout(binding = 5) buffer Score {
  float score[1];
};
layout(binding = 6) buffer Last {
  float last[1];
};
layout(constant_id = 0) const int gst_plane = 0;
layout(push_constant) uniform Params {
  float gst_count;
};

shared float parts[GROUP];

float sum_of_group(float value)
{
  uint own = gl_LocalInvocationIndex;

  parts[own] = value;
  for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
    barrier();
    if (own < reach)
      parts[own] += parts[own + reach];
  }
  barrier();
  return parts[0];
}

// Only the first plane counts: luma, or the colours of packed RGB.
void compare()
{
  float sum = 0.0;

  for (int i = 0; i < ROWS; i++) {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, ROWS) + ivec2(0, i);
    if (any(greaterThanEqual(at, imageSize(dst))))
      break;

    vec4 texel = texelFetch(src, at, 0), change = abs(texel - texelFetch(previous, at, 0));
    imageStore(dst, at, texel);
    sum += gst_channels > 2 ? dot(change.rgb, vec3(1.0 / 3.0)) : change.r;
  }
  if (gst_plane > 0)
    return;
  sum = sum_of_group(sum);
  if (gl_LocalInvocationIndex == 0)
    sums[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = sum;
}

// Steady motion makes frames differ too, but only a cut makes the difference leap.
void total()
{
  float sum = 0.0;

  if (gst_plane > 0)
    return;
  for (uint i = gl_LocalInvocationIndex; i < sums.length(); i += GROUP)
    sum += sums[i];
  sum = sum_of_group(sum) / (gst_count * (gst_white - gst_black));
  if (gl_LocalInvocationIndex == 0) {
    difference[0] = sum;
    score[0] = max(sum - last[0], 0.0);
    last[0] = sum;
  }
}

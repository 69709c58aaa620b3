#version 460
//gst:about Counts the code values of each component of video, or the values of an array
//gst:param bins = 256 -- Counts in a row
//gst:param low = 0 -- For an array, where the first bin starts
//gst:param high = 0 -- For an array, where the last bin ends; if equal to low, the bins span the type
//gst:require (low == 0) * (high == 0) -- low and high are for arrays. The bins of video span its code values
//gst:planes each
//gst:output 3, bins
//gst:pass main over width, height / 16

#include "plane.glsl"

const int RUN = 16;

layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) buffer Counts {
  uint counts[];
};
layout(constant_id = 0) const uint bins = 256;
layout(constant_id = 1) const uint gst_component = 0;

// A workgroup counts by itself first: far fewer invocations then contend for each counter.
shared uint own[3 * bins];

void main()
{
  // An alpha plane is not counted.
  if (gst_component == 3)
    return;

  const uint threads = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
  uint channels = min(gst_channels, 3), levels = gst_step > 1.0 / 256.0 ? 256 : 65536;

  for (uint i = gl_LocalInvocationIndex; i < channels * bins; i += threads)
    own[i] = 0;
  barrier();

  for (int i = 0; i < RUN; i++) {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, RUN) + ivec2(0, i);
    if (any(greaterThanEqual(at, textureSize(src, 0))))
      break;
    uvec4 codes = uvec4(round(clamp(texelFetch(src, at, 0), 0.0, 1.0) * (levels - 1)));
    for (uint c = 0; c < channels; c++)
      atomicAdd(own[c * bins + codes[c] * bins / levels], 1);
  }
  barrier();

  for (uint i = gl_LocalInvocationIndex; i < channels * bins; i += threads) {
    if (own[i] > 0 && gst_component * bins + i < counts.length())
      atomicAdd(counts[gst_component * bins + i], own[i]);
  }
}

#version 460
//gst:about Scales and offsets an array of any type; float64 stays float64, all else gives float32
//gst:param scale = 1 -- Factor
//gst:param offset = 0 -- Added afterwards
//gst:any-type src
//gst:any-type dst = type == 11 ? 11 : 10
//gst:pass main over out_count
//gst:overwrites

#include "elements.glsl"

layout(local_size_x = 256) in;
layout(binding = 1) writeonly buffer Result {
  uint dst[];
};
layout(push_constant) uniform Params {
  double scale, offset;
  uint gst_count, gst_out_count;
};

void main()
{
  uint i = gl_GlobalInvocationID.x;
  if (i >= gst_out_count)
    return;

  if (gst_type == FLOAT64) {
    uvec2 words = i < gst_count ? unpackDouble2x32(load_double(i) * scale + offset) : uvec2(0);
    dst[2 * i] = words.x;
    dst[2 * i + 1] = words.y;
  } else {
    dst[i] = i < gst_count ? floatBitsToUint(load_float(i) * float(scale) + float(offset)) : 0;
  }
}

#version 460
//gst:about HDR (PQ or HLG) to BT.709 SDR, by the curve of ITU-R BT.2390
//gst:param peak = 0 -- The brightest light in the video, in cd/m2; 0 follows the caps
//gst:param white = 203 -- The light that the SDR display's white stands for, in cd/m2
//gst:param transfer = auto of auto|pq|hlg -- For BT.2020 video whose caps do not say; auto follows the caps
//gst:caps colorimetry=bt709

#include "shade.glsl"
#include "light.glsl"

layout(push_constant) uniform Params {
  float peak, white, gst_peak;
};
layout(constant_id = 0) const uint transfer = 0;
layout(constant_id = 1) const uint gst_transfer = 1;
layout(constant_id = 2) const uint gst_primaries = 1;

vec4 shade(ivec2 at, vec4 colour)
{
  uint curve = transfer == 0 ? gst_transfer : transfer == 1 ? H273_PQ : H273_HLG;
  float brightest = peak > 0.0 ? peak : gst_peak;
  vec3 light = to_light(colour.rgb, curve, brightest, white);
  float gain = is_hdr(curve) ? roll_off_gain(light, colour.rgb, curve, brightest, white) : 1.0;

  light *= to_bt709(transfer == 0 ? gst_primaries : H273_BT2020);
  return vec4(to_signal(light * (gain / white), 1, 1.0), colour.a);
}

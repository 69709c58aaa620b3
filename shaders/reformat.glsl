// What the element runs to give a frame another format or colorimetry.

layout(constant_id = 0) const bool gst_relights = false;
layout(constant_id = 1) const uint gst_from_transfer = 1;
layout(constant_id = 2) const uint gst_from_primaries = 1;
layout(constant_id = 3) const uint gst_to_transfer = 1;
layout(constant_id = 4) const uint gst_to_primaries = 1;
layout(constant_id = 5) const float gst_peak = 1000.0;

#define GST_UNCLIPPED
#define GST_KEEPS_COLOURS (!gst_relights)
#include "shade.glsl"
#include "light.glsl"

vec4 shade(ivec2 at, vec4 colour)
{
  if (!gst_relights)
    return colour;

  vec3 light = to_light(colour.rgb, gst_from_transfer, gst_peak, REFERENCE_WHITE);
  if (is_hdr(gst_from_transfer) && !is_hdr(gst_to_transfer))
    light *= roll_off_gain(light, colour.rgb, gst_from_transfer, gst_peak, REFERENCE_WHITE);
  light = light * to_bt709(gst_from_primaries) * inverse(to_bt709(gst_to_primaries));
  return vec4(to_signal(light, gst_to_transfer, REFERENCE_WHITE), colour.a);
}

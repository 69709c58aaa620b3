#include "outputrate.h"

/* For an input that gives none, as in `compositor`. */
#define USUAL_RATE 25

GstCaps *
gst_gpu_output_rate_choose (GstGpuOutputRate *rate, GstPad *srcpad, GstCaps *first)
{
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, NULL);
  g_autoptr (GstStructure) asked = NULL;
  g_auto (GValue) own = G_VALUE_INIT;
  gint n, d;

  *rate = (GstGpuOutputRate) { 0, 1 };
  if (!gst_structure_get_fraction (gst_caps_get_structure (first, 0), "framerate", &n, &d))
    return gst_caps_ref (first);
  gst_value_set_fraction (g_value_init (&own, GST_TYPE_FRACTION), n, d);

  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    const GstStructure *offer = gst_caps_get_structure (peer, i);
    const GValue *offered = gst_structure_get_value (offer, "framerate");

    if (!offered || gst_value_intersect (NULL, offered, &own))
      return gst_caps_ref (first);
    if (!asked && gst_structure_has_name (offer, "video/x-raw"))
      asked = gst_structure_copy (offer);
  }
  if (asked)
    gst_structure_fixate_field_nearest_fraction (asked, "framerate", n ? n : USUAL_RATE, n ? d : 1);
  if (!asked || !gst_structure_get_fraction (asked, "framerate", &rate->n, &rate->d))
    return gst_caps_ref (first);

  GstCaps *caps = gst_caps_copy (first);
  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, rate->n, rate->d, NULL);
  return caps;
}

GstGpuSpan
gst_gpu_output_rate_next (const GstGpuOutputRate *rate, GstClockTime time)
{
  const guint64 unit = rate->d * GST_SECOND;
  const guint64 index = gst_util_uint64_scale_ceil (time, rate->n, unit);

  return (GstGpuSpan) {
    gst_util_uint64_scale (index, unit, rate->n),
    gst_util_uint64_scale (index + 1, unit, rate->n),
  };
}

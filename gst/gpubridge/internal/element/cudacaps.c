#include "cudacaps.h"

#include "stockpeers.h"

static gboolean
names (const GstCaps *caps, GstGpuLocation location)
{
  g_autoptr (GstCaps) video = gst_gpu_methods_select (caps, "video/x-raw", location);
  g_autoptr (GstCaps) arrays = gst_gpu_methods_select (caps, GST_GPU_ARRAY_CAPS, location);

  return !gst_caps_is_empty (video) || !gst_caps_is_empty (arrays);
}

static gboolean ends_in_any_sink (GstPad *source, const GstCaps *wanted);

static gboolean
branch_ends_in_any_sink (GstPad *source, gpointer unused)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (source);
  g_autoptr (GstCaps) streams = gst_caps_from_string ("video/x-raw; " GST_GPU_ARRAY_CAPS);
  g_autoptr (GstCaps) in_cuda = gst_gpu_methods_caps_at (streams, GST_GPU_LOCATION_CUDA);

  if (!gst_caps_can_intersect (template, in_cuda) || !gst_pad_is_linked (source))
    return FALSE;

  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (source, NULL);
  return !names (wanted, GST_GPU_LOCATION_CUDA) || ends_in_any_sink (source, wanted);
}

/* Whether CUDA memory, which the peer's @wanted caps name, would pass through elements such as a
 * tee or cudadownload to one that does not name it. */
static gboolean
ends_in_any_sink (GstPad *source, const GstCaps *wanted)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (source);

  return peer && !gst_gpu_stock_peers_is_ours (peer) && names (wanted, GST_GPU_LOCATION_CPU) &&
      !names (wanted, GST_GPU_LOCATION_VULKAN) &&
      gst_pad_forward (peer, branch_ends_in_any_sink, NULL);
}

static gboolean
is_not_cuda (GstCapsFeatures *features, GstStructure *structure, gpointer unused)
{
  return !features || gst_caps_features_is_any (features) ||
      !gst_caps_features_contains (
          features, gst_gpu_methods_get (GST_GPU_LOCATION_CUDA)->video_feature);
}

static GstPadProbeReturn
on_answer (GstPad *pad, GstPadProbeInfo *info, gpointer finder)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);
  GstQuery *query = info->data;
  GstCaps *answer = NULL;

  if (element && GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps_result (query, &answer);
  if (!answer || !names (answer, GST_GPU_LOCATION_CUDA))
    return GST_PAD_PROBE_OK;

  const gboolean is_downstreams =
      GST_PAD_IS_SRC (pad) && (info->type & GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM);
  if (gst_gpu_device_finder_may_share (finder, pad, is_downstreams) &&
      !(is_downstreams && ends_in_any_sink (pad, answer)))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstCaps) rest = gst_caps_copy (answer);
  gst_caps_filter_and_map_in_place (rest, is_not_cuda, NULL);
  if (!gst_caps_is_empty (rest))
    gst_query_set_caps_result (query, rest);
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_cuda_caps_watch (GstPad *pad, GstGpuDeviceFinder *finder)
{
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_QUERY_BOTH | GST_PAD_PROBE_TYPE_PULL, on_answer, finder, NULL);
}

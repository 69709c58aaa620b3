#include "stockpeers.h"

#include <gst/gpubridge/internal/memory/stockformats.h>

/* Fields of a context query. A survey is for stock elements alone, and ends at our pads. */
#define SURVEY_FIELD "gpubridge-survey"
#define OURS_FIELD "gpubridge-asks"

#define WATCHED g_quark_from_static_string ("GstGpuStockPeers")

static void
mark (GstQuery *query, const gchar *field)
{
  gst_structure_set (gst_query_writable_structure (query), field, G_TYPE_BOOLEAN, TRUE, NULL);
}

static gboolean
is_marked (GstQuery *query, const gchar *field)
{
  return gst_structure_has_field (gst_query_get_structure (query), field);
}

/* The context that a stock element beyond @pad holds, or NULL. */
static GstContext *
survey (GstPad *pad, const gchar *type)
{
  g_autoptr (GstQuery) query = gst_query_new_context (type);
  GstContext *context = NULL;

  mark (query, SURVEY_FIELD);
  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  return context ? gst_context_ref (context) : NULL;
}

GstVulkanDevice *
gst_gpu_stock_peers_get_device (GstPad *pad)
{
  g_autoptr (GstContext) context = survey (pad, GST_VULKAN_DEVICE_CONTEXT_TYPE_STR);
  GstVulkanDevice *device = NULL;

  if (context)
    gst_context_get_vulkan_device (context, &device);
  return device;
}

gboolean
gst_gpu_stock_peers_is_ours (GstPad *pad)
{
  return g_object_get_qdata (G_OBJECT (pad), WATCHED) != NULL;
}

static gboolean
may_carry_images (GstPad *pad)
{
  static GstStaticCaps images =
      GST_STATIC_CAPS ("video/x-raw(" GST_CAPS_FEATURE_MEMORY_VULKAN_IMAGE ")");
  g_autoptr (GstCaps) wanted = gst_static_caps_get (&images);
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);

  return gst_caps_can_intersect (template, wanted);
}

/* Sets @result to the source pad through which the frames at @pad also reach an element that has a
 * display, which is how a vulkansink shows. TRUE if there is one. */
static gboolean
find_way_to_sink (GstPad *pad, gpointer result)
{
  g_autoptr (GstPad) source = GST_PAD_IS_SRC (pad) ? gst_object_ref (pad)
      : may_carry_images (pad)                     ? gst_pad_get_peer (pad)
                                                   : NULL;
  g_autoptr (GstContext) display =
      source ? survey (source, GST_VULKAN_DISPLAY_CONTEXT_TYPE_STR) : NULL;

  if (display) {
    *(GstPad **) result = g_steal_pointer (&source);
    return TRUE;
  }
  return source && !gst_gpu_stock_peers_is_ours (source) &&
      gst_pad_forward (source, find_way_to_sink, result);
}

/* Drops frames until they come on the device of the element after @pad, and asks for that. */
static GstPadProbeReturn
drop_stale_frame (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstMemory *memory =
      gst_buffer_n_memory (info->data) > 0 ? gst_buffer_peek_memory (info->data, 0) : NULL;
  g_autoptr (GstVulkanDevice) device = gst_gpu_stock_peers_get_device (pad);

  if (!device || !gst_is_vulkan_image_memory (memory) ||
      ((GstVulkanImageMemory *) memory)->device == device)
    return GST_PAD_PROBE_REMOVE;
  gst_pad_send_event (pad, gst_event_new_reconfigure ());
  return GST_PAD_PROBE_DROP;
}

/* A sink that starts in mid-stream must not get the frames that are already on their way. */
static gboolean
shield_newcomers (GstPad *source, gpointer unused)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (source);

  if (!peer || gst_gpu_stock_peers_is_ours (peer) || !may_carry_images (peer))
    return FALSE;

  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (peer);
  if (gst_caps_is_any (template) || gst_caps_features_is_any (gst_caps_get_features (template, 0)))
    return gst_pad_forward (peer, shield_newcomers, NULL);
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, drop_stale_frame, NULL, NULL);
  return FALSE;
}

static GstPadProbeReturn
on_query (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  const gboolean arrives =
      GST_PAD_IS_SRC (pad) == !!(info->type & GST_PAD_PROBE_TYPE_QUERY_UPSTREAM);
  GstQuery *query = info->data;
  g_autoptr (GstPad) way = NULL;
  const gchar *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT || !gst_query_parse_context_type (query, &type))
    return GST_PAD_PROBE_OK;
  if (is_marked (query, SURVEY_FIELD))
    return arrives ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  if (!g_str_equal (type, GST_VULKAN_DEVICE_CONTEXT_TYPE_STR) &&
      !g_str_equal (type, GST_VULKAN_QUEUE_CONTEXT_TYPE_STR))
    return GST_PAD_PROBE_OK;

  if (!arrives)
    mark (query, OURS_FIELD);
  if ((arrives && is_marked (query, OURS_FIELD)) || !find_way_to_sink (pad, &way))
    return GST_PAD_PROBE_OK;

  g_autoptr (GstContext) theirs = survey (arrives ? way : pad, type);
  if (!arrives)
    return theirs ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
  if (theirs) {
    gst_query_set_context (query, theirs);
    return GST_PAD_PROBE_HANDLED;
  }
  if (way == pad && g_str_equal (type, GST_VULKAN_DEVICE_CONTEXT_TYPE_STR) &&
      gst_pad_has_current_caps (pad))
    shield_newcomers (pad, NULL);
  return GST_PAD_PROBE_DROP;
}

/* If no other format is left, the first frame gets an error that says why. */
static GstPadProbeReturn
on_answer (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = info->data;
  GstCaps *answer = NULL;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps_result (query, &answer);

  g_autoptr (GstVulkanDevice) device = answer ? gst_gpu_stock_peers_get_device (pad) : NULL;
  g_autoptr (GstCaps) rest = device ? gst_gpu_stock_formats_limit (answer) : NULL;
  if (rest && !gst_caps_is_empty (rest))
    gst_query_set_caps_result (query, rest);
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_stock_peers_watch (GstPad *pad)
{
  g_object_set_qdata (G_OBJECT (pad), WATCHED, pad);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_QUERY_BOTH | GST_PAD_PROBE_TYPE_PUSH, on_query, NULL, NULL);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL, on_answer, NULL, NULL);
}

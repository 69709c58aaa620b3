/**
 * SECTION:element-gpuresult
 * @title: gpuresult
 *
 * Makes one of the results that ride with a shader's output the stream.
 *
 * |[
 * gst-launch-1.0 videotestsrc ! vulkancompute location=score.wgsl ! gpuresult result=score ! \
 *     arrayenc format=text ! fdsink
 * ]|
 */
#include "elements.h"

#include "gst/gpubridge/internal/element/download.h"
#include "gst/gpubridge/internal/element/metadata.h"
#include "gst/gpubridge/internal/element/result.h"
#include "gst/gpubridge/internal/memory/relink.h"

#define VULKAN_CAPS \
  "video/x-raw(" GST_CAPS_FEATURE_MEMORY_VULKAN_IMAGE "); " GST_GPU_ARRAY_CAPS \
  "(" GST_CAPS_FEATURE_MEMORY_VULKAN_BUFFER ")"

struct _GstGpuResultPicker {
  GstElement parent;
  GstPad *sink;
  GstPad *src;
  /* Interned. */
  const gchar *_Atomic name;
  GstGpuStats stats;

  /* For the streaming thread. */
  GstGpuStreamInfo input;
  GstGpuDownload *download;
  /* What the download was made for, in system memory. */
  GstCaps *caps;
};

G_DEFINE_TYPE (GstGpuResultPicker, gst_gpu_result_picker, GST_TYPE_ELEMENT)

enum {
  PROP_RESULT = 1,
  PROP_STATS,
};

/* It never reads the stream, which may as well stay on the GPU. */
static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (VULKAN_CAPS "; video/x-raw(ANY); " GST_GPU_ARRAY_CAPS "(ANY)"));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC,
    GST_PAD_ALWAYS, GST_STATIC_CAPS (VULKAN_CAPS "; video/x-raw; " GST_GPU_ARRAY_CAPS));

static const GstGpuResult *
find_result (const GstGpuResultPicker *self, GstBuffer *buffer, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  const GstGpuResult *result, *only = NULL;
  const gchar *name = self->name;
  gpointer state = NULL;

  while ((result = gst_gpu_result_iterate (buffer, &state))) {
    if (result->name == name)
      return result;
    only = names->len == 0 ? result : NULL;
    g_string_append_printf (names, "%s%s", names->len ? ", " : "", result->name);
  }
  if (only && !name)
    return only;
  if (names->len == 0)
    return gst_gpu_fail_null (error, INVALID,
        "The buffer has no result. Put gpuresult after a shader that writes more than its output");
  return gst_gpu_fail_null (
      error, INVALID, "Set `result` to one of the buffer's results: %s", names->str);
}

/* Sticky events wait on the sink pad until the first result has given the caps. */
static gboolean
pass_sticky_event (GstPad *pad, GstEvent **event, gpointer src)
{
  if (GST_EVENT_TYPE (*event) > GST_EVENT_CAPS && GST_EVENT_TYPE (*event) != GST_EVENT_EOS)
    gst_pad_push_event (src, gst_event_ref (*event));
  return TRUE;
}

static gboolean
negotiate (GstGpuResultPicker *self, const GstGpuResult *result, GstCaps *plain, GError **error)
{
  const gchar *kind = result->info.is_video ? "video/x-raw" : GST_GPU_ARRAY_CAPS;
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (self->src, NULL);
  g_autoptr (GstCaps) in_vulkan = gst_gpu_methods_select (peer, kind, GST_GPU_LOCATION_VULKAN);
  g_autoptr (GstCaps) caps = gst_gpu_methods_caps_at (plain,
      gst_caps_can_intersect (in_vulkan, plain) ? GST_GPU_LOCATION_VULKAN : GST_GPU_LOCATION_CPU);
  const gboolean is_first = !gst_pad_has_current_caps (self->src);

  g_clear_pointer (&self->download, gst_gpu_download_free);
  if (!gst_caps_can_intersect (caps, peer)) {
    g_autofree gchar *given = gst_gpu_stream_info_describe (&result->info);
    return gst_gpu_invalid (error,
        "The result '%s' is %s, which the next element does not take. Put %s between them",
        result->name, given, result->info.is_video ? "videoconvert" : "arrayenc");
  }
  gst_pad_push_event (self->src, gst_event_new_caps (caps));
  if (is_first)
    gst_pad_sticky_events_foreach (self->sink, pass_sticky_event, self->src);

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (self->src, query);
  gst_caps_replace (&self->caps, plain);
  self->download = gst_gpu_download_new (
      self->src, caps, result->data.allocation->device, NULL, &self->stats, error);
  return self->download && gst_gpu_download_decide_allocation (self->download, query, error);
}

static GstBuffer *
convert (GstGpuResultPicker *self, GstBuffer *input, GError **error)
{
  const GstGpuResult *result = find_result (self, input, error);
  GstBuffer *output = NULL;

  if (!result)
    return NULL;

  g_autoptr (GstCaps) caps = result->info.is_video
      ? gst_video_info_to_caps (&result->info.video)
      : gst_gpu_array_info_to_caps (&result->info.array);
  if ((gst_pad_check_reconfigure (self->src) || !self->download ||
          !gst_caps_is_equal (caps, self->caps)) &&
      !negotiate (self, result, caps, error))
    return NULL;

  GstBuffer *metadata =
      gst_gpu_metadata_copy (input, &self->input, &result->info, GST_GPU_ORIENTATION_IDENTITY);
  gst_gpu_part_set (metadata, &result->part);
  /* The input still has the result, so nobody may write to it. */
  gst_buffer_add_parent_buffer_meta (metadata, input);
  self->stats.buffers++;
  if (gst_gpu_download_send (self->download, &result->data, metadata, error))
    gst_gpu_download_pop (self->download, 1, &output, error);
  return output;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuResultPicker *self = GST_GPU_RESULT_PICKER (parent);
  g_autoptr (GError) error = NULL;
  GstBuffer *output = convert (self, buffer, &error);

  gst_buffer_unref (buffer);
  if (output)
    return gst_pad_push (self->src, output);
  if (GST_PAD_IS_FLUSHING (self->src))
    return GST_FLOW_FLUSHING;
  gst_gpu_error_post_stream (GST_ELEMENT (self), error);
  return GST_FLOW_ERROR;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstGpuResultPicker *self = GST_GPU_RESULT_PICKER (parent);
  const GstEventType type = GST_EVENT_TYPE (event);
  GstCaps *caps;

  if (type == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!gst_gpu_stream_info_from_caps (&self->input, caps, NULL))
      self->input = (GstGpuStreamInfo) { 0 };
  } else if (!GST_EVENT_IS_STICKY (event) || type == GST_EVENT_STREAM_START ||
      type == GST_EVENT_EOS || gst_pad_has_current_caps (self->src)) {
    return gst_pad_event_default (pad, parent, event);
  }
  gst_event_unref (event);
  return TRUE;
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, gst_gpu_relink_api_get_type (), NULL);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstGpuResultPicker *self = GST_GPU_RESULT_PICKER (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_gpu_stats_reset (&self->stats);

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_gpu_result_picker_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    g_clear_pointer (&self->download, gst_gpu_download_free);
    gst_clear_caps (&self->caps);
  }
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_GPU_RESULT_PICKER (object)->name = g_intern_string (g_value_get_string (value));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGpuResultPicker *self = GST_GPU_RESULT_PICKER (object);

  if (id == PROP_STATS)
    g_value_take_boxed (value, gst_gpu_stats_to_structure (&self->stats));
  else
    g_value_set_interned_string (value, self->name);
}

static void
gst_gpu_result_picker_class_init (GstGpuResultPickerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  element_class->change_state = change_state;
  g_object_class_install_property (object_class, PROP_RESULT,
      g_param_spec_string ("result", "Result", "The name of the result, if there are several", NULL,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));
  g_object_class_install_property (object_class, PROP_STATS, gst_gpu_stats_param_spec ());
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Shader result",
      "Filter/Converter/Hardware", "Makes one of a shader's results the stream",
      "The gst-gpubridge authors");
}

static void
gst_gpu_result_picker_init (GstGpuResultPicker *self)
{
  self->sink = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sink, chain);
  gst_pad_set_event_function (self->sink, sink_event);
  gst_pad_set_query_function (self->sink, sink_query);
  gst_element_add_pad (GST_ELEMENT (self), self->sink);

  self->src = gst_pad_new_from_static_template (&src_template, "src");
  gst_gpu_relink_watch (self->src);
  gst_element_add_pad (GST_ELEMENT (self), self->src);
}

#include "base.h"

#include "cudacaps.h"
#include "metadata.h"
#include "stockpeers.h"
#include "upload.h"

#include <gst/gpubridge/internal/format/part.h>
#include <gst/gpubridge/internal/memory/relink.h>

enum {
  PROP_STATS = 1000,
  PROP_MAX_IN_FLIGHT,
  PROP_MAX_DELAY,
  PROP_CUDA_DEVICE_ID,
  PROP_DEVICE,
};

/* An element has its base under this key, and its type has its processor. */
#define KEY g_quark_from_static_string ("GstGpuBase")

GstGpuBase *
gst_gpu_base_get (gpointer element)
{
  return g_object_get_qdata (element, KEY);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGpuBase *base = gst_gpu_base_get (object);

  if (id == PROP_MAX_IN_FLIGHT)
    base->max_in_flight = g_value_get_uint (value);
  else if (id == PROP_MAX_DELAY)
    base->max_delay = g_value_get_uint64 (value);
  else if (id == PROP_CUDA_DEVICE_ID)
    gst_gpu_device_finder_set_cuda_device_id (base->finder, g_value_get_int (value));
  else if (id == PROP_DEVICE)
    gst_gpu_device_finder_set_selector (base->finder, g_value_get_string (value));
  else
    base->processor->set_property (base->self, id, value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGpuBase *base = gst_gpu_base_get (object);

  if (id == PROP_STATS)
    g_value_take_boxed (value, gst_gpu_stats_to_structure (&base->stats));
  else if (id == PROP_MAX_IN_FLIGHT)
    g_value_set_uint (value, base->max_in_flight);
  else if (id == PROP_MAX_DELAY)
    g_value_set_uint64 (value, base->max_delay);
  else if (id == PROP_CUDA_DEVICE_ID)
    g_value_set_int (value, gst_gpu_device_finder_get_cuda_device_id (base->finder));
  else if (id == PROP_DEVICE)
    g_value_take_string (value, gst_gpu_device_finder_get_selector (base->finder));
  else
    base->processor->get_property (base->self, id, value);
}

static void
close_devices (GstGpuBase *base)
{
  g_clear_pointer (&base->device, gst_gpu_device_unref);
  g_clear_pointer (&base->cuda, gst_object_unref);
  gst_gpu_device_finder_close (base->finder);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstGpuBase *base = gst_gpu_base_get (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !base->device &&
      !(base->device = gst_gpu_device_finder_open (base->finder, &base->cuda, &error))) {
    gst_gpu_error_post (element, error);
    return GST_STATE_CHANGE_FAILURE;
  }

  const GstStateChangeReturn result = base->parent_class->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    close_devices (base);
  return result;
}

static void
set_context (GstElement *element, GstContext *context)
{
  const GstGpuBase *base = gst_gpu_base_get (element);

  gst_gpu_device_finder_set_context (base->finder, context);
  base->parent_class->set_context (element, context);
}

void
gst_gpu_base_setup_class (GstElementClass *klass, const GstGpuProcessor *processor)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  g_type_set_qdata (G_TYPE_FROM_CLASS (klass), KEY, (gpointer) processor);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  klass->change_state = change_state;
  klass->set_context = set_context;

  g_object_class_install_property (object_class, PROP_STATS, gst_gpu_stats_param_spec ());
  if (processor->properties & GST_GPU_PROPERTY_MAX_IN_FLIGHT)
    g_object_class_install_property (object_class, PROP_MAX_IN_FLIGHT,
        g_param_spec_uint ("max-in-flight", "Maximum in flight",
            "How many buffers may be under way before the oldest is handed on to CUDA or the CPU "
            "(0: 1 for live sources, otherwise as many as pay off)",
            0, 1024, 0, flags | GST_PARAM_MUTABLE_PLAYING));
  if (processor->properties & GST_GPU_PROPERTY_MAX_DELAY)
    g_object_class_install_property (object_class, PROP_MAX_DELAY,
        g_param_spec_uint64 ("max-delay", "Maximum delay",
            "How long, in nanoseconds, a live stream's buffers may be held back so that the "
            "streams of a process share the GPU's switches between CUDA and Vulkan",
            0, GST_SECOND, 0, flags | GST_PARAM_MUTABLE_READY));
  if (processor->properties & GST_GPU_PROPERTY_CUDA_DEVICE_ID)
    g_object_class_install_property (
        object_class, PROP_CUDA_DEVICE_ID, gst_gpu_device_finder_cuda_device_id_param_spec ());
  if (processor->properties & GST_GPU_PROPERTY_DEVICE)
    g_object_class_install_property (
        object_class, PROP_DEVICE, gst_gpu_device_finder_selector_param_spec ());
}

void
gst_gpu_base_add_pad (GstElementClass *klass, const gchar *name, GstPadDirection direction,
    GstPadPresence presence, GType pad_type)
{
  const GstGpuProcessor *processor = g_type_get_qdata (G_TYPE_FROM_CLASS (klass), KEY);
  const guint locations =
      direction == GST_PAD_SINK ? processor->sink_locations : processor->src_locations;
  g_autoptr (GstCaps) plain =
      processor->video_caps ? processor->video_caps () : gst_gpu_pixel_format_caps (0);

  if (processor->takes_arrays)
    gst_caps_append (plain, gst_caps_new_empty_simple (GST_GPU_ARRAY_CAPS));

  /* What is only handed on must suit the memory on both sides. */
  if (!processor->process)
    gst_caps_take (&plain,
        gst_gpu_methods_caps_at_any (plain,
            direction == GST_PAD_SINK ? processor->src_locations : processor->sink_locations));

  g_autoptr (GstCaps) caps = gst_gpu_methods_caps_at_any (plain, locations);
  if (processor->takes_mosaics && direction == GST_PAD_SINK)
    gst_caps_append (caps, gst_gpu_mosaic_caps ());
  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new_with_gtype (name, direction, presence, caps, pad_type));
}

static void
on_pad_added (GstElement *element, GstPad *pad, gpointer finder)
{
  gst_gpu_cuda_caps_watch (pad, finder);
}

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer finder)
{
  gst_gpu_cuda_caps_watch (pad, finder);
  return TRUE;
}

void
gst_gpu_base_init (GstGpuBase *base, GstElement *element, GstPad *srcpad, gpointer parent_class)
{
  const GstGpuProcessor *processor = g_type_get_qdata (G_OBJECT_TYPE (element), KEY);

  base->element = element;
  base->srcpad = srcpad;
  base->parent_class = parent_class;
  base->processor = processor;
  base->finder =
      gst_gpu_device_finder_new (element, processor->properties & GST_GPU_PROPERTY_CUDA_DEVICE_ID);
  base->self = processor->create ? processor->create (base) : element;
  g_object_set_qdata (G_OBJECT (element), KEY, base);
  gst_gpu_relink_watch (srcpad);
  if (!(processor->properties & GST_GPU_PROPERTY_CUDA_DEVICE_ID)) {
    gst_element_foreach_pad (element, watch_pad, base->finder);
    g_signal_connect (element, "pad-added", G_CALLBACK (on_pad_added), base->finder);
  }
}

void
gst_gpu_base_clear (GstGpuBase *base)
{
  if (base->processor->destroy)
    base->processor->destroy (base->self);
  close_devices (base);
  gst_gpu_device_finder_free (base->finder);
}

gboolean
gst_gpu_base_start (GstGpuBase *base)
{
  g_autoptr (GError) error = NULL;

  gst_gpu_stats_reset (&base->stats);
  gst_gpu_error_forget_stream (base->element);
  if (!base->processor->start || base->processor->start (base->self, &error))
    return TRUE;
  gst_gpu_error_post (base->element, error);
  return FALSE;
}

void
gst_gpu_base_stop (GstGpuBase *base)
{
  g_clear_pointer (&base->download, gst_gpu_download_free);
  gst_gpu_tags_clear (&base->tags);
  gst_gpu_neighbours_close (&base->neighbours);
  base->discont = FALSE;
  if (base->processor->stop)
    base->processor->stop (base->self);
}

void
gst_gpu_base_flush (GstGpuBase *base)
{
  if (base->download)
    gst_gpu_download_discard (base->download);
  gst_gpu_neighbours_clear (&base->neighbours);
  if (base->processor->flush)
    base->processor->flush (base->self);
  gst_gpu_error_forget_stream (base->element);
}

gboolean
gst_gpu_base_query (GstGpuBase *base, GstPad *pad, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM && base->processor->process && base->device)
    gst_gpu_part_lower_limit (query, base->device->properties.limits.maxStorageBufferRange);
  return gst_gpu_device_finder_handle_query (base->finder, query) ||
      (base->processor->query && base->processor->query (base->self, pad, query));
}

gboolean
gst_gpu_base_follow_event (GstGpuBase *base, GstEvent *event)
{
  if (!base->processor->get_orientation || !gst_gpu_tags_read (&base->tags, event))
    return FALSE;
  base->tags.applied = base->processor->get_orientation (base->self, base->tags.input);
  return TRUE;
}

/* Sets @cuda, which the caller drops even after a failure, if CUDA will see what passes @pad. */
static gboolean
prepare_cuda (
    GstGpuBase *base, GstPad *pad, const GstCaps *caps, GstCudaContext **cuda, GError **error)
{
  if (base->cuda)
    *cuda = gst_object_ref (base->cuda);
  else if (gst_gpu_methods_locate_caps (caps) == GST_GPU_LOCATION_CUDA)
    *cuda = gst_gpu_device_finder_open_cuda (base->finder, pad, error);
  else
    return TRUE;
  return *cuda &&
      (!gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw") ||
          gst_gpu_methods_get_cuda ()->run_trial (base->device, *cuda, error));
}

GstGpuEndpoint *
gst_gpu_base_new_upload (
    GstGpuBase *base, GstPad *pad, const GstCaps *caps, GstGpuBorrowing borrowing, GError **error)
{
  g_autoptr (GstCaps) on_host = NULL;
  GstCudaContext *cuda = NULL;

  /* A decoder in a bin chooses before it can ask us. The CPU can map another GPU's memory. */
  if (!base->cuda && gst_gpu_methods_locate_caps (caps) == GST_GPU_LOCATION_CUDA &&
      !gst_gpu_device_finder_may_share (base->finder, pad, TRUE))
    caps = on_host = gst_gpu_methods_caps_at (caps, GST_GPU_LOCATION_CPU);

  GstGpuEndpoint *upload = prepare_cuda (base, pad, caps, &cuda, error)
      ? gst_gpu_upload_new (pad, caps, base->device, cuda, &base->stats, error)
      : NULL;

  g_clear_pointer (&cuda, gst_object_unref);
  if (upload && base->processor->borrows_frames) {
    gst_gpu_endpoint_end_at_shaders (upload, borrowing);
    upload->peer_device = gst_gpu_stock_peers_get_device (pad);
  }
  return upload;
}

gboolean
gst_gpu_base_configure (
    GstGpuBase *base, GstCaps *const *inputs, guint n_inputs, GstCaps *output, GError **error)
{
  GstCudaContext *cuda = NULL;

  g_clear_pointer (&base->download, gst_gpu_download_free);
  if (prepare_cuda (base, base->srcpad, output, &cuda, error) &&
      (!base->processor->configure ||
          base->processor->configure (base->self, inputs, n_inputs, output, error)))
    base->download =
        gst_gpu_download_new (base->srcpad, output, base->device, cuda, &base->stats, error);
  g_clear_pointer (&cuda, gst_object_unref);
  return base->download != NULL;
}

GstGpuPace
gst_gpu_base_get_pace (const GstGpuBase *base)
{
  return base->processor->get_pace ? base->processor->get_pace (base->self)
                                   : (GstGpuPace) { .n_subframes = 1 };
}

GstGpuProcessResult
gst_gpu_base_process (GstGpuBase *base, const GstSegment *segment, GstBuffer *buffer,
    const GstGpuStreamInfo *info, const GstGpuDataList *inputs, gboolean is_shared, GError **error)
{
  g_auto (GstGpuDataList) outputs = { 0 };
  const GstGpuProcessResult result = base->processor->process
      ? base->processor->process (base->self, segment, buffer, inputs, &outputs, error)
      : GST_GPU_PROCESS_DONE;

  if (result != GST_GPU_PROCESS_DONE)
    return result == GST_GPU_PROCESS_KEPT ? GST_GPU_PROCESS_DONE : result;

  const GstGpuData *output = outputs.len > 0 ? outputs.items : inputs->items;
  GstBuffer *metadata =
      gst_gpu_metadata_copy (buffer, info, &base->download->endpoint->info, base->tags.applied);

  if (base->processor->describe && !base->processor->describe (base->self, metadata, error)) {
    gst_buffer_unref (metadata);
    return GST_GPU_PROCESS_FAILED;
  }
  /* The flag promises neutral contents, which a result need not have. */
  if (outputs.len > 0)
    GST_BUFFER_FLAG_UNSET (metadata, GST_BUFFER_FLAG_GAP);
  if (base->discont)
    GST_BUFFER_FLAG_SET (metadata, GST_BUFFER_FLAG_DISCONT);
  base->discont = FALSE;

  /* GStreamer cannot see that two GstMemory are one allocation. While another branch has the input,
   * neither may be written in place. */
  if (is_shared && output->allocation == inputs->items[0].allocation)
    gst_buffer_add_parent_buffer_meta (metadata, buffer);
  base->stats.buffers++;
  return gst_gpu_download_send (base->download, output, metadata, error) ? GST_GPU_PROCESS_DONE
                                                                         : GST_GPU_PROCESS_FAILED;
}

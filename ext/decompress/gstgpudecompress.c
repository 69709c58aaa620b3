/**
 * SECTION:element-gpudecompress
 *
 * Decompresses gzip, Zstandard and LZ4 into GPU or system memory: on the CPU, in shaders or with
 * nvCOMP.
 *
 * |[
 * gst-launch-1.0 filesrc location=x.f32.gz ! gpudecompress ! arrayparse type=float32 ! \
 *     cudatovulkan ! vulkancompute location=k.wgsl ! arrayenc format=npy ! filesink location=y.npy
 * ]|
 */
#include "config.h"

#include "decoder.h"
#include "flow.h"
#include "nvcomp/nvcomp.h"
#include "heuristic.h"
#include "reader.h"
#include "vulkan/vulkanbackend.h"
#include "writer.h"

#include "gst/gpubridge/internal/element/filepad.h"

#define MAX_THREADS 256

typedef enum {
  BACKEND_AUTO,
  BACKEND_NVCOMP,
  BACKEND_CPU,
  BACKEND_VULKAN,
} BackendChoice;

/* What each choice is sure to use besides the CPU. */
static const Backend *const backends[] = {
  [BACKEND_AUTO] = NULL,
  [BACKEND_NVCOMP] = &nvcomp_backend,
  [BACKEND_CPU] = NULL,
  [BACKEND_VULKAN] = &vulkan_backend,
};

enum {
  PROP_BACKEND = 1,
  PROP_THREADS,
  PROP_ENTRY,
  PROP_CUDA_DEVICE_ID,
  PROP_STATS,
};

G_DECLARE_FINAL_TYPE (GstGpuDecompress, gst_gpu_decompress, GST, GPU_DECOMPRESS, GstElement)

struct _GstGpuDecompress {
  GstElement parent;
  GstPad *sink;
  GstPad *src;
  Reader *reader;
  GstGpuDeviceFinder *contexts;
  GAsyncQueue *events;

  /* Read when a stream starts. */
  atomic_int backend;
  atomic_uint threads;
  /* Under the object lock. */
  gchar *entry;

  /* Whether the task has been started for this stream. */
  atomic_bool started;
  /* That of the last stream, or NULL. */
  const Backend *_Atomic used;
  GstGpuStats stats;
  Progress progress;
};

G_DEFINE_FINAL_TYPE (GstGpuDecompress, gst_gpu_decompress, GST_TYPE_ELEMENT)

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (WRITER_CAPS));

/* The streaming thread */

static void
end_stream (GstGpuDecompress *self, const GError *error)
{
  GstFlowReturn flow = error ? GST_FLOW_ERROR : GST_FLOW_EOS;
  if (error && error->domain == FLOW_ERROR) {
    flow = error->code;
    if (flow == GST_FLOW_NOT_LINKED || flow < GST_FLOW_EOS)
      GST_ELEMENT_FLOW_ERROR (self, flow);
  } else if (error && error->domain == GST_GPU_ERROR) {
    gst_gpu_error_post (GST_ELEMENT (self), error);
  } else if (error) {
    gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_ERROR, error->domain, error->code,
        g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
  }

  self->progress.complete = error == NULL;
  gst_pad_pause_task (self->src);
  /* After an error there is no EOS, which would have a sink finish a short file as if whole. */
  if (flow == GST_FLOW_EOS)
    gst_pad_push_event (self->src, gst_event_new_eos ());
  reader_stop (self->reader, flow);
}

static gchar *
get_entry (GstGpuDecompress *self)
{
  GST_OBJECT_LOCK (self);
  gchar *entry = self->entry && *self->entry ? g_strdup (self->entry) : NULL;
  GST_OBJECT_UNLOCK (self);
  return entry;
}

/* -1 if it is not known. */
static gint64
query_size (GstGpuDecompress *self)
{
  gint64 size;

  return gst_pad_peer_query_duration (self->sink, GST_FORMAT_BYTES, &size) && size > 0 ? size : -1;
}

/* Negotiates, and sets @backend. By themselves, the shaders are chosen only where they are known to
 * be faster: for data that suits them, and is bound for a discrete GPU. */
static gboolean
start_stream (GstGpuDecompress *self, BackendChoice choice, Decoder *decoder, Writer *writer,
    const Backend **backend, GError **error)
{
  VulkanUse use = choice == BACKEND_VULKAN ? VULKAN_ALWAYS : VULKAN_NEVER;
  const Input *input = choice == BACKEND_AUTO ? decoder_look_ahead (decoder, error) : NULL;
  const gboolean ok = input || choice != BACKEND_AUTO;

  if (input && heuristic_favours_shaders (input, query_size (self)))
    use = VULKAN_IF_FAVOURED;
  /* Even after a failure, since an EOS may follow, which needs the events before it. */
  if (!writer_start (writer, use, ok ? error : NULL) || !ok)
    return FALSE;

  const gboolean takes_shaders =
      use == VULKAN_IF_FAVOURED && writer->gpu && heuristic_favours_device (writer->gpu->device);
  *backend = takes_shaders ? &vulkan_backend : backends[choice];
  return TRUE;
}

static void
run_stream (gpointer data)
{
  GstGpuDecompress *self = data;
  const BackendChoice choice = self->backend;
  const Backend *backend = NULL;
  Writer writer = { self->src, self->reader, self->contexts, &self->stats, &self->progress,
    self->events, NULL };
  g_autoptr (GError) error = NULL;
  g_autofree gchar *entry = get_entry (self);

  BackendSetup backend_setup = { GST_ELEMENT (self), self->contexts, &self->stats,
    block_pool_new (), .workers = workers_new (self->threads) };
  const DecoderSetup setup = {
    .window_size = DECODER_WINDOW_SIZE,
    .workers = backend_setup.workers,
    .pool = backend_setup.pool,
    .progress = &self->progress,
    .read = reader_read,
    .read_data = self->reader,
    .send = writer_send,
    .push = writer_push,
    .send_data = &writer,
    .entry = entry,
    .backend_setup = &backend_setup,
  };
  Decoder *decoder = decoder_new (&setup);

  reader_open (self->reader, setup.workers);
  const gboolean started = start_stream (self, choice, decoder, &writer, &backend, &error);
  self->used = backend;
  backend_setup.output = writer.gpu;
  if (started && decoder_run (decoder, backend, choice == BACKEND_AUTO, &error))
    writer_finish (&writer, &error);

  end_stream (self, error);

  decoder_free (decoder);
  reader_close (self->reader);
  g_clear_pointer (&writer.gpu, gpu_output_free);
  block_pool_free (setup.pool);
  workers_free (setup.workers);
}

/* The task must not be running. */
static void
reset_stream (GstGpuDecompress *self)
{
  GstEvent *event;
  while ((event = g_async_queue_try_pop (self->events)))
    gst_event_unref (event);
  progress_reset (&self->progress);
  self->started = FALSE;
  reader_reset (self->reader);
}

static gboolean
start_task (GstGpuDecompress *self)
{
  return atomic_exchange (&self->started, TRUE) ||
      gst_pad_start_task (self->src, run_stream, self, NULL);
}

static void
stop_task (GstGpuDecompress *self)
{
  reader_stop (self->reader, GST_FLOW_FLUSHING);
  gst_pad_stop_task (self->src);
}

/* The sink pad */

static gboolean
sink_activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstGpuDecompress *self = GST_GPU_DECOMPRESS (parent);
  if (!active) {
    /* A chain function that is still running may yet start the task. */
    reader_stop (self->reader, GST_FLOW_FLUSHING);
    GST_PAD_STREAM_LOCK (pad);
    GST_PAD_STREAM_UNLOCK (pad);
    stop_task (self);
    return TRUE;
  }
  gst_gpu_stats_reset (&self->stats);
  reset_stream (self);
  return mode == GST_PAD_MODE_PUSH || start_task (self);
}

static GstFlowReturn
sink_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuDecompress *self = GST_GPU_DECOMPRESS (parent);
  start_task (self);
  return reader_push (self->reader, buffer);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstGpuDecompress *self = GST_GPU_DECOMPRESS (parent);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      gst_pad_push_event (self->src, event);
      reader_stop (self->reader, GST_FLOW_FLUSHING);
      gst_pad_pause_task (self->src);
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
      stop_task (self);
      gst_pad_push_event (self->src, event);
      reset_stream (self);
      return GST_PAD_MODE (pad) == GST_PAD_MODE_PUSH || start_task (self);
    case GST_EVENT_STREAM_START:
      if (reader_wait_for_end (self->reader)) {
        stop_task (self);
        reset_stream (self);
      }
      break;
    case GST_EVENT_EOS:
      reader_push_end (self->reader);
      start_task (self);
      break;
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_GAP:
      break;
    default:
      if (!GST_EVENT_IS_SERIALIZED (event))
        return gst_pad_event_default (pad, parent, event);
      g_async_queue_push (self->events, gst_event_ref (event));
  }
  gst_event_unref (event);
  return TRUE;
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (gst_gpu_device_finder_handle_query (GST_GPU_DECOMPRESS (parent)->contexts, query))
    return TRUE;
  return !GST_QUERY_IS_SERIALIZED (query) && gst_pad_query_default (pad, parent, query);
}

/* The source pad */

static gboolean
src_activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (!active)
    stop_task (GST_GPU_DECOMPRESS (parent));
  return mode == GST_PAD_MODE_PUSH;
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstGpuDecompress *self = GST_GPU_DECOMPRESS (parent);
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_POSITION:
    case GST_QUERY_DURATION:
      return progress_answer (&self->progress, self->sink, query);
    case GST_QUERY_SEGMENT:
    case GST_QUERY_CONVERT:
      return FALSE;
    default:
      return gst_gpu_device_finder_handle_query (self->contexts, query) ||
          gst_gpu_file_pad_query (pad, parent, query);
  }
}

/* The element */

static GstStructure *
get_stats (GstGpuDecompress *self)
{
  const Backend *used = self->used;
  const guint64 cpu = self->progress.cpu_bytes, gpu = self->progress.backend_bytes;
  GstStructure *stats = gst_gpu_stats_to_structure (&self->stats);
  gst_structure_set (stats, "backend", G_TYPE_STRING, used && gpu > cpu ? used->name : "cpu",
      "vulkan-bytes", G_TYPE_UINT64, used == &vulkan_backend ? gpu : 0, "nvcomp-bytes",
      G_TYPE_UINT64, used == &nvcomp_backend ? gpu : 0, "cpu-bytes", G_TYPE_UINT64, cpu, NULL);
  return stats;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGpuDecompress *self = GST_GPU_DECOMPRESS (object);
  switch (id) {
    case PROP_BACKEND:
      self->backend = g_value_get_enum (value);
      break;
    case PROP_THREADS:
      self->threads = g_value_get_uint (value);
      break;
    case PROP_ENTRY:
      GST_OBJECT_LOCK (self);
      g_set_str (&self->entry, g_value_get_string (value));
      GST_OBJECT_UNLOCK (self);
      break;
    case PROP_CUDA_DEVICE_ID:
      gst_gpu_device_finder_set_cuda_device_id (self->contexts, g_value_get_int (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGpuDecompress *self = GST_GPU_DECOMPRESS (object);
  switch (id) {
    case PROP_BACKEND:
      g_value_set_enum (value, self->backend);
      break;
    case PROP_THREADS:
      g_value_set_uint (value, self->threads);
      break;
    case PROP_ENTRY:
      g_value_take_string (value, get_entry (self));
      break;
    case PROP_CUDA_DEVICE_ID:
      g_value_set_int (value, gst_gpu_device_finder_get_cuda_device_id (self->contexts));
      break;
    case PROP_STATS:
      g_value_take_boxed (value, get_stats (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_gpu_device_finder_set_context (GST_GPU_DECOMPRESS (element)->contexts, context);
  GST_ELEMENT_CLASS (gst_gpu_decompress_parent_class)->set_context (element, context);
}

/* The GPU is opened by the first stream that has a use for it. */
static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_gpu_decompress_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_gpu_device_finder_close (GST_GPU_DECOMPRESS (element)->contexts);
  return result;
}

static void
finalize (GObject *object)
{
  GstGpuDecompress *self = GST_GPU_DECOMPRESS (object);
  reader_free (self->reader);
  g_free (self->entry);
  gst_gpu_device_finder_free (self->contexts);
  g_async_queue_unref (self->events);
  G_OBJECT_CLASS (gst_gpu_decompress_parent_class)->finalize (object);
}

static void
gst_gpu_decompress_init (GstGpuDecompress *self)
{
  self->sink = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_activate_function (self->sink, gst_gpu_file_pad_activate);
  gst_pad_set_activatemode_function (self->sink, sink_activate_mode);
  gst_pad_set_chain_function (self->sink, sink_chain);
  gst_pad_set_event_function (self->sink, sink_event);
  gst_pad_set_query_function (self->sink, sink_query);
  gst_element_add_pad (GST_ELEMENT (self), self->sink);

  self->src = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_activatemode_function (self->src, src_activate_mode);
  gst_pad_set_event_function (self->src, gst_gpu_file_pad_event);
  gst_pad_set_query_function (self->src, src_query);
  gst_pad_use_fixed_caps (self->src);
  gst_element_add_pad (GST_ELEMENT (self), self->src);

  self->reader = reader_new (self->sink);
  self->contexts = gst_gpu_device_finder_new (GST_ELEMENT (self), TRUE);
  gst_gpu_device_finder_set_on_demand (self->contexts);
  self->events = g_async_queue_new_full ((GDestroyNotify) gst_event_unref);
}

static void
gst_gpu_decompress_class_init (GstGpuDecompressClass *klass)
{
  static const GEnumValue choices[] = {
    { BACKEND_AUTO, "The shaders or the CPU, whichever suits the stream", "auto" },
    { BACKEND_NVCOMP, "nvCOMP, which is undefined for damaged files", "nvcomp" },
    { BACKEND_CPU, "The CPU only", "cpu" },
    { BACKEND_VULKAN, "Compute shaders for gzip, on any Vulkan GPU", "vulkan" },
    { 0 },
  };
  const GType choice_type = g_enum_register_static ("GstGpuDecompressBackend", choices);
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  element_class->set_context = set_context;
  element_class->change_state = change_state;

  g_object_class_install_property (object_class, PROP_BACKEND,
      g_param_spec_enum (
          "backend", "Backend", "What inflates the data", choice_type, BACKEND_AUTO, flags));
  g_object_class_install_property (object_class, PROP_THREADS,
      g_param_spec_uint ("threads", "Threads",
          "How many threads read and inflate (0 = one for each core, up to 32)", 0, MAX_THREADS, 0,
          flags));
  g_object_class_install_property (object_class, PROP_ENTRY,
      g_param_spec_string ("entry", "Entry",
          "The file to take from a ZIP archive, or the array from an .npz (default: its only one)",
          NULL, flags));
  g_object_class_install_property (
      object_class, PROP_CUDA_DEVICE_ID, gst_gpu_device_finder_cuda_device_id_param_spec ());
  g_object_class_install_property (object_class, PROP_STATS, gst_gpu_stats_param_spec ());

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "GPU decompressor", "Codec/Decoder",
      "Decompresses gzip, Zstandard and LZ4 on the CPU, in shaders or with nvCOMP",
      "The gst-gpubridge authors");
  gst_type_mark_as_plugin_api (choice_type, 0);
  GST_DEBUG_CATEGORY_INIT (gpu_decompress_debug, "gpudecompress", 0, "gpudecompress");
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "gpudecompress", GST_RANK_NONE, gst_gpu_decompress_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpubridgedecompress,
    "Decompression on the CPU or the GPU", plugin_init, VERSION, "MIT/X11", PACKAGE,
    GST_PACKAGE_ORIGIN)

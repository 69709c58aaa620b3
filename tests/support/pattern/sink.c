/* cudapatternsink: queues a kernel that compares each buffer with the pattern, and drops the buffer
 * at once. A wrong byte is an error at EOS, or else when the element stops. */
#include "elements.h"

struct _GpuTestPatternSink {
  GstBaseSink parent;

  gboolean invert, lift_chroma;
  gboolean offer_stream;
  guint delay;
  guint wait_every;

  GpuTestKernels kernels;
  CUdeviceptr result;
  /* A reference to the stream of the latest check. */
  GstCudaStream *last_stream;
  guint64 next_number;
  /* Under the object lock. */
  guint64 n_buffers, n_jumps, n_host_waits;
};

enum {
  PROP_INVERT = 1,
  PROP_LIFT_CHROMA,
  PROP_OFFER_STREAM,
  PROP_DELAY,
  PROP_WAIT_EVERY,
  PROP_COUNTS,
};

static guint waited_signal;

G_DEFINE_FINAL_TYPE (GpuTestPatternSink, gpu_test_pattern_sink, GST_TYPE_BASE_SINK)

#define SELF(object) GpuTestPatternSink *self = GPU_TEST_PATTERN_SINK (object)

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SELF (object);
  if (id == PROP_INVERT)
    self->invert = g_value_get_boolean (value);
  else if (id == PROP_LIFT_CHROMA)
    self->lift_chroma = g_value_get_boolean (value);
  else if (id == PROP_OFFER_STREAM)
    self->offer_stream = g_value_get_boolean (value);
  else if (id == PROP_DELAY)
    self->delay = g_value_get_uint (value);
  else
    self->wait_every = g_value_get_uint (value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SELF (object);
  GST_OBJECT_LOCK (self);
  g_value_take_boxed (value,
      gst_structure_new ("counts", "buffers", G_TYPE_UINT64, self->n_buffers, "jumps",
          G_TYPE_UINT64, self->n_jumps, "host-waits", G_TYPE_UINT64, self->n_host_waits, NULL));
  GST_OBJECT_UNLOCK (self);
}

static void
set_context (GstElement *element, GstContext *context)
{
  SELF (element);
  gst_cuda_handle_set_context (element, context, -1, &self->kernels.context);
  GST_ELEMENT_CLASS (gpu_test_pattern_sink_parent_class)->set_context (element, context);
}

static gboolean
query (GstBaseSink *sink, GstQuery *query)
{
  SELF (sink);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      gst_cuda_handle_context_query (GST_ELEMENT (sink), query, self->kernels.context))
    return TRUE;
  return GST_BASE_SINK_CLASS (gpu_test_pattern_sink_parent_class)->query (sink, query);
}

/* Reads the device's result into @found, or with NULL zeroes it. */
static gboolean
transfer_result (GpuTestPatternSink *self, GpuTestPatternResult *found)
{
  gst_cuda_context_push (self->kernels.context);
  const gboolean ok = gpu_test_kernels_transfer_result (
      self->result, found, gst_cuda_stream_get_handle (self->last_stream));
  gst_cuda_context_pop (NULL);
  return ok;
}

static gboolean
give_verdict (GpuTestPatternSink *self)
{
  GpuTestPatternResult result;
  if (!transfer_result (self, &result) || !transfer_result (self, NULL)) {
    GST_ELEMENT_ERROR (self, LIBRARY, FAILED, ("Cannot read the result of the check."), (NULL));
    return FALSE;
  }
  if (result.n_wrong > 0)
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("%u words differ from the pattern, the last in buffer %u.", result.n_wrong,
            result.last_wrong_number),
        (NULL));
  return result.n_wrong == 0;
}

static gboolean
stop (GstBaseSink *sink)
{
  SELF (sink);
  if (self->result) {
    if (self->n_buffers > 0)
      give_verdict (self);
    gst_cuda_context_push (self->kernels.context);
    CuMemFree (self->result);
    gst_cuda_context_pop (NULL);
    self->result = 0;
  }
  gst_clear_cuda_stream (&self->last_stream);
  gpu_test_kernels_close (&self->kernels);
  return TRUE;
}

static gboolean
start (GstBaseSink *sink)
{
  SELF (sink);
  self->next_number = self->n_buffers = self->n_jumps = self->n_host_waits = 0;
  if (!gpu_test_kernels_open (&self->kernels, GST_ELEMENT (sink)))
    return FALSE;

  self->last_stream = gst_cuda_stream_ref (self->kernels.stream);
  gst_cuda_context_push (self->kernels.context);
  const CUresult allocated = CuMemAlloc (&self->result, sizeof (GpuTestPatternResult));
  gst_cuda_context_pop (NULL);
  if (gst_cuda_result (allocated) && transfer_result (self, NULL))
    return TRUE;
  GST_ELEMENT_ERROR (self, LIBRARY, INIT, ("Cannot allocate the result of the check."), (NULL));
  stop (sink);
  return FALSE;
}

static gboolean
set_caps (GstBaseSink *sink, GstCaps *caps)
{
  SELF (sink);
  return gpu_test_kernels_set_caps (&self->kernels, caps);
}

static gboolean
propose_allocation (GstBaseSink *sink, GstQuery *query)
{
  SELF (sink);
  GstCaps *caps;
  gst_query_parse_allocation (query, &caps, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (self->offer_stream && gpu_test_kernels_have_video (&self->kernels)) {
    g_autoptr (GstBufferPool) pool =
        gpu_test_kernels_new_pool (&self->kernels, caps, self->kernels.stream);
    gst_query_add_allocation_pool (query, pool, self->kernels.video.size, 0, 0);
  }
  return TRUE;
}

static GstFlowReturn
render (GstBaseSink *sink, GstBuffer *buffer)
{
  SELF (sink);
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  if (!memory || !gst_is_cuda_memory (memory) ||
      GST_CUDA_MEMORY_CAST (memory)->context != self->kernels.context) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT, ("Not one CUDA memory of our context."), (NULL));
    return GST_FLOW_ERROR;
  }

  /* Like an encoder, it reads on the stream that it offered, and waits if that was not taken. */
  GstCudaStream *given = gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory));
  const gboolean offered = self->offer_stream && gpu_test_kernels_have_video (&self->kernels);
  GstCudaStream *stream = offered ? self->kernels.stream : given;
  if (stream != given)
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (memory));
  if (stream != self->last_stream) {
    gpu_test_kernels_wait (&self->kernels, self->last_stream);
    gst_mini_object_replace ((GstMiniObject **) &self->last_stream, GST_MINI_OBJECT_CAST (stream));
  }

  GST_OBJECT_LOCK (self);
  self->n_buffers++;
  self->n_jumps += GST_BUFFER_OFFSET (buffer) != self->next_number;
  self->n_host_waits += stream != given;
  GST_OBJECT_UNLOCK (self);
  self->next_number = GST_BUFFER_OFFSET (buffer) + 1;

  const GpuTestPatternArgs args = { .result = self->result,
    .number = GST_BUFFER_OFFSET (buffer),
    .mask = self->invert ? G_MAXUINT32 : 0,
    .microseconds = self->delay,
    .first_lifted_row = self->lift_chroma ? self->kernels.video.height : 0 };
  const gboolean due = self->wait_every > 0 && self->n_buffers % self->wait_every == 0;
  if (!gpu_test_kernels_run (&self->kernels, self->kernels.check, buffer, args, stream) ||
      ((due || stream != given) && !gpu_test_kernels_wait (&self->kernels, stream))) {
    GST_ELEMENT_ERROR (self, LIBRARY, FAILED, ("Cannot check the pattern."), (NULL));
    return GST_FLOW_ERROR;
  }
  if (due)
    g_signal_emit (self, waited_signal, 0, buffer);
  return GST_FLOW_OK;
}

static gboolean
event (GstBaseSink *sink, GstEvent *event)
{
  SELF (sink);
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    give_verdict (self);
  return GST_BASE_SINK_CLASS (gpu_test_pattern_sink_parent_class)->event (sink, event);
}

static void
dispose (GObject *object)
{
  SELF (object);
  gpu_test_kernels_close (&self->kernels);
  G_OBJECT_CLASS (gpu_test_pattern_sink_parent_class)->dispose (object);
}

static void
install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_INVERT,
      g_param_spec_boolean ("invert", NULL, "Expect every bit flipped", FALSE, G_PARAM_WRITABLE));
  g_object_class_install_property (klass, PROP_LIFT_CHROMA,
      g_param_spec_boolean ("lift-chroma", NULL, "Expect 8-bit chroma to be inverted around 128",
          FALSE, G_PARAM_WRITABLE));
  g_object_class_install_property (klass, PROP_OFFER_STREAM,
      g_param_spec_boolean ("offer-stream", NULL,
          "Offer a video pool with a stream; otherwise read on each memory's stream", TRUE,
          G_PARAM_WRITABLE | G_PARAM_CONSTRUCT));
  g_object_class_install_property (klass, PROP_DELAY,
      g_param_spec_uint ("delay", NULL, "Microseconds that the stream idles before each check", 0,
          G_USEC_PER_SEC, 0, G_PARAM_WRITABLE));
  g_object_class_install_property (klass, PROP_WAIT_EVERY,
      g_param_spec_uint ("wait-every", NULL,
          "After this many buffers, wait for the GPU and emit `waited` (0: never)", 0, G_MAXUINT, 0,
          G_PARAM_WRITABLE));
  g_object_class_install_property (klass, PROP_COUNTS,
      g_param_spec_boxed ("counts", NULL,
          "buffers; jumps in their numbers; host-waits for memory on another stream",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE));
}

static void
gpu_test_pattern_sink_class_init (GpuTestPatternSinkClass *klass)
{
  static GstStaticPadTemplate template = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GPU_TEST_PATTERN_CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSinkClass *sink_class = GST_BASE_SINK_CLASS (klass);

  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  G_OBJECT_CLASS (klass)->dispose = dispose;
  install_properties (G_OBJECT_CLASS (klass));
  waited_signal = g_signal_new ("waited", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
      NULL, NULL, G_TYPE_NONE, 1, GST_TYPE_BUFFER | G_SIGNAL_TYPE_STATIC_SCOPE);
  gst_element_class_add_static_pad_template (element_class, &template);
  gst_element_class_set_static_metadata (element_class, "CUDA pattern sink", "Sink/Hardware",
      "Checks numbered frames or arrays without waiting for the GPU", "gst-gpubridge");
  element_class->set_context = set_context;
  sink_class->query = query;
  sink_class->start = start;
  sink_class->stop = stop;
  sink_class->set_caps = set_caps;
  sink_class->propose_allocation = propose_allocation;
  sink_class->render = render;
  sink_class->event = event;
}

static void
gpu_test_pattern_sink_init (GpuTestPatternSink *self)
{
  gst_base_sink_set_sync (GST_BASE_SINK (self), FALSE);
  gst_base_sink_set_last_sample_enabled (GST_BASE_SINK (self), FALSE);
}

/* cudapatternsrc: queues a kernel that writes the numbered pattern, and pushes the buffer at once.
 * An array has `blocksize` bytes. When live, it stamps each buffer with the monotonic time at which
 * it began, in a GstReferenceTimestampMeta. */
#include "elements.h"

#define DEFAULT_RATE 30

typedef enum {
  MEMORY_OFFERED,
  MEMORY_OWN_STREAM,
  MEMORY_DEFAULT_STREAM,
} Memory;

struct _GpuTestPatternSrc {
  GstPushSrc parent;

  Memory memory;
  guint delay;
  guint pool_size;

  GpuTestKernels kernels;
  /* A reference to the stream of the latest fill. */
  GstCudaStream *last_stream;
  guint64 number;
  gint64 live_start;
};

enum {
  PROP_MEMORY = 1,
  PROP_DELAY,
  PROP_POOL_SIZE,
  PROP_IS_LIVE,
};

G_DEFINE_FINAL_TYPE (GpuTestPatternSrc, gpu_test_pattern_src, GST_TYPE_PUSH_SRC)

#define SELF(object) GpuTestPatternSrc *self = GPU_TEST_PATTERN_SRC (object)

static GstClockTime
frame_duration (const GpuTestPatternSrc *self)
{
  const GstVideoInfo *video = &self->kernels.video;
  return video->fps_n > 0 ? gst_util_uint64_scale (GST_SECOND, video->fps_d, video->fps_n)
                          : GST_SECOND / DEFAULT_RATE;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SELF (object);
  if (id == PROP_MEMORY)
    self->memory = g_value_get_enum (value);
  else if (id == PROP_DELAY)
    self->delay = g_value_get_uint (value);
  else if (id == PROP_POOL_SIZE)
    self->pool_size = g_value_get_uint (value);
  else
    gst_base_src_set_live (GST_BASE_SRC (self), g_value_get_boolean (value));
}

static void
set_context (GstElement *element, GstContext *context)
{
  SELF (element);
  gst_cuda_handle_set_context (element, context, -1, &self->kernels.context);
  GST_ELEMENT_CLASS (gpu_test_pattern_src_parent_class)->set_context (element, context);
}

static gboolean
query (GstBaseSrc *src, GstQuery *query)
{
  SELF (src);
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      gst_cuda_handle_context_query (GST_ELEMENT (src), query, self->kernels.context))
    return TRUE;
  return GST_BASE_SRC_CLASS (gpu_test_pattern_src_parent_class)->query (src, query);
}

static gboolean
start (GstBaseSrc *src)
{
  SELF (src);
  self->number = 0;
  self->live_start = 0;
  return gpu_test_kernels_open (&self->kernels, GST_ELEMENT (src));
}

static gboolean
stop (GstBaseSrc *src)
{
  SELF (src);
  /* The module must outlive its kernels. */
  if (self->kernels.context)
    gpu_test_kernels_wait (&self->kernels, self->last_stream);
  gst_clear_cuda_stream (&self->last_stream);
  gpu_test_kernels_close (&self->kernels);
  return TRUE;
}

static GstCaps *
fixate (GstBaseSrc *src, GstCaps *caps)
{
  caps = gst_caps_make_writable (gst_caps_truncate (caps));
  GstStructure *structure = gst_caps_get_structure (caps, 0);
  if (gst_structure_has_name (structure, "video/x-raw")) {
    gst_structure_fixate_field_string (structure, "format", "NV12");
    gst_structure_fixate_field_nearest_int (structure, "width", 320);
    gst_structure_fixate_field_nearest_int (structure, "height", 240);
    gst_structure_fixate_field_nearest_fraction (structure, "framerate", DEFAULT_RATE, 1);
  }
  return gst_caps_fixate (caps);
}

static gboolean
set_caps (GstBaseSrc *src, GstCaps *caps)
{
  SELF (src);
  return gpu_test_kernels_set_caps (&self->kernels, caps);
}

static GstCudaStream *
own_stream (const GpuTestPatternSrc *self)
{
  return self->memory == MEMORY_DEFAULT_STREAM ? NULL : self->kernels.stream;
}

static gboolean
decide_allocation (GstBaseSrc *src, GstQuery *query)
{
  SELF (src);
  GstCaps *caps;
  g_autoptr (GstBufferPool) pool = NULL;
  const gboolean is_video = gpu_test_kernels_have_video (&self->kernels);
  const guint size = is_video ? self->kernels.video.size : gst_base_src_get_blocksize (src);

  gst_query_parse_allocation (query, &caps, NULL);
  if (self->memory == MEMORY_OFFERED && gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  if (!GST_IS_CUDA_BUFFER_POOL (pool) ||
      GST_CUDA_BUFFER_POOL (pool)->context != self->kernels.context) {
    gst_clear_object (&pool);
    if (!is_video)
      return TRUE;
    pool = gpu_test_kernels_new_pool (&self->kernels, caps, own_stream (self));
  }

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, 0, self->pool_size);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_query_add_allocation_pool (query, pool, size, 0, self->pool_size);
  return gst_buffer_pool_set_config (pool, config) || gst_buffer_pool_is_active (pool);
}

/* Upstream's allocator only knows video: an array is one long row. */
static GstFlowReturn
alloc (GstBaseSrc *src, guint64 offset, guint size, GstBuffer **buffer)
{
  SELF (src);
  g_autoptr (GstBufferPool) pool = gst_base_src_get_buffer_pool (src);
  if (pool)
    return gst_buffer_pool_acquire_buffer (pool, buffer, NULL);

  GstVideoInfo row;
  gst_video_info_set_format (&row, GST_VIDEO_FORMAT_RGBA, size / 4 + 1, 1);
  GstMemory *memory =
      gst_cuda_allocator_alloc (NULL, self->kernels.context, own_stream (self), &row);
  if (!memory)
    return GST_FLOW_ERROR;
  gst_memory_resize (memory, 0, size);
  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, memory);
  return GST_FLOW_OK;
}

static gboolean
is_seekable (GstBaseSrc *src)
{
  return TRUE;
}

static gboolean
do_seek (GstBaseSrc *src, GstSegment *segment)
{
  SELF (src);
  segment->time = segment->start;
  self->number = segment->position / frame_duration (self);
  self->live_start = 0;
  return TRUE;
}

/* GstBaseSrc would wait for a frame's time after it is made, when the GPU has a head start. */
static void
wait_until_due (GpuTestPatternSrc *self, GstBuffer *buffer)
{
  const gint64 since_start = (gint64) GST_TIME_AS_USECONDS (GST_BUFFER_PTS (buffer));
  if (self->live_start == 0)
    self->live_start = g_get_monotonic_time () - since_start;
  g_usleep (MAX (self->live_start + since_start - g_get_monotonic_time (), 0));

  static GstStaticCaps clock = GST_STATIC_CAPS ("timestamp/x-monotonic");
  g_autoptr (GstCaps) reference = gst_static_caps_get (&clock);
  gst_buffer_add_reference_timestamp_meta (
      buffer, reference, gst_util_get_timestamp (), GST_CLOCK_TIME_NONE);
}

static GstFlowReturn
fill (GstPushSrc *src, GstBuffer *buffer)
{
  SELF (src);
  GST_BUFFER_OFFSET (buffer) = self->number;
  GST_BUFFER_DURATION (buffer) = frame_duration (self);
  GST_BUFFER_PTS (buffer) = self->number * frame_duration (self);
  if (gst_base_src_is_live (GST_BASE_SRC (src)))
    wait_until_due (self, buffer);

  GstCudaMemory *memory = GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0));
  GstCudaStream *stream = gst_cuda_memory_get_stream (memory);
  gst_mini_object_replace ((GstMiniObject **) &self->last_stream, GST_MINI_OBJECT_CAST (stream));

  const GpuTestPatternArgs args = { .number = self->number++, .microseconds = self->delay };
  if (gpu_test_kernels_run (&self->kernels, self->kernels.fill, buffer, args, stream))
    return GST_FLOW_OK;
  GST_ELEMENT_ERROR (self, LIBRARY, FAILED, ("Cannot write the pattern."), (NULL));
  return GST_FLOW_ERROR;
}

static void
dispose (GObject *object)
{
  SELF (object);
  gpu_test_kernels_close (&self->kernels);
  G_OBJECT_CLASS (gpu_test_pattern_src_parent_class)->dispose (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue memories[] = {
    { MEMORY_OFFERED, "Downstream's pool and its stream, if offered", "offered" },
    { MEMORY_OWN_STREAM, "Its own memory and stream", "own-stream" },
    { MEMORY_DEFAULT_STREAM, "Its own memory, on the default stream", "default-stream" },
    { 0 },
  };
  g_object_class_install_property (klass, PROP_MEMORY,
      g_param_spec_enum ("memory", NULL, "Where to write",
          g_enum_register_static ("GpuTestPatternMemory", memories), 0, G_PARAM_WRITABLE));
  g_object_class_install_property (klass, PROP_DELAY,
      g_param_spec_uint ("delay", NULL, "Microseconds that the stream idles before each fill", 0,
          G_USEC_PER_SEC, 0, G_PARAM_WRITABLE));
  g_object_class_install_property (klass, PROP_POOL_SIZE,
      g_param_spec_uint ("pool-size", NULL, "The most buffers in the pool (0: no limit)", 0,
          G_MAXUINT, 0, G_PARAM_WRITABLE));
  g_object_class_install_property (klass, PROP_IS_LIVE,
      g_param_spec_boolean (
          "is-live", NULL, "Make each frame at its time", FALSE, G_PARAM_WRITABLE));
}

static void
gpu_test_pattern_src_class_init (GpuTestPatternSrcClass *klass)
{
  static GstStaticPadTemplate template = GST_STATIC_PAD_TEMPLATE (
      "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GPU_TEST_PATTERN_CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSrcClass *src_class = GST_BASE_SRC_CLASS (klass);

  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->dispose = dispose;
  install_properties (G_OBJECT_CLASS (klass));
  gst_element_class_add_static_pad_template (element_class, &template);
  gst_element_class_set_static_metadata (element_class, "CUDA pattern source", "Source/Hardware",
      "Writes numbered frames or arrays without waiting for the GPU", "gst-gpubridge");
  element_class->set_context = set_context;
  src_class->query = query;
  src_class->start = start;
  src_class->stop = stop;
  src_class->fixate = fixate;
  src_class->set_caps = set_caps;
  src_class->decide_allocation = decide_allocation;
  src_class->alloc = alloc;
  src_class->is_seekable = is_seekable;
  src_class->do_seek = do_seek;
  GST_PUSH_SRC_CLASS (klass)->fill = fill;
}

static void
gpu_test_pattern_src_init (GpuTestPatternSrc *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

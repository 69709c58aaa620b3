/* arrayparse: turns raw bytes or .npy files into arrays. */
#include "elements.h"
#include "puller.h"

#include "gst/gpubridge/internal/element/filepad.h"
#include "gst/gpubridge/internal/memory/methods.h"

#define CUDA_FEATURE "(memory:CUDAMemory)"
#define VULKAN_FEATURE "(" GST_CAPS_FEATURE_MEMORY_VULKAN_BUFFER ")"
#define HOST_INPUT GST_GPU_BYTES_CAPS "; " GST_GPU_NPY_CAPS
#define CUDA_INPUT GST_GPU_BYTES_CAPS CUDA_FEATURE
#define CUDA_OUTPUT GST_GPU_ARRAY_CAPS CUDA_FEATURE
#define VULKAN_INPUT GST_GPU_BYTES_CAPS VULKAN_FEATURE
#define VULKAN_OUTPUT GST_GPU_ARRAY_CAPS VULKAN_FEATURE

struct _GstGpuArrayParse {
  GstElement parent;
  GstPad *sink;
  GstPad *src;

  /* Under the object lock. */
  Settings settings;

  Puller puller;
  GstGpuStats stats;

  /* For the streaming thread. */
  Framer *framer;
  GstGpuLocation location;
  gboolean live;
  /* The last result of the chain function. */
  GstFlowReturn flow;
  /* What must follow the caps: the segment, and sticky events that came before any caps. */
  GQueue pending;
};

G_DEFINE_TYPE (GstGpuArrayParse, gst_gpu_array_parse, GST_TYPE_ELEMENT)

enum {
  PROP_STATS = SETTINGS_END,
};

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK,
    GST_PAD_ALWAYS, GST_STATIC_CAPS (VULKAN_INPUT "; " CUDA_INPUT "; " HOST_INPUT));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC,
    GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_GPU_ARRAY_CAPS "; " CUDA_OUTPUT "; " VULKAN_OUTPUT));

static gboolean
is_pulling (const GstGpuArrayParse *self)
{
  return GST_PAD_MODE (self->sink) == GST_PAD_MODE_PULL;
}

static gboolean
is_on_gpu (const GstGpuArrayParse *self)
{
  return self->location != GST_GPU_LOCATION_CPU;
}

static void
reset (GstGpuArrayParse *self)
{
  g_clear_pointer (&self->framer, framer_free);
  g_queue_clear_full (&self->pending, (GDestroyNotify) gst_event_unref);
  self->puller.position = 0;
  self->flow = GST_FLOW_OK;
}

static Framer *
new_framer (GstGpuArrayParse *self)
{
  const GstGpuPartNeeds needs = gst_gpu_part_query_needs (self->src);
  gint64 size;
  ByteQueue *queue = self->location == GST_GPU_LOCATION_CUDA ? cuda_bytes_new (&self->stats)
      : self->location == GST_GPU_LOCATION_VULKAN            ? vulkan_bytes_new (&self->stats)
                                                             : host_bytes_new ();

  if (!is_pulling (self) || !gst_pad_peer_query_duration (self->sink, GST_FORMAT_BYTES, &size))
    size = 0;

  GST_OBJECT_LOCK (self);
  Framer *framer = framer_new (queue, &self->settings, &needs, MAX (size, 0));
  GST_OBJECT_UNLOCK (self);
  return framer;
}

/* Begins a stream, unless one is under way. */
static Framer *
get_framer (GstGpuArrayParse *self)
{
  if (self->framer)
    return self->framer;

  g_autoptr (GstQuery) latency = gst_query_new_latency ();
  self->live = FALSE;
  if (gst_pad_peer_query (self->sink, latency))
    gst_query_parse_latency (latency, &self->live, NULL, NULL);
  return self->framer = new_framer (self);
}

static void
decide_allocation (GstGpuArrayParse *self)
{
  ByteQueue *queue = self->framer->queue;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (self->src);

  gst_pad_check_reconfigure (self->src);
  if (!caps || !queue->decide_allocation)
    return;

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (self->src, query);
  queue->decide_allocation (queue, query);
}

static GstEvent *
new_time_segment (void)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  return gst_event_new_segment (&segment);
}

static GstFlowReturn
announce_shape (GstGpuArrayParse *self)
{
  g_autoptr (GstCaps) caps = gst_gpu_array_info_to_caps (&self->framer->info);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->src);

  if (is_on_gpu (self))
    gst_caps_take (&caps, gst_gpu_methods_caps_at (caps, self->location));
  const gboolean changed = !current || !gst_caps_is_equal (caps, current);

  if (changed && gst_pad_is_linked (self->src) &&
      !gst_pad_peer_query_accept_caps (self->src, caps) && !GST_PAD_IS_FLUSHING (self->src)) {
    g_autofree gchar *shape = gst_gpu_array_info_describe (&self->framer->info);
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("The next element does not take an array of %s in %s memory", shape,
            is_on_gpu (self) ? "GPU" : "system"),
        (NULL));
    return GST_FLOW_ERROR;
  }
  if (changed)
    gst_pad_push_event (self->src, gst_event_new_caps (caps));

  const gboolean starting = self->pending.length > 0;
  while (self->pending.length > 0)
    gst_pad_push_event (self->src, g_queue_pop_head (&self->pending));
  /* An empty file's source may end without one. */
  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (self->src, GST_EVENT_SEGMENT, 0);
  if (!segment)
    gst_pad_push_event (self->src, new_time_segment ());
  if (changed || starting)
    decide_allocation (self);

  /* Only now are the rows of a .npy known. */
  if (is_on_gpu (self) && self->framer->is_npy)
    gst_pad_push_event (self->sink, gst_event_new_reconfigure ());
  if (is_pulling (self))
    self->puller.position -= framer_unread (self->framer);
  return GST_FLOW_OK;
}

/* Sends what the framer has ready. The first buffer gets the time @pts. */
static GstFlowReturn
drain (GstGpuArrayParse *self, FramerMode mode, GstClockTime pts)
{
  Framer *framer = get_framer (self);
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK) {
    g_autoptr (GError) error = NULL;
    GstBuffer *buffer;

    switch (framer_next (framer, mode, &buffer, &error)) {
      case FRAMER_FAILED:
        gst_gpu_error_post (GST_ELEMENT (self), error);
        return GST_FLOW_ERROR;
      case FRAMER_STARVED:
        return GST_FLOW_OK;
      case FRAMER_SHAPE:
        flow = announce_shape (self);
        /* What was unread is still to come. */
        if (is_pulling (self))
          mode = FRAMER_PATIENT;
        break;
      case FRAMER_BUFFER:
        GST_BUFFER_PTS (buffer) = pts;
        pts = GST_BUFFER_DTS (buffer) = GST_CLOCK_TIME_NONE;
        GST_BUFFER_OFFSET (buffer) = GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET_NONE;
        self->stats.buffers++;
        flow = gst_pad_push (self->src, buffer);
        if (flow == GST_FLOW_OK && gst_pad_needs_reconfigure (self->src))
          decide_allocation (self);
        break;
    }
  }
  return flow;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstGpuArrayParse *self = GST_GPU_ARRAY_PARSE (parent);
  const GstClockTime pts = GST_BUFFER_PTS (buffer);

  framer_push (get_framer (self), buffer);
  /* Filling a part would delay a timed stream. */
  const gboolean eager = self->live || GST_CLOCK_TIME_IS_VALID (pts);
  self->flow = drain (self, eager ? FRAMER_EAGER : FRAMER_PATIENT, pts);
  return self->flow;
}

/* Aggregators and video sinks need time segments, even if the buffers have no times. */
/* An application ends a stream early with an EOS, as gst-launch-1.0 -e does after Ctrl-C. The
 * source has then not reached its end. */
static FramerMode
judge_end (GstGpuArrayParse *self)
{
  gint64 position = (gint64) self->puller.position, duration;

  if (self->live || !gst_pad_peer_query_duration (self->sink, GST_FORMAT_BYTES, &duration) ||
      (!is_pulling (self) &&
          !gst_pad_peer_query_position (self->sink, GST_FORMAT_BYTES, &position)) ||
      position < 0 || position >= duration)
    return FRAMER_FINAL;
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("The input was stopped after %" G_GINT64_FORMAT " of its %" G_GINT64_FORMAT
       " bytes, so the results cover only those",
          position, duration),
      (NULL));
  return FRAMER_STOPPED;
}

static void
loop (gpointer data)
{
  GstGpuArrayParse *self = data;
  g_autoptr (GError) error = NULL;

  if (!self->framer) {
    gst_gpu_file_pad_push_stream_start (self->src);
    g_queue_push_tail (&self->pending, new_time_segment ());
  }

  GstFlowReturn flow = drain (self, FRAMER_PATIENT, GST_CLOCK_TIME_NONE);
  if (flow == GST_FLOW_OK &&
      (flow = puller_feed (&self->puller, self->framer, &error)) == GST_FLOW_EOS) {
    const guint64 end = self->puller.position;
    flow = drain (self, judge_end (self), GST_CLOCK_TIME_NONE);
    if (flow == GST_FLOW_OK && self->puller.position == end)
      flow = GST_FLOW_EOS;
  }
  if (flow == GST_FLOW_OK)
    return;

  gst_pad_pause_task (self->sink);
  if (error)
    gst_gpu_error_post (GST_ELEMENT (self), error);
  /* Whoever returns GST_FLOW_ERROR has posted the cause. */
  if (flow == GST_FLOW_EOS)
    gst_pad_push_event (self->src, gst_event_new_eos ());
  else if (flow != GST_FLOW_FLUSHING && flow != GST_FLOW_ERROR)
    GST_ELEMENT_FLOW_ERROR (self, flow);
}

static gboolean
activate_mode (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (mode != GST_PAD_MODE_PULL)
    return TRUE;
  return active ? gst_pad_start_task (pad, loop, parent, NULL) : gst_pad_stop_task (pad);
}

static gboolean
set_input_caps (GstGpuArrayParse *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  const GstGpuLocation location = gst_gpu_methods_locate_caps (caps);
  gst_event_unref (event);

  if (self->framer && location != self->location) {
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("The input cannot move to another kind of memory in mid-stream"), (NULL));
    return FALSE;
  }
  self->location = location;
  return TRUE;
}

/* Ends the stream so far. After an error no EOS is passed on, so that no sum looks whole. */
static gboolean
finish (GstGpuArrayParse *self)
{
  GstFlowReturn flow = self->flow;

  if (flow == GST_FLOW_OK) {
    flow = drain (self, judge_end (self), GST_CLOCK_TIME_NONE);
    if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
      GST_ELEMENT_FLOW_ERROR (self, flow);
  }
  reset (self);
  return flow == GST_FLOW_OK || flow == GST_FLOW_EOS;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstGpuArrayParse *self = GST_GPU_ARRAY_PARSE (parent);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_CAPS)
    return set_input_caps (self, event);

  /* A task that missed the flush would pull during FLUSH_STOP, and each would wait for the other's
   * stream lock. */
  if (type == GST_EVENT_FLUSH_START && is_pulling (self)) {
    const gboolean sent = gst_pad_event_default (pad, parent, event);
    gst_pad_pause_task (pad);
    return sent;
  }

  if (type == GST_EVENT_FLUSH_STOP) {
    reset (self);
    /* The task waits for the stream lock, which is held until this event has gone downstream. */
    if (is_pulling (self))
      gst_pad_start_task (pad, loop, self, NULL);
  } else if (type == GST_EVENT_EOS || (type == GST_EVENT_STREAM_START && self->framer)) {
    if (!finish (self)) {
      gst_event_unref (event);
      return FALSE;
    }
  } else if (type == GST_EVENT_SEGMENT) {
    const GstSegment *segment;
    gst_event_parse_segment (event, &segment);
    if (segment->format != GST_FORMAT_TIME)
      gst_event_take (&event, new_time_segment ());
  }

  if (type > GST_EVENT_CAPS && type != GST_EVENT_EOS && GST_EVENT_IS_STICKY (event) &&
      (!self->framer || self->pending.length > 0 || !gst_pad_has_current_caps (self->src))) {
    g_queue_push_tail (&self->pending, event);
    return TRUE;
  }
  return gst_pad_event_default (pad, parent, event);
}

/* Bytes are preferred in Vulkan memory if downstream names it. They are welcome in CUDA memory if
 * downstream takes arrays there, and are preferred there if it takes no others: one that takes
 * anything, such as a sink, gets system memory. */
static GstCaps *
get_input_caps (GstGpuArrayParse *self, GstCaps *filter)
{
  g_autoptr (GstCaps) in_cuda = gst_caps_from_string (CUDA_OUTPUT);
  g_autoptr (GstCaps) on_host = gst_caps_from_string (GST_GPU_ARRAY_CAPS);
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (self->src, NULL);
  const gchar *input = HOST_INPUT;

  if (gst_caps_can_intersect (wanted, in_cuda)) {
    input = gst_caps_can_intersect (wanted, on_host) ? HOST_INPUT "; " CUDA_INPUT
                                                     : CUDA_INPUT "; " HOST_INPUT;
  }
  g_autoptr (GstCaps) in_vulkan =
      gst_gpu_methods_select (wanted, GST_GPU_ARRAY_CAPS, GST_GPU_LOCATION_VULKAN);
  g_autoptr (GstCaps) caps =
      gst_caps_is_empty (in_vulkan) ? gst_caps_new_empty () : gst_caps_from_string (VULKAN_INPUT);

  gst_caps_append (caps, gst_caps_from_string (input));
  if (gst_caps_is_any (wanted))
    gst_caps_append (caps, gst_caps_from_string (VULKAN_INPUT));

  return filter ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&caps);
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstGpuArrayParse *self = GST_GPU_ARRAY_PARSE (parent);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    GstCaps *filter;
    gst_query_parse_caps (query, &filter);
    g_autoptr (GstCaps) caps = get_input_caps (self, filter);
    gst_query_set_caps_result (query, caps);
    return TRUE;
  }
  /* Whatever lies downstream, bytes cannot be written again here. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return gst_gpu_file_pad_query (pad, parent, query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && is_on_gpu (self)) {
    /* A query must not begin a stream: it may come between two, or even after a stop. */
    g_autoptr (Framer) unbegun = self->framer ? NULL : new_framer (self);
    const GstGpuRowLayout layout = framer_get_layout (unbegun ? unbegun : self->framer);
    gst_gpu_row_layout_add_to_query (&layout, query);
    return TRUE;
  }
  return gst_pad_query_default (pad, parent, query);
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstGpuArrayParse *self = GST_GPU_ARRAY_PARSE (parent);

  if (GST_QUERY_TYPE (query) == GST_QUERY_POSITION && is_pulling (self))
    return puller_answer_position (&self->puller, query);
  return gst_gpu_file_pad_query (pad, parent, query);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstGpuArrayParse *self = GST_GPU_ARRAY_PARSE (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_gpu_stats_reset (&self->stats);

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_gpu_array_parse_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    /* Upstream is still running, and its queries reach a stopped pad. */
    GST_PAD_STREAM_LOCK (self->sink);
    reset (self);
    self->location = GST_GPU_LOCATION_CPU;
    GST_PAD_STREAM_UNLOCK (self->sink);
  }
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  settings_set (&GST_GPU_ARRAY_PARSE (object)->settings, id, value);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGpuArrayParse *self = GST_GPU_ARRAY_PARSE (object);

  GST_OBJECT_LOCK (object);
  if (id == PROP_STATS)
    g_value_take_boxed (value, gst_gpu_stats_to_structure (&self->stats));
  else
    settings_get (&self->settings, id, value);
  GST_OBJECT_UNLOCK (object);
}

static void
finalize (GObject *object)
{
  settings_clear (&GST_GPU_ARRAY_PARSE (object)->settings);
  G_OBJECT_CLASS (gst_gpu_array_parse_parent_class)->finalize (object);
}

static void
gst_gpu_array_parse_class_init (GstGpuArrayParseClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  element_class->change_state = change_state;

  settings_install (object_class);
  g_object_class_install_property (object_class, PROP_STATS, gst_gpu_stats_param_spec ());

  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class, "Array parser", "Codec/Parser",
      "Turns raw bytes or NumPy .npy files into typed arrays", "The gst-gpubridge authors");
}

static void
gst_gpu_array_parse_init (GstGpuArrayParse *self)
{
  self->location = GST_GPU_LOCATION_CPU;
  self->puller.pad = self->sink = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_activate_function (self->sink, gst_gpu_file_pad_activate);
  gst_pad_set_activatemode_function (self->sink, activate_mode);
  gst_pad_set_chain_function (self->sink, chain);
  gst_pad_set_event_function (self->sink, sink_event);
  gst_pad_set_query_function (self->sink, sink_query);
  gst_element_add_pad (GST_ELEMENT (self), self->sink);

  self->src = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_use_fixed_caps (self->src);
  gst_pad_set_event_function (self->src, gst_gpu_file_pad_event);
  gst_pad_set_query_function (self->src, src_query);
  gst_element_add_pad (GST_ELEMENT (self), self->src);
}

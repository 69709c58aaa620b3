#include "transform.h"

#include "idletimer.h"
#include "inlet.h"
#include "outlet.h"
#include "unlent.h"

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* How long input may pause before the buffers in flight are handed on. */
#define IDLE_TIME (2 * G_TIME_SPAN_MILLISECOND)
/* How long output may pause while input keeps coming. */
#define LONGEST_GAP (10 * G_TIME_SPAN_MILLISECOND)

enum {
  PROP_STATS = 1000,
  PROP_MAX_IN_FLIGHT,
  PROP_MAX_DELAY,
  PROP_CUDA_DEVICE_ID,
  PROP_DEVICE,
};

typedef struct {
  GstGpuContexts *contexts;
  GstGpuStats stats;
  _Atomic guint max_in_flight;
  _Atomic guint64 max_delay;

  /* From READY on. */
  GstGpuDevice *device;
  GstCudaContext *cuda;
  GstGpuIdleTimer *timer;
  _Atomic gint64 armed;

  /* Under the sink pad's stream lock. */
  GstGpuFormat in_format;
  GstGpuFormat out_format;
  GstGpuInlet *inlet;
  GstGpuOutlet *outlet;
  gboolean knows_liveness;
  gboolean is_live;
  gint64 last_push;
  /* What came of pushing outside the chain function, which reports it. */
  GstFlowReturn flow;
} GstGpuTransformPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstGpuTransform, gst_gpu_transform, GST_TYPE_BASE_TRANSFORM)
#define parent_class gst_gpu_transform_parent_class

static GstGpuTransformPrivate *
get_private (gpointer self)
{
  return gst_gpu_transform_get_instance_private (self);
}

GstGpuDevice *
gst_gpu_transform_get_device (GstGpuTransform *self)
{
  return get_private (self)->device;
}

GstGpuStats *
gst_gpu_transform_get_stats (GstGpuTransform *self)
{
  return &get_private (self)->stats;
}

/* Only the first failure is posted. */
static GstFlowReturn
fail (gpointer self, const GError *error)
{
  GstGpuTransformPrivate *priv = get_private (self);

  if (priv->flow != GST_FLOW_ERROR)
    gst_gpu_post_stream_error (self, error);
  if (priv->outlet)
    gst_gpu_outlet_discard (priv->outlet);
  return priv->flow = GST_FLOW_ERROR;
}

/* Pushes at most @most, until fewer than @depth are held. The base class does not get to push,
 * because it would put the newest input's DISCONT flag on the oldest result. */
static void
hand_on (GstBaseTransform *trans, guint depth, guint most)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  g_autoptr (GError) error = NULL;
  GstBuffer *buffer;

  for (guint i = 0; i < most && priv->outlet; i++) {
    if (!gst_gpu_outlet_pop (priv->outlet, depth, &buffer, &error))
      fail (trans, error);
    if (!buffer)
      return;

    /* The base class answers position queries from this. */
    if (trans->segment.format == GST_FORMAT_TIME && GST_BUFFER_PTS_IS_VALID (buffer))
      trans->segment.position = GST_BUFFER_PTS (buffer) +
          (GST_BUFFER_DURATION_IS_VALID (buffer) ? GST_BUFFER_DURATION (buffer) : 0);
    priv->flow = gst_pad_push (trans->srcpad, buffer);
    priv->last_push = g_get_monotonic_time ();
    if (priv->flow != GST_FLOW_OK && priv->flow != GST_FLOW_NOT_LINKED)
      gst_gpu_outlet_discard (priv->outlet);
  }
}

static void
drain (GstBaseTransform *trans)
{
  hand_on (trans, 1, G_MAXUINT);
}

/* A source that has gone quiet would never learn of the failure, and so never report it. */
static void
drain_and_report (GstBaseTransform *trans)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  drain (trans);
  if (priv->flow == GST_FLOW_NOT_NEGOTIATED) {
    GST_ELEMENT_FLOW_ERROR (trans, priv->flow);
    priv->flow = GST_FLOW_ERROR;
  }
}

static void
on_idle (gpointer data)
{
  GstBaseTransform *trans = data;

  if (GST_PAD_STREAM_TRYLOCK (trans->sinkpad)) {
    drain_and_report (trans);
    GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  } else {
    /* Ever more rarely: a paused pipeline holds the lock for as long as it likes. */
    GstGpuTransformPrivate *priv = get_private (trans);
    const gint64 now = g_get_monotonic_time ();

    gst_gpu_idle_timer_set (
        priv->timer, now + CLAMP (now - priv->armed, IDLE_TIME, G_USEC_PER_SEC));
  }
}

static gboolean
is_live (GstBaseTransform *trans)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  if (!priv->knows_liveness) {
    g_autoptr (GstQuery) query = gst_query_new_latency ();

    priv->is_live = FALSE;
    if (gst_pad_peer_query (trans->sinkpad, query))
      gst_query_parse_latency (query, &priv->is_live, NULL, NULL);
    priv->knows_liveness = TRUE;
  }
  return priv->is_live;
}

static guint
get_depth (GstBaseTransform *trans)
{
  const GstGpuTransformPrivate *priv = get_private (trans);
  const guint depth = priv->max_in_flight;

  if (depth > 0 || priv->out_format.side == GST_GPU_SIDE_VULKAN)
    return depth;
  return is_live (trans) && priv->max_delay == 0 ? 1 : 0;
}

/* While the depth builds up, a sink that plays in real time must still be fed. */
static gboolean
is_starving (GstBaseTransform *trans)
{
  const GstGpuTransformPrivate *priv = get_private (trans);

  return gst_gpu_outlet_n_held (priv->outlet) > 1 && !is_live (trans) &&
      g_get_monotonic_time () - priv->last_push > LONGEST_GAP;
}

/* A live stream's delay counts from its oldest buffer. Whichever stream's time is up first submits
 * the work of all, which is how they come to share a switch of the GPU. */
static void
arm_timer (GstBaseTransform *trans)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  const gint64 delay = (gint64) GST_TIME_AS_USECONDS (priv->max_delay);
  const guint n_held = gst_gpu_outlet_n_held (priv->outlet);

  priv->armed = g_get_monotonic_time ();
  if (n_held > 0 && (delay == 0 || !is_live (trans)))
    gst_gpu_idle_timer_set (priv->timer, priv->armed + IDLE_TIME);
  else if (n_held == 1)
    gst_gpu_idle_timer_set (priv->timer, priv->armed + delay);
}

static gboolean
process (GstGpuTransform *self, GstBuffer *buffer, GError **error)
{
  GstGpuTransformPrivate *priv = get_private (self);
  const GstGpuTransformClass *klass = GST_GPU_TRANSFORM_GET_CLASS (self);
  const guint64 copies = priv->stats.copies;
  g_auto (GstGpuData) input = { 0 };
  g_auto (GstGpuData) output = { 0 };

  if (!gst_gpu_inlet_receive (priv->inlet, buffer, &input, error) ||
      (klass->process && !klass->process (self, buffer, &input, &output, error)))
    return FALSE;

  const GstGpuData *result = klass->process ? &output : &input;
  GstBuffer *shell = gst_gpu_shell_new (buffer, &priv->in_format, &priv->out_format);

  /* GStreamer cannot see that two views are one memory. While another branch has the input, neither
   * may be written in place. */
  if (result->allocation == input.allocation && priv->stats.copies == copies &&
      !gst_gpu_buffer_is_exclusive (buffer))
    gst_buffer_add_parent_buffer_meta (shell, buffer);

  if (result->allocation->mirror && priv->cuda)
    priv->stats.copies++;
  priv->stats.buffers++;
  return gst_gpu_outlet_send (priv->outlet, result, shell, error);
}

static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **outbuf)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  GstBuffer *buffer = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GError) error = NULL;

  *outbuf = NULL;
  if (!priv->outlet && priv->flow == GST_FLOW_OK)
    priv->flow = GST_FLOW_NOT_NEGOTIATED;

  if (buffer && (priv->flow == GST_FLOW_OK || priv->flow == GST_FLOW_NOT_LINKED) && priv->outlet) {
    const gboolean ok = process (GST_GPU_TRANSFORM (trans), buffer, &error);

    gst_clear_buffer (&buffer);
    if (!ok) {
      /* What came before the bad buffer is still good. */
      drain (trans);
      return fail (trans, error);
    }
    hand_on (trans, get_depth (trans), G_MAXUINT);
    if (is_starving (trans))
      hand_on (trans, 1, 1);
    arm_timer (trans);
  }
  gst_clear_buffer (&buffer);

  const GstFlowReturn flow = priv->flow;
  if (flow != GST_FLOW_ERROR)
    priv->flow = GST_FLOW_OK;
  return flow;
}

static void
clear_ends (GstGpuTransformPrivate *priv)
{
  g_clear_pointer (&priv->outlet, gst_gpu_outlet_free);
  g_clear_pointer (&priv->inlet, gst_gpu_inlet_free);
}

static gboolean
configure (GstGpuTransform *self, GstCaps *in_caps, GstCaps *out_caps, GError **error)
{
  GstGpuTransformPrivate *priv = get_private (self);
  const GstGpuTransformClass *klass = GST_GPU_TRANSFORM_GET_CLASS (self);

  clear_ends (priv);
  if (!gst_gpu_format_from_caps (&priv->in_format, in_caps, error) ||
      !gst_gpu_format_from_caps (&priv->out_format, out_caps, error) ||
      (klass->configure && !klass->configure (self, in_caps, out_caps, error)))
    return FALSE;

  priv->inlet = gst_gpu_inlet_new (
      GST_ELEMENT (self), priv->device, priv->cuda, &priv->in_format, &priv->stats, error);
  if (!priv->inlet)
    return FALSE;
  priv->outlet = gst_gpu_outlet_new (
      GST_BASE_TRANSFORM_SRC_PAD (self), priv->device, priv->cuda, &priv->out_format, &priv->stats);
  priv->knows_liveness = FALSE;
  return TRUE;
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *in_caps, GstCaps *out_caps)
{
  g_autoptr (GError) error = NULL;

  drain (trans);
  if (configure (GST_GPU_TRANSFORM (trans), in_caps, out_caps, &error))
    return TRUE;
  fail (trans, error);
  return FALSE;
}

static gboolean
propose_allocation (GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  if (priv->inlet)
    gst_gpu_inlet_propose_allocation (priv->inlet, query);
  return priv->inlet != NULL;
}

static gboolean
decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  if (!priv->outlet)
    return FALSE;
  if (gst_gpu_outlet_decide_allocation (priv->outlet, query, &error))
    return TRUE;
  fail (trans, error);
  return FALSE;
}

/* After our own error, spare the user a second one about negotiation. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  const GstGpuTransformPrivate *priv = get_private (trans);
  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_CLASS (parent_class)->submit_input_buffer (trans, is_discont, input);

  return flow == GST_FLOW_NOT_NEGOTIATED && priv->flow == GST_FLOW_ERROR ? priv->flow : flow;
}

static gboolean
sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    if (priv->outlet)
      gst_gpu_outlet_discard (priv->outlet);
    priv->flow = GST_FLOW_OK;
    gst_gpu_forget_stream_error (GST_ELEMENT (trans));
  } else if (GST_EVENT_IS_SERIALIZED (event)) {
    drain_and_report (trans);
    /* Downstream may have ended the last stream, but not this one. */
    if (priv->flow == GST_FLOW_EOS &&
        (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START ||
            GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT))
      priv->flow = GST_FLOW_OK;
    if (priv->flow == GST_FLOW_NOT_LINKED && GST_EVENT_TYPE (event) == GST_EVENT_EOS &&
        !gst_pad_is_linked (trans->srcpad))
      GST_ELEMENT_FLOW_ERROR (trans, priv->flow);
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static void
add_latency (GstQuery *query, GstClockTime delay)
{
  GstClockTime min;
  GstClockTime max;
  gboolean live;

  gst_query_parse_latency (query, &live, &min, &max);
  if (live)
    gst_query_set_latency (
        query, live, min + delay, GST_CLOCK_TIME_IS_VALID (max) ? max + delay : max);
}

static gboolean
query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  if (gst_gpu_contexts_handle_query (get_private (trans)->contexts, query))
    return TRUE;
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED (query))
    drain (trans);
  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    add_latency (query, get_private (trans)->max_delay);
  return TRUE;
}

static gboolean
start (GstBaseTransform *trans)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  gst_gpu_stats_reset (&priv->stats);
  gst_gpu_forget_stream_error (GST_ELEMENT (trans));
  /* The timer may still be due from the last stream. */
  GST_PAD_STREAM_LOCK (trans->sinkpad);
  priv->flow = GST_FLOW_OK;
  GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  return TRUE;
}

static gboolean
stop (GstBaseTransform *trans)
{
  GST_PAD_STREAM_LOCK (trans->sinkpad);
  clear_ends (get_private (trans));
  GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  return TRUE;
}

static void
close_devices (GstGpuTransformPrivate *priv)
{
  /* A call in progress may set the timer again, so the pointer must outlast it. */
  if (priv->timer)
    gst_gpu_idle_timer_free (priv->timer);
  priv->timer = NULL;
  g_clear_pointer (&priv->device, gst_gpu_device_unref);
  g_clear_pointer (&priv->cuda, gst_object_unref);
  gst_gpu_contexts_close (priv->contexts);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstGpuTransformPrivate *priv = get_private (element);

  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !priv->device) {
    g_autoptr (GError) error = NULL;

    priv->device = gst_gpu_contexts_open (priv->contexts, &priv->cuda, &error);
    if (!priv->device) {
      gst_gpu_post_error (element, error);
      return GST_STATE_CHANGE_FAILURE;
    }
    priv->timer = gst_gpu_idle_timer_new (on_idle, element);
  }

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    close_devices (priv);
  return result;
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_gpu_contexts_set_context (get_private (element)->contexts, context);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

void
gst_gpu_transform_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGpuTransformPrivate *priv = get_private (object);

  switch (id) {
    case PROP_MAX_IN_FLIGHT:
      priv->max_in_flight = g_value_get_uint (value);
      break;
    case PROP_MAX_DELAY:
      priv->max_delay = g_value_get_uint64 (value);
      break;
    case PROP_CUDA_DEVICE_ID:
      gst_gpu_contexts_set_cuda_device_id (priv->contexts, g_value_get_int (value));
      break;
    case PROP_DEVICE:
      gst_gpu_contexts_set_selector (priv->contexts, g_value_get_string (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

void
gst_gpu_transform_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGpuTransformPrivate *priv = get_private (object);

  switch (id) {
    case PROP_STATS:
      g_value_take_boxed (value, gst_gpu_stats_to_structure (&priv->stats));
      break;
    case PROP_MAX_IN_FLIGHT:
      g_value_set_uint (value, priv->max_in_flight);
      break;
    case PROP_MAX_DELAY:
      g_value_set_uint64 (value, priv->max_delay);
      break;
    case PROP_CUDA_DEVICE_ID:
      g_value_set_int (value, gst_gpu_contexts_get_cuda_device_id (priv->contexts));
      break;
    case PROP_DEVICE:
      g_value_take_string (value, gst_gpu_contexts_get_selector (priv->contexts));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

void
gst_gpu_transform_class_install (GstGpuTransformClass *klass, GstGpuProperties properties)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_gpu_transform_set_property;
  object_class->get_property = gst_gpu_transform_get_property;

  if (properties & GST_GPU_PROPERTY_MAX_IN_FLIGHT)
    g_object_class_install_property (
        object_class, PROP_MAX_IN_FLIGHT, gst_gpu_outlet_depth_param_spec ());
  if (properties & GST_GPU_PROPERTY_MAX_DELAY)
    g_object_class_install_property (object_class, PROP_MAX_DELAY,
        g_param_spec_uint64 ("max-delay", "Maximum delay",
            "How long, in nanoseconds, a live stream's buffers may be held back so that the "
            "streams "
            "of a process share the GPU's switches between CUDA and Vulkan",
            0, GST_SECOND, 0,
            G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY | G_PARAM_STATIC_STRINGS));
  if (properties & GST_GPU_PROPERTY_CUDA_DEVICE_ID)
    g_object_class_install_property (
        object_class, PROP_CUDA_DEVICE_ID, gst_gpu_contexts_cuda_device_id_param_spec ());
  if (properties & GST_GPU_PROPERTY_DEVICE)
    g_object_class_install_property (
        object_class, PROP_DEVICE, gst_gpu_contexts_selector_param_spec ());
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (parent_class)->constructed (object);
  get_private (object)->contexts =
      gst_gpu_contexts_new (GST_ELEMENT (object), GST_GPU_TRANSFORM_GET_CLASS (object)->uses_cuda);
}

static void
finalize (GObject *object)
{
  close_devices (get_private (object));
  gst_gpu_contexts_free (get_private (object)->contexts);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

/* Never called, but without it the base class stays in passthrough. */
static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *input, GstBuffer *output)
{
  g_return_val_if_reached (GST_FLOW_ERROR);
}

static void
gst_gpu_transform_class_init (GstGpuTransformClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  object_class->get_property = gst_gpu_transform_get_property;
  g_object_class_install_property (object_class, PROP_STATS, gst_gpu_stats_param_spec ());

  element_class->change_state = change_state;
  element_class->set_context = set_context;

  trans_class->start = start;
  trans_class->stop = stop;
  trans_class->set_caps = set_caps;
  trans_class->propose_allocation = propose_allocation;
  trans_class->decide_allocation = decide_allocation;
  trans_class->sink_event = sink_event;
  trans_class->query = query;
  trans_class->submit_input_buffer = submit_input_buffer;
  trans_class->generate_output = generate_output;
  trans_class->transform = transform;

  gst_type_mark_as_plugin_api (GST_TYPE_GPU_TRANSFORM, 0);
}

static void
gst_gpu_transform_init (GstGpuTransform *self)
{
  gst_gpu_unlent_watch (GST_BASE_TRANSFORM_SRC_PAD (self));
}

#include "transform.h"

#include "upload.h"

#include <gst/gpubridge/internal/memory/loan.h>
#include <gst/gpubridge/internal/util/deadline.h>

/* How long input may pause before the buffers in flight are handed on. */
#define IDLE_TIME (2 * G_TIME_SPAN_MILLISECOND)
/* How long output may pause while input keeps coming. */
#define LONGEST_GAP (10 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  GstGpuBase base;
  /* From PAUSED on. */
  GstGpuDeadline *timer;
  _Atomic gint64 armed;
  /* The latency of waiting for the next frame. */
  _Atomic GstClockTime lookahead;

  /* Under the sink pad's stream lock. */
  GstGpuEndpoint *upload;
  /* Whether an error has been posted for the present caps. */
  gboolean refused;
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

/* Only the first failure is posted. */
static GstFlowReturn
fail (gpointer self, const GError *error)
{
  GstGpuTransformPrivate *priv = get_private (self);

  if (priv->flow != GST_FLOW_ERROR)
    gst_gpu_error_post_stream (self, error);
  if (priv->base.download)
    gst_gpu_download_discard (priv->base.download);
  return priv->flow = GST_FLOW_ERROR;
}

/* Pushes at most @most, until fewer than @depth are held. The base class does not get to push,
 * because it would put the newest input's DISCONT flag on the oldest result. */
static void
push_held (GstBaseTransform *trans, guint depth, guint most)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  g_autoptr (GError) error = NULL;
  GstBuffer *buffer;

  for (guint i = 0; i < most && priv->base.download; i++) {
    if (!gst_gpu_download_pop (priv->base.download, depth, &buffer, &error))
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
      gst_gpu_download_discard (priv->base.download);
  }
}

static void
drain (GstBaseTransform *trans)
{
  push_held (trans, 1, G_MAXUINT);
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

    gst_gpu_deadline_set (priv->timer, now + CLAMP (now - priv->armed, IDLE_TIME, G_USEC_PER_SEC));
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
  const guint depth = priv->base.max_in_flight;

  if (depth > 0 || !priv->base.download->endpoint->method->holds_back)
    return depth;
  return is_live (trans) && priv->base.max_delay == 0 ? 1 : 0;
}

/* While the depth builds up, a sink that plays in real time must still be fed. */
static gboolean
is_starving (GstBaseTransform *trans)
{
  const GstGpuTransformPrivate *priv = get_private (trans);

  return priv->base.download->held.length > 1 && !is_live (trans) &&
      g_get_monotonic_time () - priv->last_push > LONGEST_GAP;
}

/* A live stream's delay counts from its oldest buffer. Whichever stream's time is up first submits
 * the work of all, which is how they come to share a switch of the GPU. */
static void
arm_timer (GstBaseTransform *trans)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  const gint64 delay = (gint64) GST_TIME_AS_USECONDS (priv->base.max_delay);
  const guint n_held = priv->base.download->held.length;

  priv->armed = g_get_monotonic_time ();
  if (n_held > 0 && (delay == 0 || !is_live (trans)))
    gst_gpu_deadline_set (priv->timer, priv->armed + IDLE_TIME);
  else if (n_held == 1)
    gst_gpu_deadline_set (priv->timer, priv->armed + delay);
}

static void
renew_tags (GstBaseTransform *trans)
{
  GstGpuTags *tags = &get_private (trans)->base.tags;

  if (gst_gpu_tags_are_stale (tags)) {
    drain (trans);
    gst_pad_push_event (trans->srcpad, gst_gpu_tags_renew (tags));
  }
}

/* Makes the outputs of one input: @data, with the times and metas of @buffer. */
static GstFlowReturn
emit (GstBaseTransform *trans, GstBuffer *buffer, const GstGpuData *data, gboolean is_shared,
    GError **error)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  GstGpuBase *base = &priv->base;
  const GstGpuDataList inputs = { 1, { *data } };

  base->parts[0] = gst_gpu_part_get (buffer);
  base->subframe = 0;
  for (guint n; base->subframe < (n = gst_gpu_base_get_pace (base).n_subframes);) {
    const GstGpuStreamInfo *info = &priv->upload->info;
    g_autoptr (GstBuffer) part =
        gst_gpu_neighbours_describe_subframe (&base->neighbours, buffer, info, base->subframe, n);
    const GstGpuProcessResult result =
        gst_gpu_base_process (base, &trans->segment, part, info, &inputs, is_shared, error);

    if (result == GST_GPU_PROCESS_FAILED)
      return GST_FLOW_ERROR;
    if (result == GST_GPU_PROCESS_DONE) {
      base->subframe++;
      continue;
    }
    gst_base_transform_reconfigure_src (trans);
    if (!gst_base_transform_reconfigure (trans) || !priv->upload) {
      if (priv->flow == GST_FLOW_ERROR)
        return priv->flow;
      return GST_PAD_IS_FLUSHING (trans->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    }
    gst_gpu_loan_move (data, priv->upload);
    renew_tags (trans);
  }
  return GST_FLOW_OK;
}

/* Emits the frame that is waiting for the next one, if there is any, and moves on. */
static GstFlowReturn
advance (GstBaseTransform *trans, GError **error)
{
  GstGpuNeighbours *neighbours = &get_private (trans)->base.neighbours;
  const GstFlowReturn flow = neighbours->metadata
      ? emit (trans, neighbours->metadata, &neighbours->current, FALSE, error)
      : GST_FLOW_OK;

  gst_gpu_neighbours_advance (neighbours);
  return flow;
}

/* What comes next is no neighbour of what came before. */
static GstFlowReturn
end_run (GstBaseTransform *trans, GError **error)
{
  const GstFlowReturn flow = advance (trans, error);

  gst_gpu_neighbours_clear (&get_private (trans)->base.neighbours);
  return flow;
}

/* Waiting for the next frame takes as long as the longest one lasts. */
static void
note_lookahead (GstBaseTransform *trans, GstBuffer *buffer, gboolean looks_ahead)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  const GstClockTime duration = looks_ahead
      ? gst_gpu_neighbours_get_duration (&priv->base.neighbours, buffer, &priv->upload->info)
      : 0;

  if (looks_ahead ? GST_CLOCK_TIME_IS_VALID (duration) && duration > priv->lookahead
                  : priv->lookahead > 0) {
    priv->lookahead = duration;
    gst_element_post_message (GST_ELEMENT (trans), gst_message_new_latency (GST_OBJECT (trans)));
  }
}

static GstFlowReturn
process (GstBaseTransform *trans, GstBuffer *buffer, GError **error)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  GstGpuNeighbours *neighbours = &priv->base.neighbours;
  const GstGpuPace pace = gst_gpu_base_get_pace (&priv->base);
  const gboolean needs_neighbours = pace.looks_back || pace.looks_ahead;
  GstFlowReturn flow = GST_FLOW_OK;
  g_auto (GstGpuData) data = { 0 };

  if ((!needs_neighbours || GST_BUFFER_IS_DISCONT (buffer)) &&
      (flow = end_run (trans, error)) != GST_FLOW_OK)
    return flow;

  const guint64 copies = priv->upload->n_copies;
  if (!gst_gpu_upload_perform (priv->upload, buffer, &data, error) ||
      (needs_neighbours &&
          !gst_gpu_neighbours_add (neighbours, buffer, &priv->upload->info, &data, error)))
    return GST_FLOW_ERROR;
  note_lookahead (trans, neighbours->metadata ?: buffer, pace.looks_ahead);
  if (!needs_neighbours)
    return emit (trans, buffer, &data,
        priv->upload->n_copies == copies && !gst_gpu_endpoint_is_exclusive (buffer), error);

  gst_gpu_data_clear (&data);
  flow = advance (trans, error);
  return flow == GST_FLOW_OK && !pace.looks_ahead ? advance (trans, error) : flow;
}

static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **outbuf)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  GstBuffer *buffer = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GError) error = NULL;

  *outbuf = NULL;
  if (!priv->base.download && priv->flow == GST_FLOW_OK)
    priv->flow = GST_FLOW_NOT_NEGOTIATED;

  if (buffer && (priv->flow == GST_FLOW_OK || priv->flow == GST_FLOW_NOT_LINKED) &&
      priv->base.download) {
    const GstFlowReturn processed = process (trans, buffer, &error);

    gst_clear_buffer (&buffer);
    if (error) {
      /* What came before the bad buffer is still good. */
      drain (trans);
      return fail (trans, error);
    }
    if (processed != GST_FLOW_OK)
      return processed;
    push_held (trans, get_depth (trans), G_MAXUINT);
    if (is_starving (trans))
      push_held (trans, 1, 1);
    arm_timer (trans);
  }
  gst_clear_buffer (&buffer);

  const GstFlowReturn flow = priv->flow;
  if (flow != GST_FLOW_ERROR)
    priv->flow = GST_FLOW_OK;
  return flow;
}

/* Rules nothing out, so that the base class always comes to fixate_caps(), which can say why. */
static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) all = gst_pad_get_pad_template_caps (trans->srcpad);
  return filter ? gst_caps_intersect (filter, all) : g_steal_pointer (&all);
}

static GstCaps *
fixate_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *othercaps)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  g_autoptr (GError) error = NULL;
  GstCaps *output = priv->base.processor->fixate (priv->base.self, &caps, 1, &error);

  gst_caps_unref (othercaps);
  /* A refused caps event is sent again with each buffer. */
  if (!output && !priv->refused)
    gst_gpu_error_post (GST_ELEMENT (trans), error);
  priv->refused = !output;
  return output ? output : gst_caps_new_empty ();
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *in_caps, GstCaps *out_caps)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  GstGpuBase *base = &priv->base;
  g_autoptr (GError) error = NULL;

  drain (trans);
  priv->knows_liveness = FALSE;
  g_clear_pointer (&priv->upload, gst_gpu_endpoint_free);
  if (gst_gpu_base_configure (base, &in_caps, 1, out_caps, &error))
    priv->upload =
        gst_gpu_base_new_upload (base, trans->sinkpad, in_caps, GST_GPU_BORROW_BRIEFLY, &error);
  if (priv->upload)
    return TRUE;
  g_clear_pointer (&base->download, gst_gpu_download_free);
  fail (trans, error);
  return FALSE;
}

static gboolean
propose_allocation (GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  if (priv->upload)
    priv->upload->method->propose (priv->upload, query);
  return priv->upload != NULL;
}

static gboolean
decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  if (!priv->base.download)
    return FALSE;
  if (gst_gpu_download_decide_allocation (priv->base.download, query, &error))
    return TRUE;
  fail (trans, error);
  return FALSE;
}

/* An array is data, of which nothing may go missing. */
static gboolean
may_drop (const GstGpuTransformPrivate *priv)
{
  const GstGpuBase *base = &priv->base;

  return priv->upload && priv->upload->info.is_video && base->download &&
      base->download->endpoint->info.is_video &&
      (!base->processor->may_skip || base->processor->may_skip (base->self));
}

static GstFlowReturn
submit_without_qos (GstBaseTransform *trans, GstBuffer *input)
{
  if (gst_base_transform_reconfigure (trans)) {
    trans->queued_buf = input;
    return GST_FLOW_OK;
  }
  gst_buffer_unref (input);
  return GST_PAD_IS_FLUSHING (trans->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
}

/* After our own error, spare the user a second one about negotiation. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *trans, gboolean is_discont, GstBuffer *input)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  const GstFlowReturn flow = may_drop (priv)
      ? GST_BASE_TRANSFORM_CLASS (parent_class)->submit_input_buffer (trans, is_discont, input)
      : submit_without_qos (trans, input);

  priv->base.discont |= flow == GST_BASE_TRANSFORM_FLOW_DROPPED;
  return flow == GST_FLOW_NOT_NEGOTIATED && priv->flow == GST_FLOW_ERROR ? priv->flow : flow;
}

static void
end_run_before (GstBaseTransform *trans, const GstEvent *event)
{
  GstGpuTransformPrivate *priv = get_private (trans);
  g_autoptr (GError) error = NULL;

  if (!gst_gpu_neighbours_are_parted_by (event))
    return;
  if (!priv->upload || !priv->base.download ||
      (priv->flow != GST_FLOW_OK && priv->flow != GST_FLOW_NOT_LINKED))
    gst_gpu_neighbours_clear (&priv->base.neighbours);

  const GstFlowReturn flow = end_run (trans, &error);
  if (error) {
    drain (trans);
    fail (trans, error);
  } else if (flow != GST_FLOW_OK) {
    priv->flow = flow;
  }
}

static gboolean
sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    gst_gpu_base_flush (&priv->base);
    priv->flow = GST_FLOW_OK;
  } else if (GST_EVENT_IS_SERIALIZED (event)) {
    end_run_before (trans, event);
    drain_and_report (trans);
    if (gst_gpu_base_follow_event (&priv->base, event))
      event = gst_gpu_tags_rewrite (&priv->base.tags, event);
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

/* The base class counts only the buffers that it has pushed itself. */
static gboolean
post_message (GstElement *element, GstMessage *message)
{
  guint64 dropped;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_QOS) {
    gst_message_parse_qos_stats (message, NULL, NULL, &dropped);
    gst_message_set_qos_stats (
        message, GST_FORMAT_BUFFERS, get_private (element)->base.stats.buffers, dropped);
  }
  return GST_ELEMENT_CLASS (parent_class)->post_message (element, message);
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
  if (gst_gpu_base_query (&get_private (trans)->base,
          direction == GST_PAD_SINK ? trans->sinkpad : trans->srcpad, query))
    return TRUE;
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED (query))
    drain (trans);
  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    add_latency (query, get_private (trans)->base.max_delay + get_private (trans)->lookahead);
  return TRUE;
}

static gboolean
start (GstBaseTransform *trans)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  if (!gst_gpu_base_start (&priv->base))
    return FALSE;
  priv->flow = GST_FLOW_OK;
  priv->refused = FALSE;
  priv->lookahead = 0;
  priv->timer = gst_gpu_deadline_new (on_idle, trans);
  return TRUE;
}

static gboolean
stop (GstBaseTransform *trans)
{
  GstGpuTransformPrivate *priv = get_private (trans);

  GST_PAD_STREAM_LOCK (trans->sinkpad);
  /* A call in progress may set the timer again, so the pointer must outlast it. */
  if (priv->timer)
    gst_gpu_deadline_free (priv->timer);
  priv->timer = NULL;
  gst_gpu_base_stop (&priv->base);
  g_clear_pointer (&priv->upload, gst_gpu_endpoint_free);
  GST_PAD_STREAM_UNLOCK (trans->sinkpad);
  return TRUE;
}

void
gst_gpu_transform_setup_class (GstGpuTransformClass *klass, const GstGpuProcessor *processor)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_gpu_base_setup_class (element_class, processor);
  gst_gpu_base_add_pad (element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_TYPE_PAD);
  gst_gpu_base_add_pad (element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_TYPE_PAD);
  if (processor->fixate) {
    GST_BASE_TRANSFORM_CLASS (klass)->transform_caps = transform_caps;
    GST_BASE_TRANSFORM_CLASS (klass)->fixate_caps = fixate_caps;
  }
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (parent_class)->constructed (object);
  gst_gpu_base_init (&get_private (object)->base, GST_ELEMENT (object),
      GST_BASE_TRANSFORM_SRC_PAD (object), parent_class);
  get_private (object)->base.keeps_pace = TRUE;
  if (get_private (object)->base.processor->may_skip)
    gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (object), TRUE);
}

static void
finalize (GObject *object)
{
  gst_gpu_base_clear (&get_private (object)->base);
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

  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  GST_ELEMENT_CLASS (klass)->post_message = post_message;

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
}

#include "aggregator.h"

#include "outputtimes.h"

/* How late a live leader must be before another pad sets the time, so that jitter changes nothing.
 */
#define STALL (200 * GST_MSECOND)

/* All but the properties belongs to the aggregator's thread, unless that is stopped. */
typedef struct {
  GstGpuBase base;
  GstAggregator *aggregator;

  /* What was negotiated, if there is a download. */
  GstCaps *input_caps[GST_GPU_MAX_INPUTS];
  guint n_inputs;
  gboolean must_negotiate;
  GstSegment segment;

  GstGpuOutputTimes times;
  gboolean is_stalled;
  gboolean has_spare_pads;
  /* In monotonic time, or 0 once more pads could not mend an error. */
  gint64 pad_deadline;
} GstGpuAggregatorPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstGpuAggregator, gst_gpu_aggregator, GST_TYPE_AGGREGATOR)
#define parent_class GST_AGGREGATOR_CLASS (gst_gpu_aggregator_parent_class)

static GstGpuAggregatorPrivate *
get_private (gpointer object)
{
  return gst_gpu_aggregator_get_instance_private (object);
}

static GstFlowReturn
fail (GstGpuAggregatorPrivate *priv, const GError *error)
{
  gst_gpu_error_post_stream (GST_ELEMENT (priv->aggregator), error);
  return GST_FLOW_ERROR;
}

/* Pushes results until fewer than @depth are held. */
static GstFlowReturn
push_results (GstGpuAggregatorPrivate *priv, guint depth)
{
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_OK;
  GstBuffer *buffer;

  while (priv->base.download && flow == GST_FLOW_OK) {
    if (!gst_gpu_download_pop (priv->base.download, depth, &buffer, &error))
      flow = fail (priv, error);
    else if (!buffer)
      return GST_FLOW_OK;
    else
      flow = gst_aggregator_finish_buffer (priv->aggregator, buffer);
  }
  if (priv->base.download)
    gst_gpu_download_discard (priv->base.download);
  return flow;
}

/* So that an event does not overtake the results that are held back. */
static GstFlowReturn
drain (GstGpuAggregatorPrivate *priv)
{
  return push_results (priv, 1);
}

/* Of the buffer that the next run takes from pad @i. */
static GstCaps *
get_caps (const GstGpuInputs *pads, guint i)
{
  return pads->pads[i] == pads->leader ? pads->leader->next_caps : pads->pads[i]->caps;
}

static gboolean
caps_have_changed (const GstGpuAggregatorPrivate *priv, const GstGpuInputs *pads)
{
  gboolean changed = pads->n != priv->n_inputs;

  for (guint i = 0; i < pads->n && !changed; i++)
    changed = get_caps (pads, i) != priv->input_caps[i];
  return changed;
}

/* Fills @inputs, of which the first has the output's frame rate and is returned to be dropped. */
static GstCaps *
list_caps (const GstGpuAggregatorPrivate *priv, const GstGpuInputs *pads, GstCaps **inputs,
    GstGpuOutputRate *rate)
{
  for (guint i = 1; i < pads->n; i++)
    inputs[i] = get_caps (pads, i);
  return inputs[0] =
             gst_gpu_output_rate_choose (rate, priv->aggregator->srcpad, get_caps (pads, 0));
}

static GstFlowReturn
renegotiate (GstGpuAggregatorPrivate *priv, const GstGpuInputs *pads, GError **error)
{
  const GstFlowReturn flow = drain (priv);

  if (flow != GST_FLOW_OK)
    return flow;
  priv->must_negotiate = FALSE;
  priv->n_inputs = pads->n;
  for (guint i = 0; i < pads->n; i++)
    gst_caps_replace (&priv->input_caps[i], get_caps (pads, i));
  g_clear_pointer (&priv->base.download, gst_gpu_download_free);

  GstCaps *inputs[GST_GPU_MAX_INPUTS];
  g_autoptr (GstCaps) first = list_caps (priv, pads, inputs, &priv->times.rate);
  g_autoptr (GstCaps) caps = priv->base.processor->fixate (priv->base.self, inputs, pads->n, error);
  if (!caps || !gst_gpu_base_configure (&priv->base, inputs, pads->n, caps, error))
    return GST_FLOW_ERROR;
  gst_aggregator_set_src_caps (priv->aggregator, caps);
  /* The base class drops tags, but the output lies on its side if the first input does. */
  if (gst_gpu_tags_are_stale (&priv->base.tags))
    gst_pad_push_event (priv->aggregator->srcpad, gst_gpu_tags_renew (&priv->base.tags));

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (priv->aggregator->srcpad, query);
  return gst_gpu_download_decide_allocation (priv->base.download, query, error) ? GST_FLOW_OK
                                                                                : GST_FLOW_ERROR;
}

static GstFlowReturn
follow_segment (GstGpuAggregatorPrivate *priv, const GstSegment *segment)
{
  GstSegment wanted = *segment;

  /* The aggregator advances it with each buffer. */
  wanted.position = wanted.rate < 0 ? wanted.stop : wanted.start;
  if (gst_segment_is_equal (&wanted, &priv->segment))
    return GST_FLOW_OK;

  const GstFlowReturn flow = drain (priv);
  priv->segment = wanted;
  gst_aggregator_update_segment (priv->aggregator, &wanted);
  return flow;
}

/* Runs the processor on the buffers in hand for @span. @leading has the leader's metadata. */
static GstFlowReturn
process (GstGpuAggregatorPrivate *priv, const GstGpuInputs *pads, GstBuffer *leading,
    GstGpuSpan span, GError **error)
{
  GstSegment segment;
  g_autoptr (GstBuffer) buffer =
      gst_gpu_output_times_stamp (&priv->times, pads, leading, span, &segment);
  GstGpuDataList inputs = { .len = pads->n };

  GstFlowReturn flow = follow_segment (priv, &segment);
  if (flow != GST_FLOW_OK)
    return flow;

  gst_gpu_output_times_advance (&priv->times, pads->leader, span);
  for (guint i = 0; i < pads->n; i++) {
    inputs.items[i] = pads->pads[i]->data;
    priv->base.parts[i] = pads->pads[i]->part;
    pads->pads[i]->used = TRUE;
  }
  gst_aggregator_selected_samples (priv->aggregator, GST_BUFFER_PTS (buffer),
      GST_BUFFER_DTS (buffer), GST_BUFFER_DURATION (buffer), NULL);

  GstGpuProcessResult result;
  while ((result = gst_gpu_base_process (&priv->base, &segment, buffer, &pads->leader->info,
              &inputs, FALSE, error)) == GST_GPU_PROCESS_NEGOTIATE) {
    if ((flow = renegotiate (priv, pads, error)) != GST_FLOW_OK)
      return flow;
  }
  return result == GST_GPU_PROCESS_DONE ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static GstFlowReturn
pass_gap (GstGpuAggregatorPrivate *priv, GstGpuAggregatorPad *leader, GstBuffer *gap)
{
  const GstFlowReturn flow = drain (priv);
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (priv->aggregator->srcpad, GST_EVENT_SEGMENT, 0);

  gst_aggregator_pad_drop_buffer (&leader->parent);
  leader->span = gst_gpu_aggregator_pad_span_of (leader, gap);
  gst_gpu_output_times_advance (&priv->times, leader, leader->span);
  if (flow == GST_FLOW_OK && segment)
    gst_pad_push_event (priv->aggregator->srcpad,
        gst_event_new_gap (GST_BUFFER_PTS (gap), GST_BUFFER_DURATION (gap)));
  return flow;
}

/* Video runs on through the leader's gap, or its full pad would block a source that feeds both. */
static gboolean
keeps_up_in_gap (GstGpuAggregatorPad *pad, const GstGpuAggregatorPad *leader, GstClockTime time)
{
  return pad->info.is_video && leader->info.is_video && GST_CLOCK_TIME_IS_VALID (time) &&
      !gst_aggregator_pad_is_eos (&pad->parent);
}

/* Gets in hand what the other pads have for @buffer, which is the leader's next or NULL at its end.
 */
static GstFlowReturn
align (GstGpuAggregatorPrivate *priv, const GstGpuInputs *pads, GstBuffer *buffer, gboolean late,
    GError **error)
{
  GstGpuAggregatorPad *leader = pads->leader;
  const gboolean is_gap = buffer && gst_gpu_aggregator_pad_is_gap (buffer);
  const GstGpuSpan own = buffer ? gst_gpu_aggregator_pad_span_of (leader, buffer) : leader->span;
  const GstGpuSpan span = is_gap ? own : gst_gpu_output_times_next (&priv->times, own);
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; i < pads->n; i++) {
    GstGpuAggregatorPad *pad = pads->pads[i];
    if (pad == leader || (is_gap && !keeps_up_in_gap (pad, leader, span.start)))
      continue;

    const GstGpuAlign result = buffer
        ? gst_gpu_aggregator_pad_follow (pad, leader, span, late, error)
        : gst_gpu_aggregator_pad_finish (pad, leader, priv->times.position, error);
    if (result == GST_GPU_ALIGN_ERROR ||
        (result == GST_GPU_ALIGN_ABSENT && !is_gap &&
            !gst_gpu_aggregator_pad_take_blank (pad, leader, &priv->base, error)))
      return GST_FLOW_ERROR;
    if (result == GST_GPU_ALIGN_WAIT && !is_gap)
      flow = GST_AGGREGATOR_FLOW_NEED_DATA;
  }
  return flow;
}

/* Gets the leader's @buffer in hand. At a rate of downstream's it may be there already. */
static gboolean
take_leading (
    GstGpuAggregatorPrivate *priv, GstGpuAggregatorPad *leader, GstBuffer *buffer, GError **error)
{
  const GstGpuSpan own = gst_gpu_aggregator_pad_span_of (leader, buffer);

  return (gst_gpu_output_times_retimes (&priv->times, own) &&
             gst_gpu_aggregator_pad_can_show_again (leader) && leader->span.start == own.start &&
             leader->span.end == own.end) ||
      gst_gpu_aggregator_pad_take (leader, buffer, error);
}

/* At a rate of downstream's, @buffer stays in the queue until it is past, and the frame before it
 * stays up until it begins. */
static GstFlowReturn
show (GstGpuAggregatorPrivate *priv, const GstGpuInputs *pads, GstBuffer *buffer, GError **error)
{
  GstGpuAggregatorPad *leader = pads->leader;
  const GstGpuSpan own = gst_gpu_aggregator_pad_span_of (leader, buffer);
  const GstGpuSpan span = gst_gpu_output_times_next (&priv->times, own);

  if (!gst_gpu_output_times_retimes (&priv->times, own)) {
    gst_aggregator_pad_drop_buffer (&leader->parent);
  } else if (own.start > span.start + GST_GPU_TIME_TOLERANCE) {
    if (gst_gpu_aggregator_pad_can_show_again (leader))
      return process (priv, pads, leader->metadata, span, error);
    priv->times.position = own.start - GST_GPU_TIME_TOLERANCE;
    return GST_FLOW_OK;
  }
  return take_leading (priv, leader, buffer, error) ? process (priv, pads, buffer, span, error)
                                                    : GST_FLOW_ERROR;
}

static gboolean
retract_blanks (const GstGpuInputs *pads)
{
  gboolean any = FALSE;

  for (guint i = 0; i < pads->n; i++)
    any |= gst_gpu_aggregator_pad_retract_blank (pads->pads[i]);
  return any;
}

/* Pads that were added while playing stay out of @pads until the processor can take them. */
static void
leave_out_spare_pads (GstGpuAggregatorPrivate *priv, GstGpuInputs *pads)
{
  GstCaps *inputs[GST_GPU_MAX_INPUTS] = { NULL };
  g_autoptr (GError) refusal = NULL;
  const gboolean has_warned = priv->has_spare_pads;

  priv->has_spare_pads = FALSE;
  if (!priv->base.download || pads->n <= priv->n_inputs || pads->leader != pads->pads[0])
    return;

  g_autoptr (GstCaps) first = list_caps (priv, pads, inputs, &(GstGpuOutputRate) { 0 });
  g_autoptr (GstCaps) caps =
      priv->base.processor->fixate (priv->base.self, inputs, pads->n, &refusal);
  if (caps)
    return;
  if (!has_warned)
    GST_ELEMENT_WARNING (priv->aggregator, RESOURCE, SETTINGS,
        ("sink_%u is not used until there is a shader that reads it", priv->n_inputs),
        ("%s", refusal->message));
  priv->has_spare_pads = TRUE;
  while (pads->n > priv->n_inputs) {
    pads->pads[--pads->n]->used = TRUE;
    gst_object_unref (pads->pads[pads->n]);
  }
}

static GstFlowReturn
step (GstGpuAggregatorPrivate *priv, GstGpuInputs *pads, gboolean late, GError **error)
{
  GstClockTime time;
  GstGpuAggregatorPad *deputy = late ? gst_gpu_inputs_find_deputy (pads, &time) : NULL;
  GstGpuAggregatorPad *leader = pads->leader = deputy ? deputy : pads->leader;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (&leader->parent);
  const gboolean is_gap = buffer && gst_gpu_aggregator_pad_is_gap (buffer);

  if (!buffer && !gst_aggregator_pad_is_eos (&leader->parent))
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  if (buffer && gst_gpu_output_times_is_past (&priv->times, leader, buffer)) {
    priv->pad_deadline = 0;
    gst_aggregator_pad_drop_buffer (&leader->parent);
    return is_gap || take_leading (priv, leader, buffer, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }
  priv->is_stalled = deputy != NULL;

  GstFlowReturn flow = align (priv, pads, buffer, late, error);
  if (flow == GST_FLOW_ERROR)
    priv->pad_deadline = 0;
  if (flow != GST_FLOW_OK)
    return flow;
  if (!buffer)
    return GST_FLOW_EOS;
  if (is_gap)
    return pass_gap (priv, leader, buffer);

  const GstGpuOutputRate aligned_at = priv->times.rate;
  leave_out_spare_pads (priv, pads);
  /* Caps first, or a shader that came with them would be tried against the old ones. */
  if (leader->upload &&
      (priv->must_negotiate || !priv->base.download || caps_have_changed (priv, pads)))
    flow = renegotiate (priv, pads, error);
  if (*error && retract_blanks (pads)) {
    g_clear_error (error);
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  }
  if (flow != GST_FLOW_OK)
    return flow;

  priv->pad_deadline = 0;
  if (aligned_at.n != priv->times.rate.n || aligned_at.d != priv->times.rate.d)
    return GST_FLOW_OK;
  return show (priv, pads, buffer, error);
}

/* Whether the aggregator will call again at once, so that no result waits for input. */
static gboolean
more_is_queued (const GstGpuInputs *pads)
{
  for (guint i = 0; i < pads->n; i++) {
    if (!gst_aggregator_pad_has_buffer (&pads->pads[i]->parent) &&
        !gst_aggregator_pad_is_eos (&pads->pads[i]->parent))
      return FALSE;
  }
  return TRUE;
}

/* Only a live aggregator has a latency. */
static guint
get_depth (const GstGpuAggregatorPrivate *priv)
{
  const guint max_in_flight = priv->base.max_in_flight;

  if (max_in_flight > 0)
    return max_in_flight;
  return GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (priv->aggregator)) ? 1 : 0;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean late)
{
  GstGpuAggregatorPrivate *priv = get_private (aggregator);
  g_autoptr (GError) error = NULL;
  g_auto (GstGpuInputs) pads = { 0 };
  /* Asked first, since a pad may be linked at any moment. */
  const gboolean may_grow = priv->pad_deadline > 0 &&
      g_get_monotonic_time () < priv->pad_deadline &&
      gst_gpu_inputs_may_grow (GST_ELEMENT (aggregator));
  const GstFlowReturn flow = gst_gpu_inputs_collect (&pads, GST_ELEMENT (aggregator), &error)
      ? step (priv, &pads, late, &error)
      : GST_FLOW_ERROR;

  if (error && may_grow && priv->pad_deadline > 0) {
    g_usleep (GST_GPU_PAD_INTERVAL);
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  }

  /* What came before an error is still good. */
  const gboolean goes_on = flow == GST_FLOW_OK && more_is_queued (&pads);
  const GstFlowReturn pushed = push_results (priv, goes_on ? get_depth (priv) : 1);
  if (error)
    return fail (priv, error);
  return pushed == GST_FLOW_OK ? flow : pushed;
}

/* In a live pipeline, a buffer leaves on time if something can stand in on the other pads. */
static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  const GstGpuAggregatorPrivate *priv = get_private (aggregator);
  g_auto (GstGpuInputs) pads = { 0 };
  GstClockTime time;

  if (!gst_gpu_inputs_collect (&pads, GST_ELEMENT (aggregator), NULL))
    return GST_CLOCK_TIME_NONE;

  GstGpuAggregatorPad *deputy = gst_gpu_inputs_find_deputy (&pads, &time);
  GstGpuAggregatorPad *leader = deputy ? deputy : pads.leader;
  for (guint i = 0; i < pads.n; i++) {
    GstGpuAggregatorPad *pad = pads.pads[i];
    if (pad != leader && !gst_gpu_aggregator_pad_can_wait (pad, leader) &&
        !gst_aggregator_pad_has_buffer (&pad->parent))
      return GST_CLOCK_TIME_NONE;
  }

  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (&leader->parent);
  if (!buffer)
    return GST_CLOCK_TIME_NONE;

  const GstClockTime start =
      gst_gpu_output_times_next (&priv->times, gst_gpu_aggregator_pad_span_of (leader, buffer))
          .start;
  return deputy ? MAX (time, start) + (priv->is_stalled ? 0 : STALL) : start;
}

static void
forget_time (GstGpuAggregatorPrivate *priv)
{
  priv->segment = (GstSegment) { 0 };
  priv->times.position = GST_CLOCK_TIME_NONE;
  priv->is_stalled = FALSE;
}

static gboolean
start (GstAggregator *aggregator)
{
  GstGpuAggregatorPrivate *priv = get_private (aggregator);

  forget_time (priv);
  priv->times.rate = (GstGpuOutputRate) { 0, 1 };
  priv->pad_deadline = g_get_monotonic_time () + GST_GPU_PAD_PATIENCE;
  return gst_gpu_base_start (&priv->base);
}

static gboolean
reset_pad (GstElement *element, GstPad *pad, gpointer data)
{
  gst_gpu_aggregator_pad_reset (GST_GPU_AGGREGATOR_PAD (pad));
  return TRUE;
}

static gboolean
stop (GstAggregator *aggregator)
{
  GstGpuAggregatorPrivate *priv = get_private (aggregator);

  gst_gpu_base_stop (&priv->base);
  gst_element_foreach_sink_pad (GST_ELEMENT (aggregator), reset_pad, NULL);
  for (guint i = 0; i < GST_GPU_MAX_INPUTS; i++)
    gst_clear_caps (&priv->input_caps[i]);
  return TRUE;
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  forget_time (get_private (aggregator));
  gst_gpu_base_flush (&get_private (aggregator)->base);
  return GST_FLOW_OK;
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstGpuAggregatorPrivate *priv = get_private (aggregator);
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  /* Only serialised events come on the aggregator's thread, and not all of those. */
  if (GST_EVENT_IS_SERIALIZED (event) && GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP) {
    drain (priv);
    if (g_str_equal (GST_PAD_NAME (pad), "sink_0"))
      gst_gpu_base_follow_event (&priv->base, event);
  }

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    if (!gst_gpu_aggregator_pad_set_caps (
            GST_GPU_AGGREGATOR_PAD (pad), &priv->base, caps, &error)) {
      gst_gpu_error_post (GST_ELEMENT (aggregator), error);
      gst_event_unref (event);
      return FALSE;
    }
  }
  return parent_class->sink_event (aggregator, pad, event);
}

static GstBuffer *
clip (GstAggregator *aggregator, GstAggregatorPad *pad, GstBuffer *buffer)
{
  const GstGpuAggregatorPad *input = GST_GPU_AGGREGATOR_PAD (pad);

  return input->info.is_video && !input->repeat ? gst_gpu_aggregator_pad_clip (pad, buffer)
                                                : buffer;
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  if (GST_QUERY_IS_SERIALIZED (query))
    drain (get_private (aggregator));
  return gst_gpu_base_query (&get_private (aggregator)->base, GST_PAD (pad), query) ||
      parent_class->sink_query (aggregator, pad, query);
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  return gst_gpu_base_query (&get_private (aggregator)->base, aggregator->srcpad, query) ||
      parent_class->src_query (aggregator, query);
}

static gboolean
propose_allocation (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *decided, GstQuery *query)
{
  GstGpuEndpoint *upload = GST_GPU_AGGREGATOR_PAD (pad)->upload;

  if (upload)
    upload->method->propose (upload, query);
  return upload != NULL;
}

/* The output depends on the caps of the buffers that go together, so it waits for them. */
static gboolean
negotiate (GstAggregator *aggregator)
{
  get_private (aggregator)->must_negotiate = TRUE;
  return TRUE;
}

static void
constructed (GObject *object)
{
  GstGpuAggregatorPrivate *priv = get_private (object);

  G_OBJECT_CLASS (parent_class)->constructed (object);
  gst_gpu_base_init (&priv->base, GST_ELEMENT (object), priv->aggregator->srcpad, parent_class);
}

static void
finalize (GObject *object)
{
  gst_gpu_base_clear (&get_private (object)->base);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

void
gst_gpu_aggregator_setup_class (GstGpuAggregatorClass *klass, const GstGpuProcessor *processor)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_gpu_base_setup_class (element_class, processor);
  gst_gpu_base_add_pad (
      element_class, "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_TYPE_GPU_AGGREGATOR_PAD);
  gst_gpu_base_add_pad (element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_TYPE_AGGREGATOR_PAD);
}

static void
gst_gpu_aggregator_class_init (GstGpuAggregatorClass *klass)
{
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = constructed;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  aggregator_class->start = start;
  aggregator_class->stop = stop;
  aggregator_class->sink_event = sink_event;
  aggregator_class->clip = clip;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_query = src_query;
  aggregator_class->propose_allocation = propose_allocation;
  aggregator_class->negotiate = negotiate;
  aggregator_class->aggregate = aggregate;
  aggregator_class->get_next_time = get_next_time;
  aggregator_class->flush = flush;

  gst_type_mark_as_plugin_api (GST_TYPE_GPU_AGGREGATOR, 0);
  gst_type_mark_as_plugin_api (GST_TYPE_GPU_AGGREGATOR_PAD, 0);
}

static void
gst_gpu_aggregator_init (GstGpuAggregator *self)
{
  get_private (self)->aggregator = GST_AGGREGATOR (self);
}

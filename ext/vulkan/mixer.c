#include "mixer.h"

#include <gst/gpubridge/internal/outlet.h>

struct _GstGpuMixer {
  GstAggregator *aggregator;
  GstGpuEngine *engine;
  GstGpuDevice *device;
  GstGpuStats *stats;

  /* What was negotiated, unless @outlet is NULL. */
  GstCaps *input_caps[GST_GPU_MAX_INPUTS];
  guint n_inputs;
  GstGpuFormat format;
  GstGpuOutlet *outlet;
  gboolean must_negotiate;
  GstSegment segment;
};

/* The sink pads in the order of their names. */
typedef struct {
  GstGpuComputePad *pads[GST_GPU_MAX_INPUTS];
  guint n;
  /* The pad whose buffers set the time: the first, unless that has ended and repeats. */
  GstGpuComputePad *leader;
} Pads;

static void
pads_clear (Pads *pads)
{
  for (guint i = 0; i < pads->n; i++)
    gst_object_unref (pads->pads[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pads, pads_clear)

static gboolean
has_ended (GstGpuComputePad *pad)
{
  return gst_aggregator_pad_is_eos (&pad->parent);
}

static gboolean
collect_pads (GstGpuMixer *self, Pads *pads, GError **error)
{
  GstElement *element = GST_ELEMENT (self->aggregator);

  GST_OBJECT_LOCK (element);
  const guint n = element->numsinkpads;
  GST_OBJECT_UNLOCK (element);

  if (n > GST_GPU_MAX_INPUTS)
    return gst_gpu_fail (error, UNSUPPORTED,
        "There are %u pads, but a shader takes at most %d inputs. Combine some beforehand", n,
        GST_GPU_MAX_INPUTS);

  for (; pads->n < MAX (n, 1); pads->n++) {
    gchar name[sizeof "sink_4294967295"];
    g_snprintf (name, sizeof name, "sink_%u", pads->n);
    GstPad *pad = gst_element_get_static_pad (element, name);
    if (!pad)
      return gst_gpu_fail (error, INVALID,
          "%s is missing: number the pads from sink_0 without a gap, up to sink_%d", name,
          GST_GPU_MAX_INPUTS - 1);
    pads->pads[pads->n] = GST_GPU_COMPUTE_PAD (pad);
  }

  guint first = 0;
  while (first + 1 < pads->n && pads->pads[first]->repeat && has_ended (pads->pads[first]))
    first++;
  pads->leader = pads->pads[first];
  return TRUE;
}

GstGpuMixer *
gst_gpu_mixer_new (
    GstAggregator *aggregator, GstGpuEngine *engine, GstGpuDevice *device, GstGpuStats *stats)
{
  GstGpuMixer *self = g_new0 (GstGpuMixer, 1);

  self->aggregator = aggregator;
  self->engine = engine;
  self->device = device;
  self->stats = stats;
  gst_gpu_forget_stream_error (GST_ELEMENT (aggregator));
  return self;
}

void
gst_gpu_mixer_free (GstGpuMixer *mixer)
{
  g_clear_pointer (&mixer->outlet, gst_gpu_outlet_free);
  for (guint i = 0; i < GST_GPU_MAX_INPUTS; i++)
    gst_clear_caps (&mixer->input_caps[i]);
  g_free (mixer);
}

void
gst_gpu_mixer_flush (GstGpuMixer *mixer)
{
  if (mixer->outlet)
    gst_gpu_outlet_discard (mixer->outlet);
  mixer->segment = (GstSegment) { 0 };
  gst_gpu_engine_flush (mixer->engine);
  gst_gpu_forget_stream_error (GST_ELEMENT (mixer->aggregator));
}

void
gst_gpu_mixer_reconfigure (GstGpuMixer *mixer)
{
  mixer->must_negotiate = TRUE;
}

static GstFlowReturn
fail (GstGpuMixer *self, const GError *error)
{
  gst_gpu_post_stream_error (GST_ELEMENT (self->aggregator), error);
  return GST_FLOW_ERROR;
}

/* Pushes results until fewer than @depth are held. */
static GstFlowReturn
push_results (GstGpuMixer *self, guint depth)
{
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_OK;
  GstBuffer *buffer;

  while (self->outlet && flow == GST_FLOW_OK) {
    if (!gst_gpu_outlet_pop (self->outlet, depth, &buffer, &error))
      flow = fail (self, error);
    else if (!buffer)
      return GST_FLOW_OK;
    else
      flow = gst_aggregator_finish_buffer (self->aggregator, buffer);
  }
  if (self->outlet)
    gst_gpu_outlet_discard (self->outlet);
  return flow;
}

GstFlowReturn
gst_gpu_mixer_drain (GstGpuMixer *mixer)
{
  return push_results (mixer, 1);
}

static gboolean
caps_have_changed (const GstGpuMixer *self, const Pads *pads)
{
  gboolean changed = pads->n != self->n_inputs;

  for (guint i = 0; i < pads->n && !changed; i++)
    changed = pads->pads[i]->caps != self->input_caps[i];
  return changed;
}

static gboolean
negotiate (GstGpuMixer *self, const Pads *pads, GError **error)
{
  self->must_negotiate = FALSE;
  self->n_inputs = pads->n;
  for (guint i = 0; i < pads->n; i++)
    gst_caps_replace (&self->input_caps[i], pads->pads[i]->caps);
  g_clear_pointer (&self->outlet, gst_gpu_outlet_free);

  g_autoptr (GstCaps) caps =
      gst_gpu_engine_negotiate (self->engine, self->input_caps, pads->n, error);
  if (!caps || !gst_gpu_format_from_caps (&self->format, caps, error))
    return FALSE;
  gst_aggregator_set_src_caps (self->aggregator, caps);

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (self->aggregator->srcpad, query);
  self->outlet =
      gst_gpu_outlet_new (self->aggregator->srcpad, self->device, NULL, &self->format, self->stats);
  return gst_gpu_outlet_decide_allocation (self->outlet, query, error);
}

static GstFlowReturn
renegotiate (GstGpuMixer *self, const Pads *pads, GError **error)
{
  const GstFlowReturn flow = gst_gpu_mixer_drain (self);

  if (flow != GST_FLOW_OK)
    return flow;
  return negotiate (self, pads, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static GstFlowReturn
follow_segment (GstGpuMixer *self, const GstSegment *segment)
{
  GstSegment wanted = *segment;

  /* The aggregator advances it with each buffer. */
  wanted.position = wanted.rate < 0 ? wanted.stop : wanted.start;
  if (gst_segment_is_equal (&wanted, &self->segment))
    return GST_FLOW_OK;

  const GstFlowReturn flow = gst_gpu_mixer_drain (self);
  self->segment = wanted;
  gst_aggregator_update_segment (self->aggregator, &wanted);
  return flow;
}

/* Runs the engine on the buffers in hand, of which @buffer is the leader's. */
static GstFlowReturn
process (GstGpuMixer *self, const Pads *pads, GstBuffer *buffer, GError **error)
{
  const GstSegment *segment = &pads->leader->parent.segment;
  GstGpuData inputs[GST_GPU_MAX_INPUTS];
  g_auto (GstGpuData) output = { 0 };

  GstFlowReturn flow = follow_segment (self, segment);
  if (flow != GST_FLOW_OK)
    return flow;

  /* Caps first, or a shader that came with them would be tried against the old ones. */
  if (self->must_negotiate || !self->outlet || caps_have_changed (self, pads))
    flow = renegotiate (self, pads, error);
  if (flow == GST_FLOW_OK && gst_gpu_engine_update (self->engine, segment, buffer))
    flow = renegotiate (self, pads, error);
  if (flow != GST_FLOW_OK)
    return flow;

  for (guint i = 0; i < pads->n; i++) {
    inputs[i] = pads->pads[i]->data;
    pads->pads[i]->used = TRUE;
  }
  gst_aggregator_selected_samples (self->aggregator, GST_BUFFER_PTS (buffer),
      GST_BUFFER_DTS (buffer), GST_BUFFER_DURATION (buffer), NULL);
  if (!gst_gpu_engine_process (self->engine, inputs, &output, error) ||
      !gst_gpu_outlet_send (self->outlet, &output,
          gst_gpu_shell_new (buffer, &pads->leader->format, &self->format), error))
    return GST_FLOW_ERROR;
  self->stats->buffers++;
  return GST_FLOW_OK;
}

static GstFlowReturn
pass_gap (GstGpuMixer *self, GstGpuComputePad *leader, GstBuffer *gap)
{
  const GstFlowReturn flow = gst_gpu_mixer_drain (self);
  g_autoptr (GstEvent) segment =
      gst_pad_get_sticky_event (self->aggregator->srcpad, GST_EVENT_SEGMENT, 0);

  gst_aggregator_pad_drop_buffer (&leader->parent);
  leader->span = gst_gpu_compute_pad_span_of (leader, gap);
  if (flow == GST_FLOW_OK && segment)
    gst_pad_push_event (self->aggregator->srcpad,
        gst_event_new_gap (GST_BUFFER_PTS (gap), GST_BUFFER_DURATION (gap)));
  return flow;
}

/* Video runs on through the leader's gap, or its full pad would block a source that feeds both. */
static gboolean
keeps_up_in_gap (GstGpuComputePad *pad, const GstGpuComputePad *leader, GstClockTime time)
{
  return pad->format.is_video && leader->format.is_video && GST_CLOCK_TIME_IS_VALID (time) &&
      !has_ended (pad);
}

static GstFlowReturn
step (GstGpuMixer *self, const Pads *pads, gboolean late, GError **error)
{
  GstGpuComputePad *leader = pads->leader;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (&leader->parent);
  GstFlowReturn flow = GST_FLOW_OK;

  if (!buffer && !has_ended (leader))
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  const gboolean is_gap = buffer && gst_gpu_buffer_is_gap (buffer);
  const GstClockTime time =
      buffer ? gst_gpu_compute_pad_span_of (leader, buffer).start : GST_CLOCK_TIME_NONE;
  for (guint i = 0; i < pads->n; i++) {
    GstGpuComputePad *pad = pads->pads[i];
    if (pad == leader || (is_gap && !keeps_up_in_gap (pad, leader, time)))
      continue;

    const GstGpuAlign align = buffer ? gst_gpu_compute_pad_follow (pad, leader, time, late, error)
                                     : gst_gpu_compute_pad_finish (pad, leader, error);
    if (align == GST_GPU_ALIGN_ERROR)
      return GST_FLOW_ERROR;
    if (align == GST_GPU_ALIGN_WAIT && !is_gap)
      flow = GST_AGGREGATOR_FLOW_NEED_DATA;
  }
  if (flow != GST_FLOW_OK)
    return flow;
  if (!buffer)
    return GST_FLOW_EOS;
  if (is_gap)
    return pass_gap (self, leader, buffer);

  gst_aggregator_pad_drop_buffer (&leader->parent);
  return gst_gpu_compute_pad_take (leader, buffer, error) ? process (self, pads, buffer, error)
                                                          : GST_FLOW_ERROR;
}

/* Whether the aggregator will call again at once, so that no result waits for input. */
static gboolean
more_is_queued (const Pads *pads)
{
  for (guint i = 0; i < pads->n; i++) {
    if (!gst_aggregator_pad_has_buffer (&pads->pads[i]->parent) && !has_ended (pads->pads[i]))
      return FALSE;
  }
  return TRUE;
}

/* Only a live aggregator has a latency. */
static guint
get_depth (const GstGpuMixer *self, guint max_in_flight)
{
  if (max_in_flight > 0)
    return max_in_flight;
  return GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (self->aggregator)) ? 1 : 0;
}

GstFlowReturn
gst_gpu_mixer_aggregate (GstGpuMixer *mixer, gboolean late, guint max_in_flight)
{
  g_autoptr (GError) error = NULL;
  g_auto (Pads) pads = { 0 };
  const GstFlowReturn flow =
      collect_pads (mixer, &pads, &error) ? step (mixer, &pads, late, &error) : GST_FLOW_ERROR;

  /* What came before an error is still good. */
  const gboolean goes_on = flow == GST_FLOW_OK && more_is_queued (&pads);
  const GstFlowReturn pushed = push_results (mixer, goes_on ? get_depth (mixer, max_in_flight) : 1);
  if (error)
    return fail (mixer, error);
  return pushed == GST_FLOW_OK ? flow : pushed;
}

/* In a live pipeline, the leader's buffer leaves on time if the other pads have one to reuse. */
GstClockTime
gst_gpu_mixer_get_next_time (GstGpuMixer *mixer)
{
  g_auto (Pads) pads = { 0 };

  if (!collect_pads (mixer, &pads, NULL))
    return GST_CLOCK_TIME_NONE;
  for (guint i = 0; i < pads.n; i++) {
    GstGpuComputePad *pad = pads.pads[i];
    if (pad != pads.leader && !gst_gpu_compute_pad_can_wait (pad) &&
        !gst_aggregator_pad_has_buffer (&pad->parent))
      return GST_CLOCK_TIME_NONE;
  }

  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (&pads.leader->parent);
  return buffer ? gst_gpu_compute_pad_span_of (pads.leader, buffer).start : GST_CLOCK_TIME_NONE;
}

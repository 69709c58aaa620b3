#include "outputtimes.h"

/* For an input that gives none, as in `compositor`. */
#define USUAL_RATE 25

GstCaps *
gst_gpu_output_rate_choose (GstGpuOutputRate *rate, GstPad *srcpad, GstCaps *first)
{
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (srcpad, NULL);
  g_autoptr (GstStructure) asked = NULL;
  g_auto (GValue) own = G_VALUE_INIT;
  gint n, d;

  *rate = (GstGpuOutputRate) { 0, 1 };
  if (!gst_structure_get_fraction (gst_caps_get_structure (first, 0), "framerate", &n, &d))
    return gst_caps_ref (first);
  gst_value_set_fraction (g_value_init (&own, GST_TYPE_FRACTION), n, d);

  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    const GstStructure *offer = gst_caps_get_structure (peer, i);
    const GValue *offered = gst_structure_get_value (offer, "framerate");

    if (!offered || gst_value_intersect (NULL, offered, &own))
      return gst_caps_ref (first);
    if (!asked && gst_structure_has_name (offer, "video/x-raw"))
      asked = gst_structure_copy (offer);
  }
  if (asked)
    gst_structure_fixate_field_nearest_fraction (asked, "framerate", n ? n : USUAL_RATE, n ? d : 1);
  if (!asked || !gst_structure_get_fraction (asked, "framerate", &rate->n, &rate->d))
    return gst_caps_ref (first);

  GstCaps *caps = gst_caps_copy (first);
  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, rate->n, rate->d, NULL);
  return caps;
}

/* The first output frame that starts at or after @time. They count from running time 0. */
static GstGpuSpan
find_frame (const GstGpuOutputRate *rate, GstClockTime time)
{
  const guint64 unit = rate->d * GST_SECOND;
  const guint64 index = gst_util_uint64_scale_ceil (time, rate->n, unit);

  return (GstGpuSpan) {
    gst_util_uint64_scale (index, unit, rate->n),
    gst_util_uint64_scale (index + 1, unit, rate->n),
  };
}

static GstClockTime
get_end (GstGpuSpan span)
{
  return GST_CLOCK_TIME_IS_VALID (span.end) || !GST_CLOCK_TIME_IS_VALID (span.start)
      ? span.end
      : span.start + 2 * GST_GPU_TIME_TOLERANCE;
}

void
gst_gpu_output_times_advance (
    GstGpuOutputTimes *times, const GstGpuAggregatorPad *leader, GstGpuSpan span)
{
  times->last_leader = leader;
  times->position = get_end (span);
}

gboolean
gst_gpu_output_times_retimes (const GstGpuOutputTimes *times, GstGpuSpan own)
{
  return times->rate.n > 0 && GST_CLOCK_TIME_IS_VALID (own.start);
}

GstGpuSpan
gst_gpu_output_times_next (const GstGpuOutputTimes *times, GstGpuSpan own)
{
  const GstClockTime start = own.start - MIN (own.start, GST_GPU_TIME_TOLERANCE);

  if (!gst_gpu_output_times_retimes (times, own))
    return own;
  return find_frame (
      &times->rate, GST_CLOCK_TIME_IS_VALID (times->position) ? times->position : start);
}

GstBuffer *
gst_gpu_output_times_stamp (const GstGpuOutputTimes *times, const GstGpuInputs *pads,
    GstBuffer *buffer, GstGpuSpan span, GstSegment *segment)
{
  const GstGpuAggregatorPad *first = pads->pads[0], *leader = pads->leader;
  const gboolean retimed = gst_gpu_output_times_retimes (times, span);

  *segment = leader->parent.segment;
  if (leader != first && first->parent.segment.format == GST_FORMAT_TIME &&
      first->parent.segment.rate > 0 && GST_CLOCK_TIME_IS_VALID (span.start)) {
    GstSegment open = first->parent.segment;

    open.stop = open.duration = GST_CLOCK_TIME_NONE;
    if (span.start >= open.base)
      *segment = open;
  } else if (!retimed) {
    return gst_buffer_ref (buffer);
  }

  GstBuffer *stamp = gst_buffer_new ();
  guint64 start, end;

  gst_buffer_copy_into (stamp, buffer, GST_BUFFER_COPY_METADATA, 0, -1);
  gst_segment_position_from_running_time_full (segment, GST_FORMAT_TIME, span.start, &start);
  GST_BUFFER_PTS (stamp) = start;
  GST_BUFFER_DTS (stamp) = GST_CLOCK_TIME_NONE;
  if (retimed) {
    if (gst_segment_position_from_running_time_full (segment, GST_FORMAT_TIME, span.end, &end) < 0)
      end = 0;
    GST_BUFFER_PTS (stamp) = MIN (start, end);
    GST_BUFFER_DURATION (stamp) = MAX (start, end) - MIN (start, end);
    GST_BUFFER_OFFSET (stamp) = GST_BUFFER_OFFSET_END (stamp) = GST_BUFFER_OFFSET_NONE;
  }
  return stamp;
}

gboolean
gst_gpu_output_times_is_past (
    const GstGpuOutputTimes *times, GstGpuAggregatorPad *leader, GstBuffer *buffer)
{
  const GstGpuSpan own = gst_gpu_aggregator_pad_span_of (leader, buffer);

  if (gst_gpu_output_times_retimes (times, own))
    return get_end (own) <= gst_gpu_output_times_next (times, own).start + GST_GPU_TIME_TOLERANCE;
  return leader != times->last_leader && leader->info.is_video &&
      GST_CLOCK_TIME_IS_VALID (own.start) && GST_CLOCK_TIME_IS_VALID (times->position) &&
      own.start + GST_GPU_TIME_TOLERANCE < times->position;
}

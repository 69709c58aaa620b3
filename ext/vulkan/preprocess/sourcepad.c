#include "sourcepad.h"

#include <gst/gpubridge/internal/element/aggregatorpad.h>
#include <gst/gpubridge/internal/element/upload.h>

struct _GstGpuSourcePad {
  GstAggregatorPad parent;
  GstGpuEndpoint *upload;
  GstGpuTags tags;

  /* The frames since the start, the first of their times, and the next tick of the rate. */
  guint64 n_seen;
  GstClockTime first_time;
  guint64 next_tick;
};

G_DEFINE_FINAL_TYPE (GstGpuSourcePad, gst_gpu_source_pad, GST_TYPE_AGGREGATOR_PAD)

guint
source_pad_get_number (const GstGpuSourcePad *pad)
{
  return g_ascii_strtoull (GST_PAD_NAME (pad) + strlen ("sink_"), NULL, 10);
}

gboolean
source_pad_follow_event (GstGpuSourcePad *pad, GstGpuBase *base, GstEvent *event, GError **error)
{
  GstCaps *caps;

  gst_gpu_tags_read (&pad->tags, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    pad->n_seen = pad->next_tick = 0;
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return TRUE;

  gst_event_parse_caps (event, &caps);
  g_clear_pointer (&pad->upload, gst_gpu_endpoint_free);
  pad->upload = gst_gpu_base_new_upload (base, GST_PAD (pad), caps, GST_GPU_BORROW_NEVER, error);
  return pad->upload != NULL;
}

gboolean
source_pad_propose_allocation (GstGpuSourcePad *pad, GstQuery *query)
{
  if (pad->upload)
    pad->upload->method->propose (pad->upload, query);
  return pad->upload != NULL;
}

void
source_pad_reset (GstGpuSourcePad *pad)
{
  g_clear_pointer (&pad->upload, gst_gpu_endpoint_free);
  gst_gpu_tags_clear (&pad->tags);
}

/* A frame that straddles the start of the segment counts from there. */
static GstClockTime
get_position (const GstGpuSourcePad *pad, GstBuffer *buffer)
{
  return MAX (GST_BUFFER_PTS (buffer), pad->parent.segment.start);
}

static GstClockTime
get_stream_time (const GstGpuSourcePad *pad, GstBuffer *buffer)
{
  return pad->parent.segment.format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (
            &pad->parent.segment, GST_FORMAT_TIME, get_position (pad, buffer))
      : GST_CLOCK_TIME_NONE;
}

/* Whether @time is at or after @bound, although containers round both. */
static gboolean
has_reached (GstClockTime time, GstClockTime bound)
{
  return GST_CLOCK_TIME_IS_VALID (time) && time + GST_MSECOND > bound;
}

static guint64
get_tick (const GstGpuSourcePad *pad, const Settings *settings, GstClockTime time)
{
  const GstClockTime elapsed =
      pad->n_seen > 0 && time > pad->first_time ? time - pad->first_time : 0;
  return (guint64) ((gdouble) (elapsed + GST_MSECOND) / GST_SECOND * settings->max_rate);
}

static void
count_frame (GstGpuSourcePad *pad, GstClockTime time)
{
  if (pad->n_seen++ == 0)
    pad->first_time = time;
}

SourceState
source_pad_advance (GstGpuSourcePad *pad, const Settings *settings)
{
  for (;; gst_aggregator_pad_drop_buffer (&pad->parent)) {
    g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (&pad->parent);
    if (!buffer)
      return gst_aggregator_pad_is_eos (&pad->parent) ? SOURCE_ENDED : SOURCE_EMPTY;

    const GstClockTime time = get_stream_time (pad, buffer);
    const gboolean is_timed = GST_CLOCK_TIME_IS_VALID (time);
    /* The frame stays in the queue, so that upstream decodes no more. */
    if (has_reached (time, settings->end))
      return SOURCE_ENDED;
    if (gst_gpu_aggregator_pad_is_gap (buffer) ||
        (is_timed && !has_reached (time, settings->start)))
      continue;
    if (pad->n_seen % settings->stride == 0 &&
        (settings->max_rate == 0 || !is_timed || get_tick (pad, settings, time) >= pad->next_tick))
      return SOURCE_READY;
    count_frame (pad, time);
  }
}

GstClockTime
source_pad_get_next_time (GstGpuSourcePad *pad, const Settings *settings)
{
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (&pad->parent);
  const GstSegment *segment = &pad->parent.segment;

  if (!buffer || has_reached (get_stream_time (pad, buffer), settings->end))
    return GST_CLOCK_TIME_NONE;
  const GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, get_position (pad, buffer))
      : GST_CLOCK_TIME_NONE;
  return GST_CLOCK_TIME_IS_VALID (time) ? time : 0;
}

GstBuffer *
source_pad_take (GstGpuSourcePad *pad, const Settings *settings, Frame *frame, GError **error)
{
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_pop_buffer (&pad->parent);

  if (!pad->upload || !buffer) {
    if (buffer && !gst_pad_has_current_caps (GST_PAD (pad)))
      gst_gpu_error_set (error, INVALID, "%s got a buffer without caps. Set them on the source",
          GST_PAD_NAME (pad));
    return NULL;
  }

  *frame = (Frame) { pad->upload->info, .source = source_pad_get_number (pad),
    .time = get_stream_time (pad, buffer) };
  frame->info.orientation = pad->tags.input;
  if (GST_CLOCK_TIME_IS_VALID (frame->time))
    pad->next_tick = get_tick (pad, settings, frame->time) + 1;
  count_frame (pad, frame->time);

  const guint64 copies = pad->upload->n_copies;
  if (!gst_gpu_upload_perform (pad->upload, buffer, &frame->data, error))
    return NULL;
  /* After a copy, upstream may need its buffer back to go on. */
  frame->buffer = pad->upload->n_copies == copies ? buffer : NULL;
  return g_steal_pointer (&buffer);
}

static void
finalize (GObject *object)
{
  source_pad_reset (GST_GPU_SOURCE_PAD (object));
  G_OBJECT_CLASS (gst_gpu_source_pad_parent_class)->finalize (object);
}

static void
gst_gpu_source_pad_class_init (GstGpuSourcePadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_gpu_source_pad_init (GstGpuSourcePad *pad)
{
  gst_gpu_aggregator_pad_wait_for_foreign (&pad->parent);
}

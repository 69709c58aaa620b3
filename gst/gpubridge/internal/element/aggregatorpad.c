#include "aggregatorpad.h"

#include "blank.h"
#include "metadata.h"
#include "upload.h"

#include <gst/gpubridge/internal/memory/vkmemory.h>

enum {
  PROP_REPEAT = 1,
};

G_DEFINE_FINAL_TYPE (GstGpuAggregatorPad, gst_gpu_aggregator_pad, GST_TYPE_AGGREGATOR_PAD)

gboolean
gst_gpu_aggregator_pad_set_caps (
    GstGpuAggregatorPad *pad, GstGpuBase *base, GstCaps *caps, GError **error)
{
  g_clear_pointer (&pad->upload, gst_gpu_endpoint_free);
  gst_caps_replace (&pad->next_caps, caps);
  pad->upload = gst_gpu_base_new_upload (base, GST_PAD (pad), caps, GST_GPU_BORROW_FOR_LONG, error);
  if (pad->upload)
    pad->info = pad->upload->info;
  return pad->upload != NULL;
}

static void
let_go (GstGpuAggregatorPad *pad)
{
  gst_gpu_data_clear (&pad->data);
  gst_clear_buffer (&pad->buffer);
  gst_clear_buffer (&pad->metadata);
  gst_clear_caps (&pad->caps);
  pad->is_absent = FALSE;
  pad->span = (GstGpuSpan) { GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };
}

void
gst_gpu_aggregator_pad_reset (GstGpuAggregatorPad *pad)
{
  let_go (pad);
  g_clear_pointer (&pad->upload, gst_gpu_endpoint_free);
  gst_clear_caps (&pad->next_caps);
  pad->has_had_buffer = pad->needs_own_format = pad->needs_caps = FALSE;
}

gboolean
gst_gpu_aggregator_pad_can_wait (GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader)
{
  if (pad->caps && !pad->flushed)
    return pad->repeat || pad->info.is_video || pad->is_absent;
  return leader->info.is_video && (pad->next_caps ? pad->info.is_video : !pad->needs_caps);
}

gboolean
gst_gpu_aggregator_pad_can_show_again (GstGpuAggregatorPad *pad)
{
  return pad->metadata && pad->caps == pad->next_caps && !pad->flushed;
}

gboolean
gst_gpu_aggregator_pad_take_blank (
    GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader, GstGpuBase *base, GError **error)
{
  const GstGpuAggregatorPad *model = pad->next_caps ? pad : leader;
  GstVideoInfo video = model->info.video;

  if (pad->is_absent)
    return TRUE;
  let_go (pad);

  /* The output follows the first input, which therefore keeps its format. */
  g_autoptr (GstCaps) caps = gst_caps_copy (model->next_caps);
  gst_caps_set_features_simple (caps, NULL);
  if (!pad->needs_own_format && !g_str_equal (GST_PAD_NAME (pad), "sink_0")) {
    gst_structure_remove_fields (
        gst_caps_get_structure (caps, 0), "colorimetry", "chroma-site", NULL);
    gst_structure_set_name (gst_caps_get_structure (caps, 0), "video/x-raw");
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, "RGBA", NULL);
  }
  gst_video_info_from_caps (&video, caps);

  g_autoptr (GstGpuEndpoint) upload =
      gst_gpu_base_new_upload (base, GST_PAD (pad), caps, GST_GPU_BORROW_FOR_LONG, error);
  g_autoptr (GstBuffer) blank = gst_gpu_blank_frame_new (&video);
  if (!upload || !gst_gpu_upload_perform (upload, blank, &pad->data, error))
    return FALSE;
  pad->caps = g_steal_pointer (&caps);
  pad->part = gst_gpu_part_get (blank);
  pad->is_absent = pad->used = TRUE;
  return TRUE;
}

gboolean
gst_gpu_aggregator_pad_retract_blank (GstGpuAggregatorPad *pad)
{
  if (!pad->is_absent || (pad->needs_own_format && pad->next_caps))
    return FALSE;
  pad->needs_caps = pad->needs_own_format;
  pad->needs_own_format = TRUE;
  let_go (pad);
  return TRUE;
}

gboolean
gst_gpu_aggregator_pad_is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_n_memory (buffer) == 0;
}

GstBuffer *
gst_gpu_aggregator_pad_clip (GstAggregatorPad *pad, GstBuffer *buffer)
{
  const GstSegment *segment = &pad->segment;
  const GstClockTime time = GST_BUFFER_PTS (buffer);
  const GstClockTime end = GST_BUFFER_DURATION_IS_VALID (buffer)
      ? time + GST_BUFFER_DURATION (buffer)
      : GST_CLOCK_TIME_NONE;

  if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID (time) &&
      !gst_segment_clip (segment, GST_FORMAT_TIME, time, end, NULL, NULL))
    gst_clear_buffer (&buffer);
  return buffer;
}

GstGpuSpan
gst_gpu_aggregator_pad_span_of (GstGpuAggregatorPad *pad, GstBuffer *buffer)
{
  const GstSegment *segment = &pad->parent.segment;
  const GstVideoInfo *video = &pad->info.video;
  GstGpuSpan span = { GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE };
  GstClockTime start = GST_BUFFER_PTS (buffer), duration = GST_BUFFER_DURATION (buffer);

  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (start))
    return span;
  if (!GST_CLOCK_TIME_IS_VALID (duration) && pad->info.is_video && video->fps_n > 0)
    duration = gst_util_uint64_scale_int (GST_SECOND, video->fps_d, video->fps_n);

  /* A frame may straddle either end of the segment. */
  const GstClockTime first = CLAMP (start, segment->start, segment->stop);
  span.start = gst_segment_to_running_time (segment, GST_FORMAT_TIME, first);
  if (GST_CLOCK_TIME_IS_VALID (duration)) {
    const GstClockTime last = CLAMP (start + duration, segment->start, segment->stop);
    span.end = gst_segment_to_running_time (segment, GST_FORMAT_TIME, last);
    if (segment->rate < 0)
      span = (GstGpuSpan) { span.end, span.start };
  }
  return span;
}

gboolean
gst_gpu_aggregator_pad_take (GstGpuAggregatorPad *pad, GstBuffer *buffer, GError **error)
{
  pad->flushed = FALSE;
  let_go (pad);
  /* The aggregator queues buffers behind caps that we refuse. */
  if (!pad->upload && pad->next_caps)
    return FALSE;
  if (!pad->upload)
    return gst_gpu_fail (error, INVALID,
        "%s got a buffer without caps. Set them on the source, or add arrayparse",
        GST_PAD_NAME (pad));

  pad->part = gst_gpu_part_get (buffer);

  const guint64 copies = pad->upload->n_copies;
  if (!gst_gpu_upload_perform (pad->upload, buffer, &pad->data, error))
    return FALSE;
  /* After a copy, upstream may need its buffer back to go on. */
  if (pad->upload->n_copies == copies)
    pad->buffer = gst_buffer_ref (buffer);

  pad->metadata =
      gst_gpu_metadata_copy (buffer, &pad->info, &pad->info, GST_GPU_ORIENTATION_IDENTITY);
  pad->caps = gst_caps_ref (pad->next_caps);
  pad->span = gst_gpu_aggregator_pad_span_of (pad, buffer);
  pad->used = FALSE;
  pad->has_had_buffer = TRUE;
  return TRUE;
}

static GstGpuAlign
uneven_end (GstGpuAggregatorPad *ended, GstGpuAggregatorPad *other, GstGpuAggregatorPad *to_repeat,
    GError **error)
{
  gst_gpu_error_set (error, INVALID,
      "%s has ended, but %s has more buffers. Give the inputs one length, or set %s::repeat=true",
      GST_PAD_NAME (ended), GST_PAD_NAME (other), GST_PAD_NAME (to_repeat));
  return GST_GPU_ALIGN_ERROR;
}

/* Whether the buffer in hand is known to be the one for @time, whatever comes after it. */
static gboolean
is_current (const GstGpuAggregatorPad *pad, GstClockTime time)
{
  if (!pad->caps)
    return FALSE;
  if (!GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (pad->span.start))
    return !pad->used;
  return pad->span.start + GST_GPU_TIME_TOLERANCE >= time ||
      (GST_CLOCK_TIME_IS_VALID (pad->span.end) && pad->span.end > time + GST_GPU_TIME_TOLERANCE);
}

static GstGpuAlign
follow_without_more (
    GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader, gboolean late, GError **error)
{
  if (!gst_aggregator_pad_is_eos (&pad->parent)) {
    if (!late || !gst_gpu_aggregator_pad_can_wait (pad, leader))
      return GST_GPU_ALIGN_WAIT;
    return pad->caps ? GST_GPU_ALIGN_DONE : GST_GPU_ALIGN_ABSENT;
  }
  if (!pad->has_had_buffer) {
    gst_gpu_error_set (error, INVALID, "%s has ended without a buffer to go with those of %s",
        GST_PAD_NAME (pad), GST_PAD_NAME (leader));
    return GST_GPU_ALIGN_ERROR;
  }

  /* A last frame that does not say how long it lasts stays up, and such an array serves once. */
  const gboolean is_open_ended = pad->caps && !GST_CLOCK_TIME_IS_VALID (pad->span.end);
  if (pad->info.is_video && leader->info.is_video)
    return (pad->repeat && pad->caps) || is_open_ended ? GST_GPU_ALIGN_DONE : GST_GPU_ALIGN_ABSENT;
  if (pad->repeat || (!pad->used && is_open_ended))
    return GST_GPU_ALIGN_DONE;
  return uneven_end (pad, leader, pad, error);
}

GstGpuAlign
gst_gpu_aggregator_pad_follow (GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader,
    GstGpuSpan span, gboolean late, GError **error)
{
  const GstClockTime time = leader->info.is_video ? span.start : GST_CLOCK_TIME_NONE;
  const GstClockTime end = GST_CLOCK_TIME_IS_VALID (span.end) ? span.end : time;

  if (atomic_exchange (&pad->flushed, FALSE)) {
    let_go (pad);
    /* A seek may go past the end of a clip, which is then absent. */
    pad->has_had_buffer = pad->info.is_video && leader->info.is_video;
  }

  for (;;) {
    g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (&pad->parent);
    if (!next)
      return is_current (pad, time) ? GST_GPU_ALIGN_DONE
                                    : follow_without_more (pad, leader, late, error);

    const GstClockTime start = gst_gpu_aggregator_pad_span_of (pad, next).start;
    const gboolean by_time = GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (start);
    /* Video that begins during the leader's frame is shown with it. */
    if (by_time && pad->info.is_video && (!pad->caps || pad->is_absent)) {
      if (start > time + GST_GPU_TIME_TOLERANCE && start + GST_GPU_TIME_TOLERANCE >= end)
        return GST_GPU_ALIGN_ABSENT;
    } else if (pad->caps && (by_time ? start > time + GST_GPU_TIME_TOLERANCE : !pad->used))
      return GST_GPU_ALIGN_DONE;

    gst_aggregator_pad_drop_buffer (&pad->parent);
    if (!gst_gpu_aggregator_pad_is_gap (next)) {
      if (!gst_gpu_aggregator_pad_take (pad, next, error))
        return GST_GPU_ALIGN_ERROR;
    } else if (by_time && pad->caps) {
      /* The frame in hand stays up through the gap. */
      pad->span.end = gst_gpu_aggregator_pad_span_of (pad, next).end;
    }
  }
}

GstGpuAlign
gst_gpu_aggregator_pad_finish (
    GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader, GstClockTime end, GError **error)
{
  if (pad->repeat)
    return GST_GPU_ALIGN_DONE;

  g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (&pad->parent);
  if (!next)
    return gst_aggregator_pad_is_eos (&pad->parent) ? GST_GPU_ALIGN_DONE : GST_GPU_ALIGN_WAIT;

  /* A faster pad has buffers that the leader's last one outlasts. */
  const GstClockTime start = gst_gpu_aggregator_pad_span_of (pad, next).start;
  const gboolean passed_over = leader->info.is_video && GST_CLOCK_TIME_IS_VALID (start) &&
      GST_CLOCK_TIME_IS_VALID (end) && start + GST_GPU_TIME_TOLERANCE < end;
  if (!passed_over && !gst_gpu_aggregator_pad_is_gap (next))
    return uneven_end (leader, pad, pad, error);
  gst_aggregator_pad_drop_buffer (&pad->parent);
  return GST_GPU_ALIGN_WAIT;
}

static GstFlowReturn
flush (GstAggregatorPad *pad, GstAggregator *aggregator)
{
  GST_GPU_AGGREGATOR_PAD (pad)->flushed = TRUE;
  return GST_FLOW_OK;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_GPU_AGGREGATOR_PAD (object)->repeat = g_value_get_boolean (value);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, GST_GPU_AGGREGATOR_PAD (object)->repeat);
}

static void
finalize (GObject *object)
{
  gst_gpu_aggregator_pad_reset (GST_GPU_AGGREGATOR_PAD (object));
  G_OBJECT_CLASS (gst_gpu_aggregator_pad_parent_class)->finalize (object);
}

static void
gst_gpu_aggregator_pad_class_init (GstGpuAggregatorPadClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = flush;

  g_object_class_install_property (object_class, PROP_REPEAT,
      g_param_spec_boolean ("repeat", "Repeat",
          "Keep using the last buffer after this input ends, and ignore it if it is the longer one",
          FALSE, G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING | G_PARAM_STATIC_STRINGS));
}

/* This runs in upstream's thread. Once that goes on, vulkanupload fills its staging memory anew,
 * whether or not the GPU has read the last frame from there. */
static GstPadProbeReturn
on_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  gst_gpu_vk_memory_wait_for_foreign (info->data);
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_aggregator_pad_wait_for_foreign (GstAggregatorPad *pad)
{
  gst_pad_add_probe (GST_PAD (pad), GST_PAD_PROBE_TYPE_BUFFER, on_buffer, NULL, NULL);
}

static void
gst_gpu_aggregator_pad_init (GstGpuAggregatorPad *pad)
{
  gst_gpu_aggregator_pad_wait_for_foreign (&pad->parent);
  let_go (pad);
}

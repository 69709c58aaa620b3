/* A sink pad of a GstGpuAggregator, which holds the buffer that the next run takes from it.
 * All calls belong to the aggregator's thread. */
#pragma once

#include "base.h"

#include <gst/base/gstaggregator.h>

#define GST_TYPE_GPU_AGGREGATOR_PAD (gst_gpu_aggregator_pad_get_type ())
G_DECLARE_FINAL_TYPE (
    GstGpuAggregatorPad, gst_gpu_aggregator_pad, GST, GPU_AGGREGATOR_PAD, GstAggregatorPad)

/* A buffer's place in running time. Either may be GST_CLOCK_TIME_NONE. */
typedef struct {
  GstClockTime start;
  GstClockTime end;
} GstGpuSpan;

/* Containers round timestamps, often to a millisecond. */
#define GST_GPU_TIME_TOLERANCE (2 * GST_MSECOND)

struct _GstGpuAggregatorPad {
  GstAggregatorPad parent;
  atomic_bool repeat;

  /* For the buffers to come. */
  GstCaps *next_caps;
  GstGpuStreamInfo info;
  GstGpuEndpoint *upload;

  /* The buffer in hand, if @caps is set. */
  GstCaps *caps;
  /* Kept, or another branch of a tee could write to @data in place. */
  GstBuffer *buffer;
  /* Its flags and metas, which remain when @buffer has been copied and let go. */
  GstBuffer *metadata;
  GstGpuData data;
  GstGpuPart part;
  GstGpuSpan span;
  gboolean used;
  /* It is a blank frame. */
  gboolean is_absent;
  /* The processor has refused a transparent one. */
  gboolean needs_own_format;
  /* It has refused any, so the pad may be for an array. */
  gboolean needs_caps;
  gboolean has_had_buffer;
  /* Set by a flush, from another thread: what is in hand no longer counts. */
  atomic_bool flushed;
};

gboolean gst_gpu_aggregator_pad_set_caps (
    GstGpuAggregatorPad *pad, GstGpuBase *base, GstCaps *caps, GError **error);
/* Drops the buffer in hand and the caps. */
void gst_gpu_aggregator_pad_reset (GstGpuAggregatorPad *pad);

/* Whether the buffer in hand, or a blank frame, can stand in for one that is late. */
gboolean gst_gpu_aggregator_pad_can_wait (GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader);

/* Whether the buffer in hand is a real one, with the caps of those to come. */
gboolean gst_gpu_aggregator_pad_can_show_again (GstGpuAggregatorPad *pad);

/* Takes a blank frame in hand, unless it has one. A pad without caps takes its size from @leader.
 */
gboolean gst_gpu_aggregator_pad_take_blank (
    GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader, GstGpuBase *base, GError **error);
/* After the processor has refused the inputs: whether this pad has something else to try. */
gboolean gst_gpu_aggregator_pad_retract_blank (GstGpuAggregatorPad *pad);

GstGpuSpan gst_gpu_aggregator_pad_span_of (GstGpuAggregatorPad *pad, GstBuffer *buffer);
/* Drops a frame outside the segment of any aggregator's @pad: parsers begin a little before the
 * place of a seek. */
GstBuffer *gst_gpu_aggregator_pad_clip (GstAggregatorPad *pad, GstBuffer *buffer);
/* Makes upstream wait at any aggregator's @pad until a stock element's frame has been written. */
void gst_gpu_aggregator_pad_wait_for_foreign (GstAggregatorPad *pad);
/* Whether @buffer is what the aggregator makes of a gap event. */
gboolean gst_gpu_aggregator_pad_is_gap (GstBuffer *buffer);

/* Takes @buffer, which was the pad's next, in hand. If its caps were refused, that error has been
 * posted, and this fails without setting @error. */
gboolean gst_gpu_aggregator_pad_take (GstGpuAggregatorPad *pad, GstBuffer *buffer, GError **error);

typedef enum {
  GST_GPU_ALIGN_DONE,
  /* Ask again when more has arrived. */
  GST_GPU_ALIGN_WAIT,
  /* The pad has no video for that time. */
  GST_GPU_ALIGN_ABSENT,
  GST_GPU_ALIGN_ERROR,
} GstGpuAlign;

/* Gets in hand the buffer that goes with the one of @leader in @span: by time if that is valid and
 * the leader has video, or else in turn. With @late, a live pad is not waited for. */
GstGpuAlign gst_gpu_aggregator_pad_follow (GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader,
    GstGpuSpan span, gboolean late, GError **error);

/* After @leader has ended, and the output with it at @end: checks that nothing is left over. */
GstGpuAlign gst_gpu_aggregator_pad_finish (
    GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader, GstClockTime end, GError **error);

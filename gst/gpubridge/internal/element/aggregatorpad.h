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
  GstGpuData data;
  GstGpuPart part;
  GstGpuSpan span;
  gboolean used;
  /* Set by a flush, from another thread: what is in hand no longer counts. */
  atomic_bool flushed;
};

gboolean gst_gpu_aggregator_pad_set_caps (
    GstGpuAggregatorPad *pad, GstGpuBase *base, GstCaps *caps, GError **error);
/* Drops the buffer in hand and the caps. */
void gst_gpu_aggregator_pad_reset (GstGpuAggregatorPad *pad);

/* Whether the buffer in hand can stand in for one that is late. */
gboolean gst_gpu_aggregator_pad_can_wait (GstGpuAggregatorPad *pad);

GstGpuSpan gst_gpu_aggregator_pad_span_of (GstGpuAggregatorPad *pad, GstBuffer *buffer);
/* Whether @buffer is what the aggregator makes of a gap event. */
gboolean gst_gpu_aggregator_pad_is_gap (GstBuffer *buffer);

/* Takes @buffer, which was the pad's next, in hand. If its caps were refused, that error has been
 * posted, and this fails without setting @error. */
gboolean gst_gpu_aggregator_pad_take (GstGpuAggregatorPad *pad, GstBuffer *buffer, GError **error);

typedef enum {
  GST_GPU_ALIGN_DONE,
  /* Ask again when more has arrived. */
  GST_GPU_ALIGN_WAIT,
  GST_GPU_ALIGN_ERROR,
} GstGpuAlign;

/* Gets in hand the buffer that goes with the one of @leader at @time: video by that time if it is
 * valid, all else in turn. With @late, a live pad is not waited for. */
GstGpuAlign gst_gpu_aggregator_pad_follow (GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader,
    GstClockTime time, gboolean late, GError **error);

/* After @leader has ended: checks that nothing is left over. */
GstGpuAlign gst_gpu_aggregator_pad_finish (
    GstGpuAggregatorPad *pad, GstGpuAggregatorPad *leader, GError **error);

/* A sink pad of vulkancomputemulti, which holds the buffer that the next run takes from it.
 * All calls belong to the aggregator's thread. */
#pragma once

#include <gst/base/gstaggregator.h>
#include <gst/gpubridge/internal/inlet.h>

#define GST_TYPE_GPU_COMPUTE_PAD (gst_gpu_compute_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuComputePad, gst_gpu_compute_pad, GST, GPU_COMPUTE_PAD, GstAggregatorPad)

/* A buffer's place in running time. Either may be GST_CLOCK_TIME_NONE. */
typedef struct {
  GstClockTime start;
  GstClockTime end;
} GstGpuSpan;

struct _GstGpuComputePad {
  GstAggregatorPad parent;
  atomic_bool repeat;

  /* For the buffers to come. */
  GstCaps *next_caps;
  GstGpuFormat format;
  GstGpuInlet *inlet;

  /* The buffer in hand, if @caps is set. */
  GstCaps *caps;
  GstGpuData data;
  GstGpuSpan span;
  gboolean used;
  /* Set by a flush, from another thread: what is in hand no longer counts. */
  atomic_bool flushed;
};

gboolean gst_gpu_compute_pad_set_caps (GstGpuComputePad *pad, GstElement *element,
    GstGpuDevice *device, GstGpuStats *stats, GstCaps *caps, GError **error);
/* Drops the buffer in hand and the caps. */
void gst_gpu_compute_pad_reset (GstGpuComputePad *pad);

/* Whether the buffer in hand can stand in for one that is late. */
gboolean gst_gpu_compute_pad_can_wait (GstGpuComputePad *pad);

GstGpuSpan gst_gpu_compute_pad_span_of (GstGpuComputePad *pad, GstBuffer *buffer);
/* Whether @buffer is what the aggregator makes of a gap event. */
gboolean gst_gpu_buffer_is_gap (GstBuffer *buffer);

/* Takes @buffer, which was the pad's next, in hand. If its caps were refused, that error has been
 * posted, and this fails without setting @error. */
gboolean gst_gpu_compute_pad_take (GstGpuComputePad *pad, GstBuffer *buffer, GError **error);

typedef enum {
  GST_GPU_ALIGN_DONE,
  /* Ask again when more has arrived. */
  GST_GPU_ALIGN_WAIT,
  GST_GPU_ALIGN_ERROR,
} GstGpuAlign;

/* Gets in hand the buffer that goes with the one of @leader at @time: video by that time if it is
 * valid, all else in turn. With @late, a live pad is not waited for. */
GstGpuAlign gst_gpu_compute_pad_follow (GstGpuComputePad *pad, GstGpuComputePad *leader,
    GstClockTime time, gboolean late, GError **error);

/* After @leader has ended: checks that nothing is left over. */
GstGpuAlign gst_gpu_compute_pad_finish (
    GstGpuComputePad *pad, GstGpuComputePad *leader, GError **error);

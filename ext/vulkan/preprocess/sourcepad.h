/* A sink pad of vulkanpreprocess, which picks the frames that the settings ask for. All calls
 * belong to the aggregator's thread. */
#pragma once

#include "batch.h"

#include <gst/base/gstaggregator.h>

#define GST_TYPE_GPU_SOURCE_PAD (gst_gpu_source_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuSourcePad, gst_gpu_source_pad, GST, GPU_SOURCE_PAD, GstAggregatorPad)

/* The N of sink_N. */
guint source_pad_get_number (const GstGpuSourcePad *pad);

/* Learns from a serialised event. */
gboolean source_pad_follow_event (
    GstGpuSourcePad *pad, GstGpuBase *base, GstEvent *event, GError **error);
gboolean source_pad_propose_allocation (GstGpuSourcePad *pad, GstQuery *query);
void source_pad_reset (GstGpuSourcePad *pad);

typedef enum {
  SOURCE_EMPTY,
  SOURCE_READY,
  SOURCE_ENDED,
} SourceState;

/* Drops what is not wanted, and tells whether a frame that is comes next. */
SourceState source_pad_advance (GstGpuSourcePad *pad, const Settings *settings);
/* The running time of the next buffer, 0 if it has none, or GST_CLOCK_TIME_NONE if none counts. */
GstClockTime source_pad_get_next_time (GstGpuSourcePad *pad, const Settings *settings);

/* Takes the frame of a pad that is ready, and returns its buffer. If the pad's caps were refused,
 * that error has been posted, and this fails without setting @error. */
GstBuffer *source_pad_take (
    GstGpuSourcePad *pad, const Settings *settings, Frame *frame, GError **error);

/* The times of an aggregator's output: those of the leader's buffers, or those of a frame rate that
 * downstream asks for. All are running times. */
#pragma once

#include "aggregatorinputs.h"

/* With @n = 0, the output has a buffer for each of the leader's. */
typedef struct {
  gint n, d;
} GstGpuOutputRate;

typedef struct {
  GstGpuOutputRate rate;
  /* The pad that set the time last, only to compare, and the time that the output has reached. */
  gconstpointer last_leader;
  GstClockTime position;
} GstGpuOutputTimes;

/* Returns @first, the first input's caps, with a frame rate that the peer of @srcpad takes. */
GstCaps *gst_gpu_output_rate_choose (GstGpuOutputRate *rate, GstPad *srcpad, GstCaps *first);

/* Whether a buffer of the leader with the span @own is shown at downstream's rate. */
gboolean gst_gpu_output_times_retimes (const GstGpuOutputTimes *times, GstGpuSpan own);

/* The span of the next output, when the leader's next buffer has the span @own. */
GstGpuSpan gst_gpu_output_times_next (const GstGpuOutputTimes *times, GstGpuSpan own);

/* Whether the leader's @buffer is for a time that the output has passed. */
gboolean gst_gpu_output_times_is_past (
    const GstGpuOutputTimes *times, GstGpuAggregatorPad *leader, GstBuffer *buffer);

/* Notes that the output has covered @span. */
void gst_gpu_output_times_advance (
    GstGpuOutputTimes *times, const GstGpuAggregatorPad *leader, GstGpuSpan span);

/* Returns the metadata of the leader's @buffer with the times of @span, and sets their @segment.
 * Under another leader the output stays in the first pad's segment, so that its time only rises. */
GstBuffer *gst_gpu_output_times_stamp (const GstGpuOutputTimes *times, const GstGpuInputs *pads,
    GstBuffer *buffer, GstGpuSpan span, GstSegment *segment);

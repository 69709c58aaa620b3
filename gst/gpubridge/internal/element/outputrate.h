/* A frame rate that downstream asks of an aggregator, in place of that of its first input. */
#pragma once

#include "aggregatorpad.h"

/* With @n = 0, the output has a frame for each of the leader's. */
typedef struct {
  gint n, d;
} GstGpuOutputRate;

/* Returns @first, the first input's caps, with a frame rate that the peer of @srcpad takes. */
GstCaps *gst_gpu_output_rate_choose (GstGpuOutputRate *rate, GstPad *srcpad, GstCaps *first);

/* The first output frame that starts at or after @time. They count from running time 0. */
GstGpuSpan gst_gpu_output_rate_next (const GstGpuOutputRate *rate, GstClockTime time);

/* The sink pads of a GstGpuAggregator in the order of their names, and which of them sets the time.
 */
#pragma once

#include "aggregatorpad.h"

typedef struct {
  GstGpuAggregatorPad *pads[GST_GPU_MAX_INPUTS];
  guint n;
  /* The first pad, unless that has ended and another goes on. */
  GstGpuAggregatorPad *leader;
} GstGpuInputs;

gboolean gst_gpu_inputs_collect (GstGpuInputs *inputs, GstElement *element, GError **error);
void gst_gpu_inputs_clear (GstGpuInputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuInputs, gst_gpu_inputs_clear)

/* If the leader's video has run out, the first pad with a frame beyond it, which begins at @time.
 */
GstGpuAggregatorPad *gst_gpu_inputs_find_deputy (const GstGpuInputs *inputs, GstClockTime *time);

/* How long to wait at the start for pads that are linked late, and how often to look. */
#define GST_GPU_PAD_PATIENCE (20 * G_TIME_SPAN_SECOND)
#define GST_GPU_PAD_INTERVAL (10 * G_TIME_SPAN_MILLISECOND)

/* Whether a neighbour of @element, such as decodebin, has yet to add a pad and have it linked. */
gboolean gst_gpu_inputs_may_grow (GstElement *element);

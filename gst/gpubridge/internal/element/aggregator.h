/* The base class of elements with several inputs and one output on the GPU. `sink_N` is the Nth
 * input of the processor, which must fixate. Beside video, inputs are aligned by time; arrays pair
 * buffer by buffer, and the output follows `sink_0`. */
#pragma once

#include "base.h"

#include <gst/base/gstaggregator.h>

#define GST_TYPE_GPU_AGGREGATOR (gst_gpu_aggregator_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstGpuAggregator, gst_gpu_aggregator, GST, GPU_AGGREGATOR, GstAggregator)

struct _GstGpuAggregatorClass {
  GstAggregatorClass parent_class;
};

/* Adds the pads and the common properties. */
void gst_gpu_aggregator_setup_class (
    GstGpuAggregatorClass *klass, const GstGpuProcessor *processor);

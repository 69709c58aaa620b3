#pragma once

#include <gst/base/gstaggregator.h>

#define GST_TYPE_GPU_PREPROCESS (gst_gpu_preprocess_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuPreprocess, gst_gpu_preprocess, GST, GPU_PREPROCESS, GstAggregator)

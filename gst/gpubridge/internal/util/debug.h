#pragma once

#include <gst/gst.h>

/* The library's debug category, "gpubridge". */
GstDebugCategory *gst_gpu_debug_category (void);

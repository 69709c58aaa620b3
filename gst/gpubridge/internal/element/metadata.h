/* What an output buffer inherits from its input, apart from the contents. */
#pragma once

#include <gst/gpubridge/internal/format/streaminfo.h>

/* A buffer without memory that has the timestamps, flags and metas of @input that hold for @to. */
GstBuffer *gst_gpu_metadata_copy (
    GstBuffer *input, const GstGpuStreamInfo *from, const GstGpuStreamInfo *to);

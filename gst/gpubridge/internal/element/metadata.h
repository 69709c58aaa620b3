/* What an output buffer inherits from its input, apart from the contents. */
#pragma once

#include <gst/gpubridge/internal/format/streaminfo.h>

/* A buffer without memory that has the timestamps, flags and metas of @input that hold for @to.
 * A picture is taken to have had @orientation applied, and then to have been scaled to fill @to. */
GstBuffer *gst_gpu_metadata_copy (GstBuffer *input, const GstGpuStreamInfo *from,
    const GstGpuStreamInfo *to, GstGpuOrientation orientation);

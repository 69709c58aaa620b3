/* Copies between staging memory, which the host can map, and the GPU. */
#pragma once

#include "allocation.h"

/* Queues a copy from one allocation to the other, of which exactly one is on the host. There the
 * data starts at @host_offset, and a frame has the strides and offsets of @layout. */
gboolean gst_gpu_staging_copy (GstGpuAllocation *from, GstGpuAllocation *to, gsize host_offset,
    gsize size, const GstVideoInfo *layout, GError **error);

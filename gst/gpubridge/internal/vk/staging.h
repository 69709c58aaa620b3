/* Copies between staging memory, which the host can map, and the GPU. */
#pragma once

#include "allocationcache.h"

/* Queues a copy from one allocation to the other, of which exactly one is on the host. There the
 * data starts at @host_offset, and a frame has the strides and offsets of @layout. */
gboolean gst_gpu_staging_copy (GstGpuAllocation *from, GstGpuAllocation *to, gsize host_offset,
    gsize size, const GstVideoInfo *layout, GError **error);

/* An allocation from @cache, a staging one, that has the first @size bytes of @from. It waits. */
GstGpuAllocation *gst_gpu_staging_read (
    GstGpuAllocationCache *cache, GstGpuAllocation *from, gsize size, GError **error);

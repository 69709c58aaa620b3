/* An application's exportable cuMemCreate() memory as allocations, kept for the next time that it
 * is wrapped. Use a cache from one thread at a time, while none of its allocations is in use. */
#pragma once

#include "cudaqueue.h"

/* What is to be shared: @size bytes from @start, which hold a frame if @video has a format. Its
 * offsets count from @start. */
typedef struct {
  CUdeviceptr start;
  gsize size;
  GstVideoInfo video;
} GstGpuCudaRegion;

/* Start it zeroed. */
typedef struct {
  GQueue entries;
} GstGpuCudaRegions;

/* An allocation on @region, or NULL, with the reason in @error, if that cannot be shared. It is
 * borrowed from the cache, which holds one reference. The queue's context must be current. */
GstGpuAllocation *gst_gpu_cuda_regions_import (GstGpuCudaRegions *regions, GstGpuCudaQueue *queue,
    const GstGpuCudaRegion *region, GstGpuStats *stats, GError **error);

void gst_gpu_cuda_regions_clear (GstGpuCudaRegions *regions);

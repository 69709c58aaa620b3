/* A host allocation as plain system memory. */
#pragma once

#include <gst/gpubridge/internal/vk/allocationcache.h>

/* The host must be free to use @data: see gst_gpu_allocation_wait(). */
GstMemory *gst_gpu_host_memory_new (const GstGpuData *data);

/* The host allocation that @memory lies in, from @memory->offset on, or NULL. Borrowed. */
GstGpuAllocation *gst_gpu_host_memory_get_allocation (GstMemory *memory);

/* An allocator of such memory, of any size, from a cache of its own. When that fails it gives
 * ordinary system memory. */
GstAllocator *gst_gpu_host_memory_new_allocator (GstGpuDevice *device);

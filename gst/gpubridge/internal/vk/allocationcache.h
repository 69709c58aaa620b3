/* Recycles allocations of one kind. Thread-safe.
 *
 * A cache prefers an allocation that its writer can use without waiting, then grows, and only at
 * its size limit hands out one that is still being read; the writer then waits for it on the GPU.
 * It grows without limit while all of its allocations are held; if there is no memory for that, it
 * waits up to a second for one to come back. */
#pragma once

#include "allocation.h"

typedef struct _GstGpuAllocationCache GstGpuAllocationCache;

/* Who will fill an allocation, which decides what it has to wait for. */
typedef enum {
  GST_GPU_WRITER_HOST,
  /* A job, which comes behind all earlier ones anyway. */
  GST_GPU_WRITER_QUEUE,
  /* Another API, or the application's own queue. */
  GST_GPU_WRITER_EXTERNAL,
} GstGpuWriter;

/* Frames of @video on the GPU or, without it, buffers of any size. */
GstGpuAllocationCache *gst_gpu_allocation_cache_new (
    GstGpuDevice *device, const GstVideoInfo *video);
/* Frames of @video that never leave the device's queue, and so have optimal tiling. */
GstGpuAllocationCache *gst_gpu_allocation_cache_new_private (
    GstGpuDevice *device, const GstVideoInfo *video);
/* Buffers of any size in host memory that the GPU can reach. */
GstGpuAllocationCache *gst_gpu_allocation_cache_new_staging (GstGpuDevice *device);

/* Frees the idle allocations. The others stay valid, and are freed when dropped. */
void gst_gpu_allocation_cache_free (GstGpuAllocationCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuAllocationCache, gst_gpu_allocation_cache_free)

/* An allocation of at least @size bytes (ignored for video) with undefined contents, for @writer
 * to fill. The host may write at once. It blocks only to keep the caller from running far ahead
 * of the GPU or of a slow CUDA consumer, or when memory is short. */
GstGpuAllocation *gst_gpu_allocation_cache_acquire (
    GstGpuAllocationCache *cache, gsize size, GstGpuWriter writer, GError **error);

/* Another allocation of the same kind as @model, from its cache if it has one. */
GstGpuAllocation *gst_gpu_allocation_cache_acquire_like (
    GstGpuAllocation *model, gsize size, GstGpuWriter writer, GError **error);

/* Lowers the number of allocations from which on busy ones are reused. 0 changes nothing. */
void gst_gpu_allocation_cache_set_limit (GstGpuAllocationCache *cache, guint limit);

/* How many buffers of @size bytes are worth having under way at once. */
guint gst_gpu_allocation_cache_depth (gsize size);

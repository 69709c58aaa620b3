/* A CUDA stream with a timeline of its own, so that it can wait for points and make them.
 * Where semaphores cannot be shared, both happen on the host and are counted. Thread-safe.
 *
 * To fill an allocation from CUDA:
 *
 *   gst_gpu_cuda_queue_begin (queue, allocation, GST_GPU_WRITE, &pointer, stats, error);
 *   ... queue work on queue->handle ...
 *   gst_gpu_cuda_queue_signal (queue, &point, stats, error);
 *   gst_gpu_allocation_record (allocation, GST_GPU_WRITE, &point);
 *
 * Each @stats may be NULL. */
#pragma once

#include "cudaimport.h"

typedef struct _GstGpuCudaQueue {
  GstGpuDevice *device;
  GstCudaContext *context;
  /* NULL for the default stream. */
  GstCudaStream *stream;
  CUstream handle;
  /* Its element is done with it, so caches should let go of what holds it. */
  atomic_bool abandoned;

  /*< private >*/
  GMutex lock;
  GstGpuTimeline *timeline;
  GArray *imports;
  gboolean refuses_semaphores;
  GstGpuDeadline *watchdog;
  /* Under @lock: the value that should be reached when the watchdog next looks, or 0. */
  guint64 watched;
} GstGpuCudaQueue;

/* Fails if @context and @device cannot share memory. */
GstGpuCudaQueue *gst_gpu_cuda_queue_new (
    GstGpuDevice *device, GstCudaContext *context, GstCudaStream *stream, GError **error);
/* The same on a new stream. */
GstGpuCudaQueue *gst_gpu_cuda_queue_new_with_own_stream (
    GstGpuDevice *device, GstCudaContext *context, GError **error);
GstGpuCudaQueue *gst_gpu_cuda_queue_ref (GstGpuCudaQueue *queue);
void gst_gpu_cuda_queue_unref (GstGpuCudaQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuCudaQueue, gst_gpu_cuda_queue_unref)

/* Sets @point to the end of the work queued so far. */
gboolean gst_gpu_cuda_queue_signal (
    GstGpuCudaQueue *queue, GstGpuPoint *point, GstGpuStats *stats, GError **error);

/* Prepares @access by the stream: imports the memory the first time, takes it from Vulkan and
 * queues the waits. */
gboolean gst_gpu_cuda_queue_begin (GstGpuCudaQueue *queue, GstGpuAllocation *allocation,
    GstGpuAccess access, CUdeviceptr *pointer, GstGpuStats *stats, GError **error);

/* An allocation as a GstCudaMemory.
 *
 * Its users follow upstream's convention and only queue work on the memory's stream. So a view
 * queues the waits there before it is handed out, and signals there when it is dropped. Views can
 * be mapped by the CPU, copied and, if they hold bytes, resized and shared. */
#pragma once

#include <gst/gpubridge/internal/cuda/cudaqueue.h>

/* A buffer with a view of @data on @queue, ready for @access, and a GstVideoMeta if it is video.
 * A view made with GST_GPU_WRITE counts as written. */
GstBuffer *gst_gpu_cuda_memory_new_buffer (GstGpuCudaQueue *queue, const GstGpuData *data,
    GstGpuAccess access, GstGpuStats *stats, GError **error);

/* The allocation behind @memory, or NULL if that is not one of our views. Borrowed. */
GstGpuAllocation *gst_gpu_cuda_memory_get_allocation (GstMemory *memory);

/* Records in the allocation what has been queued on the view's stream. With @last_use the caller
 * vouches that nobody will queue more, which saves a signal when the view is dropped. */
gboolean gst_gpu_cuda_memory_settle (
    GstMemory *memory, gboolean last_use, GstGpuStats *stats, GError **error);

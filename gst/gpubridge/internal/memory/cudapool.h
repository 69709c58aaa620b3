/* The GstCudaBufferPool that lets upstream write straight into shared allocations. */
#pragma once

#include <gst/gpubridge/internal/cuda/cudaqueue.h>

/* Its configuration offers the stream of @queue; upstream may set another. @stats belongs to
 * @element, which also posts the pool's failures. */
GstBufferPool *gst_gpu_cuda_pool_new (
    GstElement *element, GstGpuCudaQueue *queue, GstGpuStats *stats);

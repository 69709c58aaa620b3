/* The method for GstCudaMemory. */
#pragma once

#include "endpoint.h"

#include <gst/gpubridge/internal/cuda/cudaqueue.h>

/* Borrowed: the queue on which @endpoint, one of this method's, exports. */
GstGpuCudaQueue *gst_gpu_cuda_get_queue (GstGpuEndpoint *endpoint, GError **error);

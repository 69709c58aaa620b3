/* Copies from an application's device memory, whose layout is its own. The stream's context must be
 * current. */
#pragma once

#include "cudadriver.h"

#include <gst/gpubridge/internal/format/stridedcopy.h>

/* Fails unless both ends of @runs are in memory that CUDA knows, since a wrong pointer would take
 * the application's context down. */
gboolean gst_gpu_cuda_copy_check (const GstGpuStridedCopy *runs, GError **error);

/* Queues a copy that puts the runs at @dest, in order and @pitch bytes apart. */
gboolean gst_gpu_cuda_copy_run (
    const GstGpuStridedCopy *runs, CUdeviceptr dest, gsize pitch, CUstream stream, GError **error);

/* Allocations as CUDA pointers. An import lasts as long as its allocation. Thread-safe. */
#pragma once

#include "cudadriver.h"

#include <gst/gpubridge/internal/util/stats.h>
#include <gst/gpubridge/internal/vk/allocation.h>

/* Fails if @context and @device are different GPUs, or @device cannot share memory. */
gboolean gst_gpu_cuda_import_check_device (
    GstGpuDevice *device, GstCudaContext *context, GError **error);

/* Sets @device_id to CUDA's ordinal for the GPU of @device. It loads the driver, but makes no
 * context. */
gboolean gst_gpu_cuda_import_find_device_id (GstGpuDevice *device, gint *device_id, GError **error);

/* Imports @allocation, or its mirror, the first time. @stats may be NULL. */
gboolean gst_gpu_cuda_import_get_pointer (GstGpuAllocation *allocation, GstCudaContext *context,
    CUdeviceptr *pointer, GstGpuStats *stats, GError **error);

/* Says that @allocation is CUDA's own memory, at @pointer, and so needs no import. */
void gst_gpu_cuda_import_adopt (
    GstGpuAllocation *allocation, GstCudaContext *context, CUdeviceptr pointer);

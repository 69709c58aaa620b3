/* The GstBufferPool that lets upstream write frames straight into memory that the GPU can read. */
#pragma once

#include <gst/gpubridge/internal/vk/device.h>

GstBufferPool *gst_gpu_host_pool_new (GstGpuDevice *device);
gboolean gst_gpu_host_pool_is_ours (GstBufferPool *pool);

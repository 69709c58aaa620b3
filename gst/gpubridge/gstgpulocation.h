#pragma once

/**
 * GstGpuLocation:
 * @GST_GPU_LOCATION_CPU: system memory
 * @GST_GPU_LOCATION_VULKAN: on the GPU, as Vulkan memory
 * @GST_GPU_LOCATION_CUDA: on the GPU, as CUDA memory
 */
typedef enum {
  GST_GPU_LOCATION_CPU,
  GST_GPU_LOCATION_VULKAN,
  GST_GPU_LOCATION_CUDA,
} GstGpuLocation;

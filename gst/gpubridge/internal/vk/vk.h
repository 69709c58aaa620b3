/* Checked Vulkan calls. */
#pragma once

#include <gst/gpubridge/internal/util/error.h>
#include <gst/vulkan/vulkan.h>

/* FALSE with @error set if @result is a failure of @call. */
#define gst_gpu_vk_check(result, call, error) \
  gst_gpu_vk_check_at (GST_GPU_HERE, result, call, error)
gboolean gst_gpu_vk_check_at (
    const GstGpuOrigin *origin, VkResult result, const gchar *call, GError **error);

/* Calls a Vulkan function: if (!GST_GPU_VK (error, vkCreateFence, dev, &info, NULL, &fence)) */
#define GST_GPU_VK(error, function, ...) gst_gpu_vk_check (function (__VA_ARGS__), #function, error)

/* Checked Vulkan calls. */
#pragma once

#include <gst/gpubridge/internal/util/error.h>
#include <gst/vulkan/vulkan.h>

/* FALSE with @error set if @result is a failure of @call. */
gboolean gst_gpu_vk_check (VkResult result, const gchar *call, GError **error);

/* Calls a Vulkan function: if (!GST_GPU_VK (error, vkCreateFence, dev, &info, NULL, &fence)) */
#define GST_GPU_VK(error, function, ...) gst_gpu_vk_check (function (__VA_ARGS__), #function, error)

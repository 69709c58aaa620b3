/* The extensions that users' shaders may need. A device of our making has those that its GPU has.
 */
#pragma once

#include "vk.h"

typedef struct {
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
  VkPhysicalDeviceShaderClockFeaturesKHR clock;
} GstGpuExtensions;

/* gst_vulkan_device_open() for a device that nobody else has yet. Sets @enabled. */
gboolean gst_gpu_extensions_open_device (
    GstVulkanDevice *vulkan, GstGpuExtensions *enabled, GError **error);

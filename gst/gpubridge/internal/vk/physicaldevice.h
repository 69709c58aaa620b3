/* Picks one of an instance's GPUs. */
#pragma once

#include <gst/vulkan/vulkan.h>

void gst_gpu_physical_device_get_uuid (VkPhysicalDevice physical, guint8 uuid[VK_UUID_SIZE]);

/* Sets @index to the GPU with @uuid, or else the one that @selector names (an index, or part of a
 * name), or else the fastest kind. The error lists what there is. */
gboolean gst_gpu_physical_device_choose (GstVulkanInstance *instance, const guint8 *uuid,
    const gchar *selector, guint *index, GError **error);

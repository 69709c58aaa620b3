/* Picks one of an instance's GPUs, and asks about it. */
#pragma once

#include <gst/vulkan/vulkan.h>

void gst_gpu_physical_device_get_uuid (VkPhysicalDevice physical, guint8 uuid[VK_UUID_SIZE]);

/* How much more of the GPU's own memory this process can expect to get, or G_MAXUINT64 if the
 * driver does not tell. */
guint64 gst_gpu_physical_device_get_free_memory (GstVulkanPhysicalDevice *physical);

/* Sets @index to the GPU with @uuid, or else the one that @selector names (an index, or part of a
 * name), or else the fastest kind. The error lists what there is. */
gboolean gst_gpu_physical_device_choose (GstVulkanInstance *instance, const guint8 *uuid,
    const gchar *selector, guint *index, GError **error);

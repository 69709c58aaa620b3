#include "extensions.h"

/* GStreamer creates a device with the chain of features that it has read from the physical device,
 * and has no call to add to that. The head of the chain is private, but is known by its contents.
 * Making the VkDevice ourselves would lose the features that its own decoders need. */
static VkBaseOutStructure *
find_end_of_chain (GstVulkanPhysicalDevice *physical)
{
  const gint start = g_type_class_get_instance_private_offset (G_OBJECT_GET_CLASS (physical));

  for (gint at = start; at + (gint) sizeof (VkPhysicalDeviceFeatures2) <= 0;
      at += sizeof (void *)) {
    VkPhysicalDeviceFeatures2 *head = G_STRUCT_MEMBER_P (physical, at);
    VkBaseOutStructure *link = (VkBaseOutStructure *) head;

    if (head->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 ||
        memcmp (&head->features, &physical->features, sizeof head->features) != 0)
      continue;
    while (link->pNext)
      link = link->pNext;
    return link;
  }
  return NULL;
}

static void
enable (GstVulkanDevice *vulkan, VkBaseOutStructure *end, const gchar *name, VkStructureType type,
    gpointer features)
{
  VkPhysicalDeviceFeatures2 query = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    .pNext = features };
  VkBaseOutStructure *link = features;

  /* One that GStreamer enables may be in the chain already. */
  if (gst_vulkan_device_is_extension_enabled (vulkan, name) ||
      !gst_vulkan_device_enable_extension (vulkan, name))
    return;
  link->sType = type;
  vkGetPhysicalDeviceFeatures2 (vulkan->physical_device->device, &query);
  link->pNext = end->pNext;
  end->pNext = link;
}

gboolean
gst_gpu_extensions_open_device (GstVulkanDevice *vulkan, GstGpuExtensions *enabled, GError **error)
{
  VkBaseOutStructure *end = find_end_of_chain (vulkan->physical_device);

  *enabled = (GstGpuExtensions) { 0 };
  if (!end)
    return gst_vulkan_device_open (vulkan, error);

  enable (vulkan, end, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT, &enabled->atomic_float);
  enable (vulkan, end, VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT,
      &enabled->atomic_float2);
  enable (vulkan, end, VK_KHR_SHADER_CLOCK_EXTENSION_NAME,
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR, &enabled->clock);

  const gboolean opened = gst_vulkan_device_open (vulkan, error);
  end->pNext = NULL;
  return opened;
}

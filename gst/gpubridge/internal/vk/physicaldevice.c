#include "physicaldevice.h"

#include <gst/gpubridge/internal/util/error.h>

void
gst_gpu_physical_device_get_uuid (VkPhysicalDevice physical, guint8 uuid[VK_UUID_SIZE])
{
  VkPhysicalDeviceIDProperties id = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES };
  VkPhysicalDeviceProperties2 properties = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
    .pNext = &id,
  };

  vkGetPhysicalDeviceProperties2 (physical, &properties);
  memcpy (uuid, id.deviceUUID, VK_UUID_SIZE);
}

static gboolean
is_selected (const gchar *selector, guint index, const gchar *name)
{
  guint64 number;

  if (g_ascii_string_to_unsigned (selector, 10, 0, 99, &number, NULL))
    return number == index;

  g_autofree gchar *needle = g_ascii_strdown (selector, -1);
  g_autofree gchar *haystack = g_ascii_strdown (name, -1);
  return strstr (haystack, needle) != NULL;
}

static guint
rank (VkPhysicalDeviceType type)
{
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return 1;
    default:
      return 2;
  }
}

gboolean
gst_gpu_physical_device_choose (GstVulkanInstance *instance, const guint8 *uuid,
    const gchar *selector, guint *index, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  guint best = 0;

  for (guint i = 0; i < instance->n_physical_devices; i++) {
    VkPhysicalDeviceProperties properties;
    guint8 its_uuid[VK_UUID_SIZE];

    vkGetPhysicalDeviceProperties (instance->physical_devices[i], &properties);
    g_string_append_printf (list, "%s%u: %s", i ? "; " : "", i, properties.deviceName);
    if (properties.apiVersion < VK_API_VERSION_1_2) {
      g_string_append (list, ", older than Vulkan 1.2");
      continue;
    }

    gst_gpu_physical_device_get_uuid (instance->physical_devices[i], its_uuid);
    if (uuid ? memcmp (uuid, its_uuid, VK_UUID_SIZE) != 0
             : selector && !is_selected (selector, i, properties.deviceName))
      continue;
    if (rank (properties.deviceType) > best) {
      best = rank (properties.deviceType);
      *index = i;
    }
  }
  if (best > 0)
    return TRUE;

  if (uuid)
    return gst_gpu_fail (error, NO_DEVICE,
        "Vulkan does not list that GPU, only (%s). Install NVIDIA's Vulkan driver; in a container, "
        "add \"graphics\" to NVIDIA_DRIVER_CAPABILITIES.",
        list->str);
  if (selector)
    return gst_gpu_fail (error, NO_DEVICE,
        "No Vulkan device matches \"%s\". Set device to an index or part of a name (%s).", selector,
        list->str);
  return gst_gpu_fail (error, NO_DEVICE,
      "No device supports Vulkan 1.2 (%s). Update the driver, or install Mesa's lavapipe.",
      list->str);
}

guint64
gst_gpu_physical_device_get_free_memory (GstVulkanPhysicalDevice *physical)
{
  VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT,
  };
  VkPhysicalDeviceMemoryProperties2 properties = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
    .pNext = &heaps,
  };
  guint64 most = 0;

  if (!gst_vulkan_physical_device_get_extension_info (
          physical, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, NULL))
    return G_MAXUINT64;
  vkGetPhysicalDeviceMemoryProperties2 (physical->device, &properties);
  for (guint i = 0; i < properties.memoryProperties.memoryHeapCount; i++) {
    if (properties.memoryProperties.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      most = MAX (most, heaps.heapBudget[i] - MIN (heaps.heapUsage[i], heaps.heapBudget[i]));
  }
  return most;
}

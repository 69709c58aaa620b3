#include "hostimport.h"

#define HANDLE_TYPE VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT

/* The specification allows no driver to need a larger alignment than the caller's. */
GstGpuAllocation *
gst_gpu_host_import (GstGpuDevice *device, gpointer data, gsize size)
{
  if (!gst_vulkan_device_is_extension_enabled (
          device->vulkan, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
    return NULL;

  const PFN_vkGetMemoryHostPointerPropertiesEXT get_properties =
      (PFN_vkGetMemoryHostPointerPropertiesEXT) vkGetDeviceProcAddr (
          device->handle, "vkGetMemoryHostPointerPropertiesEXT");
  VkMemoryHostPointerPropertiesEXT properties = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT,
  };
  const VkExternalMemoryBufferCreateInfo external = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
    .handleTypes = HANDLE_TYPE,
  };
  const VkBufferCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .pNext = &external,
    .size = size,
    .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
  };
  const VkImportMemoryHostPointerInfoEXT import = {
    .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
    .handleType = HANDLE_TYPE,
    .pHostPointer = data,
  };
  VkMemoryRequirements requirements;
  VkBuffer buffer;

  if (get_properties (device->handle, HANDLE_TYPE, data, &properties) != VK_SUCCESS ||
      vkCreateBuffer (device->handle, &info, NULL, &buffer) != VK_SUCCESS)
    return NULL;

  g_autoptr (GstGpuAllocation) allocation = gst_gpu_allocation_new (device, NULL);
  allocation->buffer = buffer;
  allocation->capacity = allocation->memory_size = size;
  allocation->host = data;
  vkGetBufferMemoryRequirements (device->handle, buffer, &requirements);
  requirements.memoryTypeBits &= properties.memoryTypeBits;
  return requirements.size == size &&
          gst_gpu_device_allocate (device, &requirements, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
              VK_MEMORY_PROPERTY_HOST_CACHED_BIT, &import, &allocation->memory, NULL) &&
          vkBindBufferMemory (device->handle, buffer, allocation->memory, 0) == VK_SUCCESS
      ? g_steal_pointer (&allocation)
      : NULL;
}

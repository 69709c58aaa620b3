#include "dedicated.h"

#define FORMAT VK_FORMAT_R32G32B32A32_UINT
#define TEXEL_SIZE 16
#define SHORTEST_ROW 4096

gboolean
gst_gpu_dedicated_image_new (
    const GstGpuDevice *device, VkMemoryRequirements *requirements, VkImage *owner, GError **error)
{
  gsize row_size = SHORTEST_ROW;

  while (requirements->size > row_size * device->properties.limits.maxImageDimension2D)
    row_size *= 2;
  if (row_size / TEXEL_SIZE > device->properties.limits.maxImageDimension2D)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s cannot put a frame in so large an allocation. Use smaller ones.",
        device->properties.deviceName);

  const VkDedicatedAllocationImageCreateInfoNV dedicated = {
    .sType = VK_STRUCTURE_TYPE_DEDICATED_ALLOCATION_IMAGE_CREATE_INFO_NV,
    .dedicatedAllocation = VK_TRUE,
  };
  const VkExternalMemoryImageCreateInfo external = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
    .pNext = &dedicated,
    .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  const VkImageCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
    .pNext = &external,
    .imageType = VK_IMAGE_TYPE_2D,
    .format = FORMAT,
    .extent = { row_size / TEXEL_SIZE, (requirements->size + row_size - 1) / row_size, 1 },
    .mipLevels = 1,
    .arrayLayers = 1,
    .samples = VK_SAMPLE_COUNT_1_BIT,
    .tiling = VK_IMAGE_TILING_LINEAR,
    .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
  };
  VkMemoryRequirements needs;
  VkImage image;

  if (!GST_GPU_VK (error, vkCreateImage, device->handle, &info, NULL, &image))
    return FALSE;
  *owner = image;
  vkGetImageMemoryRequirements (device->handle, image, &needs);
  requirements->size = needs.size;
  requirements->memoryTypeBits &= needs.memoryTypeBits;
  return TRUE;
}

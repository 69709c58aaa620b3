#include "image.h"

#define MODIFIER_LINEAR 0
/* The image's own format need not allow storage where the swapped one serves for that. */
#define SWAPPING_FLAGS (VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT)

typedef struct {
  VkImageFormatListCreateInfo info;
  VkFormat formats[2];
} FormatList;

/* The chain @next, after a @list of the formats of the image's views if those differ. */
static const void *
list_formats (const GstGpuImage *image, FormatList *list, const void *next)
{
  *list = (FormatList) {
    { VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, next, 2, list->formats },
    { image->format, image->swapped_format },
  };
  return image->swapped_format ? &list->info : next;
}

gboolean
gst_gpu_image_is_supported (
    const GstGpuImage *image, VkPhysicalDevice physical, VkImageTiling tiling)
{
  const gboolean exportable = tiling != VK_IMAGE_TILING_OPTIMAL;
  const VkPhysicalDeviceImageDrmFormatModifierInfoEXT modifier = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_DRM_FORMAT_MODIFIER_INFO_EXT,
    .drmFormatModifier = MODIFIER_LINEAR,
  };
  const VkPhysicalDeviceExternalImageFormatInfo external = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO,
    .pNext = tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT ? &modifier : NULL,
    .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  FormatList list;
  const VkPhysicalDeviceImageFormatInfo2 info = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
    .pNext = list_formats (image, &list, exportable ? &external : NULL),
    .flags = image->swapped_format ? SWAPPING_FLAGS : 0,
    .format = image->format,
    .type = VK_IMAGE_TYPE_2D,
    .tiling = tiling,
    .usage = GST_GPU_IMAGE_USAGE,
  };
  VkExternalImageFormatProperties sharing = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES,
  };
  VkImageFormatProperties2 properties = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2,
    .pNext = exportable ? &sharing : NULL,
  };

  if (vkGetPhysicalDeviceImageFormatProperties2 (physical, &info, &properties) != VK_SUCCESS)
    return FALSE;

  const VkExtent3D *most = &properties.imageFormatProperties.maxExtent;
  const VkExternalMemoryFeatureFlags features =
      sharing.externalMemoryProperties.externalMemoryFeatures;
  return image->width <= most->width && image->height <= most->height &&
      (!exportable ||
          ((features & VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT) &&
              !(features & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT)));
}

gboolean
gst_gpu_image_create (GstGpuImage *image, VkDevice device, VkImageTiling tiling, gsize pitch,
    VkMemoryRequirements *requirements, GError **error)
{
  const VkSubresourceLayout layout = { .rowPitch = pitch };
  const VkImageDrmFormatModifierExplicitCreateInfoEXT modifier = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT,
    .drmFormatModifier = MODIFIER_LINEAR,
    .drmFormatModifierPlaneCount = 1,
    .pPlaneLayouts = &layout,
  };
  const VkExternalMemoryImageCreateInfo external = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
    .pNext = tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT ? &modifier : NULL,
    .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  FormatList list;
  const VkImageCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
    .pNext = list_formats (image, &list, tiling != VK_IMAGE_TILING_OPTIMAL ? &external : NULL),
    .flags = image->swapped_format ? SWAPPING_FLAGS : 0,
    .imageType = VK_IMAGE_TYPE_2D,
    .format = image->format,
    .extent = { image->width, image->height, 1 },
    .mipLevels = 1,
    .arrayLayers = 1,
    .samples = VK_SAMPLE_COUNT_1_BIT,
    .tiling = tiling,
    .usage = GST_GPU_IMAGE_USAGE,
  };
  VkImage handle;

  if (!GST_GPU_VK (error, vkCreateImage, device, &info, NULL, &handle))
    return FALSE;
  image->handle = handle;
  vkGetImageMemoryRequirements (device, handle, requirements);
  return TRUE;
}

gsize
gst_gpu_image_get_pitch (const GstGpuImage *image, VkDevice device, VkImageTiling tiling)
{
  const VkImageSubresource subresource = {
    .aspectMask = tiling == VK_IMAGE_TILING_LINEAR ? VK_IMAGE_ASPECT_COLOR_BIT
                                                   : VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT,
  };
  VkSubresourceLayout layout = { 0 };

  vkGetImageSubresourceLayout (device, image->handle, &subresource, &layout);
  return layout.rowPitch;
}

static gboolean
create_view (const GstGpuImage *image, VkDevice device, VkFormat format, VkImageUsageFlags usage,
    VkImageView *result, GError **error)
{
  const VkImageViewUsageCreateInfo only = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
    .usage = usage,
  };
  const VkImageViewCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
    .pNext = image->needs_swapped_view ? &only : NULL,
    .image = image->handle,
    .viewType = VK_IMAGE_VIEW_TYPE_2D,
    .format = format,
    .subresourceRange = GST_GPU_WHOLE_IMAGE,
  };
  VkImageView view;

  if (!GST_GPU_VK (error, vkCreateImageView, device, &info, NULL, &view))
    return FALSE;
  *result = view;
  return TRUE;
}

gboolean
gst_gpu_image_bind (GstGpuImage *image, VkDevice device, VkDeviceMemory memory, GError **error)
{
  if (!GST_GPU_VK (error, vkBindImageMemory, device, image->handle, memory, image->memory_offset) ||
      !create_view (image, device, image->format, VK_IMAGE_USAGE_SAMPLED_BIT, &image->view, error))
    return FALSE;
  return !image->needs_swapped_view ||
      create_view (image, device, image->swapped_format, VK_IMAGE_USAGE_STORAGE_BIT,
          &image->swapped_view, error);
}

void
gst_gpu_image_destroy (GstGpuImage *image, VkDevice device)
{
  vkDestroyImageView (device, image->view, NULL);
  vkDestroyImageView (device, image->swapped_view, NULL);
  vkDestroyImage (device, image->handle, NULL);
  image->view = image->swapped_view = VK_NULL_HANDLE;
  image->handle = VK_NULL_HANDLE;
}

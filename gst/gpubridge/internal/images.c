#include "images.h"

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

#define USAGE \
  (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | \
      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT)
#define MODIFIER_LINEAR 0
/* A CUDA texture starts on a multiple of this, so with such a pitch every plane can be one. */
#define PITCH_ALIGNMENT 512

static gboolean
supports_plane (const GstGpuDevice *device, const GstGpuPlaneInfo *plane, VkImageTiling tiling)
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
  const VkPhysicalDeviceImageFormatInfo2 info = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
    .pNext = exportable ? &external : NULL,
    .format = plane->format,
    .type = VK_IMAGE_TYPE_2D,
    .tiling = tiling,
    .usage = USAGE,
  };
  VkExternalImageFormatProperties sharing = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES,
  };
  VkImageFormatProperties2 properties = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2,
    .pNext = exportable ? &sharing : NULL,
  };

  if (vkGetPhysicalDeviceImageFormatProperties2 (device->physical, &info, &properties) !=
      VK_SUCCESS)
    return FALSE;

  const VkExtent3D *most = &properties.imageFormatProperties.maxExtent;
  const VkExternalMemoryFeatureFlags features =
      sharing.externalMemoryProperties.externalMemoryFeatures;
  return plane->width <= most->width && plane->height <= most->height &&
      (!exportable ||
          ((features & VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT) &&
              !(features & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT)));
}

static gboolean
supports (const GstGpuAllocation *allocation, VkImageTiling tiling)
{
  const GstGpuDevice *device = allocation->device;
  gboolean works = (device->exports_memory || tiling == VK_IMAGE_TILING_OPTIMAL) &&
      (device->chooses_pitch || tiling != VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT);

  for (guint p = 0; works && p < allocation->n_planes; p++)
    works = supports_plane (device, &allocation->planes[p].info, tiling);
  return works;
}

/* Optimal tiling is for GPUs that cannot store to linear images. Shaders still run there. */
static VkImageTiling
choose_tiling (const GstGpuAllocation *allocation)
{
  if (allocation->kind == GST_GPU_FRAME_MIRRORED)
    return VK_IMAGE_TILING_OPTIMAL;
  if (supports (allocation, VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT))
    return VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT;
  return supports (allocation, VK_IMAGE_TILING_LINEAR) ? VK_IMAGE_TILING_LINEAR
                                                       : VK_IMAGE_TILING_OPTIMAL;
}

static gboolean
create_image (
    VkDevice device, GstGpuPlane *plane, VkImageTiling tiling, gsize pitch, GError **error)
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
  const VkImageCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
    .pNext = tiling != VK_IMAGE_TILING_OPTIMAL ? &external : NULL,
    .imageType = VK_IMAGE_TYPE_2D,
    .format = plane->info.format,
    .extent = { plane->info.width, plane->info.height, 1 },
    .mipLevels = 1,
    .arrayLayers = 1,
    .samples = VK_SAMPLE_COUNT_1_BIT,
    .tiling = tiling,
    .usage = USAGE,
  };
  VkImage image;

  if (!GST_GPU_VK (error, vkCreateImage, device, &info, NULL, &image))
    return FALSE;
  plane->image = image;
  return TRUE;
}

static gsize
get_pitch (VkDevice device, VkImage image, VkImageTiling tiling)
{
  const VkImageSubresource subresource = {
    .aspectMask = tiling == VK_IMAGE_TILING_LINEAR ? VK_IMAGE_ASPECT_COLOR_BIT
                                                   : VK_IMAGE_ASPECT_MEMORY_PLANE_0_BIT_EXT,
  };
  VkSubresourceLayout layout = { 0 };

  vkGetImageSubresourceLayout (device, image, &subresource, &layout);
  return layout.rowPitch;
}

/* As CUDA code expects: one pitch, and each plane right behind the one before. */
static void
lay_out_for_cuda (const GstGpuAllocation *allocation, gsize pitch, GstVideoInfo *video)
{
  video->size = 0;
  for (guint p = 0; p < allocation->n_planes; p++) {
    video->stride[p] = (gint) pitch;
    video->offset[p] = video->size;
    video->size += pitch * allocation->planes[p].info.height;
  }
}

/* lavapipe cannot lay frames out so. It meets no encoder, and other elements go by the meta. */
static gboolean
needs_cuda_layout (const GstGpuAllocation *allocation)
{
  return allocation->kind &&
      allocation->device->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static gboolean
create_planes (GstGpuAllocation *allocation, VkImageTiling tiling,
    VkMemoryRequirements *requirements, GError **error)
{
  const GstGpuDevice *device = allocation->device;
  const gboolean linear = tiling != VK_IMAGE_TILING_OPTIMAL;
  GstVideoInfo *video = &allocation->video;
  gsize pitch = 0, end = 0;

  for (guint p = 0; p < allocation->n_planes; p++) {
    const GstGpuPlaneInfo *plane = &allocation->planes[p].info;

    pitch = MAX (pitch, GST_ROUND_UP_N ((gsize) plane->width * plane->texel_size, PITCH_ALIGNMENT));
  }
  lay_out_for_cuda (allocation, pitch, video);
  allocation->exportable = linear;
  allocation->tiling = tiling;

  *requirements = (VkMemoryRequirements) { .memoryTypeBits = ~0U };
  for (guint p = 0; p < allocation->n_planes; p++) {
    GstGpuPlane *plane = &allocation->planes[p];
    VkMemoryRequirements needs;

    if (!create_image (device->handle, plane, tiling, pitch, error))
      return FALSE;
    vkGetImageMemoryRequirements (device->handle, plane->image, &needs);
    plane->memory_offset = GST_ROUND_UP_N (end, needs.alignment);
    requirements->size = MAX (requirements->size, plane->memory_offset + needs.size);
    requirements->memoryTypeBits &= needs.memoryTypeBits;
    if (linear) {
      video->stride[p] = (gint) get_pitch (device->handle, plane->image, tiling);
      video->offset[p] = plane->memory_offset;
      video->size = plane->memory_offset + (gsize) video->stride[p] * plane->info.height;
    }
    /* The encoders take no offsets, so the next plane may lie in the driver's padding of this. */
    end = linear && needs_cuda_layout (allocation) ? video->size : requirements->size;

    GST_DEBUG (
        "plane %u: %ux%u, tiling %d, pitch %d, offset %zu, size %zu, alignment %zu, types %x", p,
        plane->info.width, plane->info.height, tiling, video->stride[p], plane->memory_offset,
        (gsize) needs.size, (gsize) needs.alignment, needs.memoryTypeBits);
  }
  return TRUE;
}

static gboolean
has_cuda_layout (const GstGpuAllocation *allocation)
{
  const GstVideoInfo *video = &allocation->video;
  GstVideoInfo wanted = *video;
  gboolean suits = TRUE;

  lay_out_for_cuda (allocation, video->stride[0], &wanted);
  for (guint p = 0; p < allocation->n_planes; p++)
    suits &= video->stride[p] == wanted.stride[p] && video->offset[p] == wanted.offset[p] &&
        video->offset[p] % PITCH_ALIGNMENT == 0;
  return suits;
}

static gboolean
refuse (const GstGpuDevice *device, const GstVideoInfo *video, GError **error)
{
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNSUPPORTED,
      "%s cannot hold %s frames of %dx%d; its limit is %u pixels a side. Scale or convert first.",
      device->properties.deviceName, GST_VIDEO_INFO_NAME (video), video->width, video->height,
      device->properties.limits.maxImageDimension2D);
  return FALSE;
}

gboolean
gst_gpu_images_check_size (const GstGpuDevice *device, const GstVideoInfo *video, GError **error)
{
  const guint side = MAX (video->width, video->height);

  return side <= device->properties.limits.maxImageDimension2D || refuse (device, video, error);
}

static void
describe_planes (GstGpuAllocation *allocation)
{
  allocation->image_usage = USAGE;
  allocation->n_planes = GST_VIDEO_INFO_N_PLANES (&allocation->video);
  for (guint p = 0; p < allocation->n_planes; p++)
    allocation->planes[p].info = gst_gpu_plane_info (&allocation->video, p);
}

gboolean
gst_gpu_images_create (
    GstGpuAllocation *allocation, VkMemoryRequirements *requirements, GError **error)
{
  describe_planes (allocation);

  const VkImageTiling tiling = choose_tiling (allocation);
  if (tiling != VK_IMAGE_TILING_OPTIMAL) {
    if (!create_planes (allocation, tiling, requirements, error))
      return FALSE;
    if (!needs_cuda_layout (allocation) || has_cuda_layout (allocation))
      return TRUE;
    gst_gpu_images_destroy (allocation);
  }
  if (supports (allocation, VK_IMAGE_TILING_OPTIMAL))
    return create_planes (allocation, VK_IMAGE_TILING_OPTIMAL, requirements, error);
  return refuse (allocation->device, &allocation->video, error);
}

gboolean
gst_gpu_images_create_as_given (
    GstGpuAllocation *allocation, VkMemoryRequirements *requirements, GError **error)
{
  VkDevice device = allocation->device->handle;
  const GstVideoInfo *video = &allocation->video;

  describe_planes (allocation);
  allocation->tiling = choose_tiling (allocation);
  *requirements = (VkMemoryRequirements) { .alignment = 1, .memoryTypeBits = ~0U };

  gboolean fits = allocation->tiling != VK_IMAGE_TILING_OPTIMAL;
  for (guint p = 0; fits && p < allocation->n_planes; p++) {
    GstGpuPlane *plane = &allocation->planes[p];
    VkMemoryRequirements needs;

    if (!create_image (device, plane, allocation->tiling, video->stride[p], error))
      return FALSE;
    vkGetImageMemoryRequirements (device, plane->image, &needs);
    plane->memory_offset = allocation->memory_offset + video->offset[p];
    requirements->size = MAX (requirements->size, video->offset[p] + needs.size);
    requirements->memoryTypeBits &= needs.memoryTypeBits;
    fits = plane->memory_offset % needs.alignment == 0 &&
        get_pitch (device, plane->image, allocation->tiling) == (gsize) video->stride[p];
  }
  if (!fits)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNSUPPORTED,
        "%s cannot share linear images with that pitch and start",
        allocation->device->properties.deviceName);
  return fits;
}

gboolean
gst_gpu_images_bind (GstGpuAllocation *allocation, GError **error)
{
  VkDevice device = allocation->device->handle;

  for (guint p = 0; p < allocation->n_planes; p++) {
    GstGpuPlane *plane = &allocation->planes[p];
    const VkImageViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = plane->image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = plane->info.format,
      .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
    };
    VkImageView view;

    if (!GST_GPU_VK (error, vkBindImageMemory, device, plane->image, allocation->memory,
            plane->memory_offset) ||
        !GST_GPU_VK (error, vkCreateImageView, device, &info, NULL, &view))
      return FALSE;
    plane->view = view;
  }
  return TRUE;
}

void
gst_gpu_images_destroy (GstGpuAllocation *allocation)
{
  for (guint p = 0; p < allocation->n_planes; p++) {
    GstGpuPlane *plane = &allocation->planes[p];

    vkDestroyImageView (allocation->device->handle, plane->view, NULL);
    vkDestroyImage (allocation->device->handle, plane->image, NULL);
    *plane = (GstGpuPlane) { .info = plane->info };
  }
}

void
gst_gpu_images_copy (const GstGpuAllocation *allocation, VkCommandBuffer commands,
    gboolean to_images, VkBuffer buffer, gsize offset, const GstVideoInfo *layout)
{
  for (guint p = 0; p < allocation->n_planes; p++) {
    const GstGpuPlane *plane = &allocation->planes[p];
    const VkBufferImageCopy region = {
      .bufferOffset = offset + layout->offset[p],
      .bufferRowLength = layout->stride[p] / plane->info.texel_size,
      .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
      .imageExtent = { plane->info.width, plane->info.height, 1 },
    };

    if (to_images)
      vkCmdCopyBufferToImage (commands, buffer, plane->image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    else
      vkCmdCopyImageToBuffer (commands, plane->image, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &region);
  }
}

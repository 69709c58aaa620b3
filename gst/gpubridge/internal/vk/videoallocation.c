#include "videoallocation.h"

#include "planelayout.h"

#include <gst/gpubridge/internal/util/debug.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

static gboolean
refuse (const GstGpuDevice *device, const GstVideoInfo *video, GError **error)
{
  return gst_gpu_fail (error, UNSUPPORTED,
      "%s cannot hold %s frames of %dx%d; its limit is %u pixels a side. Scale or convert first.",
      device->properties.deviceName, GST_VIDEO_INFO_NAME (video), video->width, video->height,
      device->properties.limits.maxImageDimension2D);
}

gboolean
gst_gpu_video_allocation_check_size (
    const GstGpuDevice *device, const GstVideoInfo *video, GError **error)
{
  const guint side = MAX (video->width, video->height);

  return side <= device->properties.limits.maxImageDimension2D || refuse (device, video, error);
}

static void
add_plane (GstGpuAllocation *allocation, GstGpuPlaneInfo plane)
{
  allocation->planes[allocation->n_planes++] = (GstGpuImage) {
    .format = plane.format,
    .swapped_format = gst_gpu_features_swapped_format (plane.format),
    .needs_swapped_view =
        gst_gpu_features_need_swapped_view (&allocation->device->features, plane.format),
    .width = plane.width,
    .height = plane.height,
  };
}

static gboolean
supports (const GstGpuAllocation *allocation, VkImageTiling tiling)
{
  const GstGpuDevice *device = allocation->device;
  gboolean works = (device->exports_memory || tiling == VK_IMAGE_TILING_OPTIMAL) &&
      (device->chooses_pitch || tiling != VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT);

  for (guint p = 0; works && p < allocation->n_planes; p++)
    works = gst_gpu_image_is_supported (&allocation->planes[p], device->physical, tiling);
  return works;
}

static gboolean
check_formats (const GstGpuAllocation *allocation, GError **error)
{
  const GstGpuDevice *device = allocation->device;
  const VkFormatFeatureFlags2 needed =
      VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT;

  for (guint p = 0; p < allocation->n_planes; p++) {
    const GstGpuImage *plane = &allocation->planes[p];
    const VkFormat format = plane->needs_swapped_view ? plane->swapped_format : plane->format;

    if (needed & ~gst_gpu_features_of_format (&device->features, format, VK_IMAGE_TILING_OPTIMAL))
      return gst_gpu_fail (error, UNSUPPORTED,
          "%s cannot both sample and store %s images (VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "
          "VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT). Use another format.",
          device->properties.deviceName, gst_gpu_features_format_name (plane->format));
  }
  return TRUE;
}

/* Optimal tiling is for GPUs that cannot store to linear images. Shaders still run there. */
static void
describe_frame (GstGpuAllocation *allocation, const GstVideoInfo *video, GstGpuFrameKind kind)
{
  allocation->video = *video;
  allocation->kind = kind;
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (video); p++)
    add_plane (allocation, gst_gpu_pixel_format_plane (video, p));

  if (kind == GST_GPU_FRAME_MIRRORED)
    return;
  if (supports (allocation, VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT))
    allocation->tiling = VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT;
  else if (supports (allocation, VK_IMAGE_TILING_LINEAR))
    allocation->tiling = VK_IMAGE_TILING_LINEAR;
}

/* lavapipe cannot lay frames out so. It meets no encoder, and other elements go by the meta. */
static gboolean
needs_cuda_layout (const GstGpuAllocation *allocation)
{
  return allocation->kind &&
      allocation->device->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

/* Linear images are offered the strides of the allocation's video, and set those that they get. */
static gboolean
create_images (GstGpuAllocation *allocation, VkMemoryRequirements *requirements, GError **error)
{
  VkDevice device = allocation->device->handle;
  const VkImageTiling tiling = allocation->tiling;
  GstVideoInfo *video = &allocation->video;
  gsize end = 0;

  allocation->exportable = tiling != VK_IMAGE_TILING_OPTIMAL;
  *requirements = (VkMemoryRequirements) { .memoryTypeBits = ~0U };
  for (guint p = 0; p < allocation->n_planes; p++) {
    GstGpuImage *plane = &allocation->planes[p];
    VkMemoryRequirements needs;

    if (!gst_gpu_image_create (plane, device, tiling, video->stride[p], &needs, error))
      return FALSE;
    plane->memory_offset = GST_ROUND_UP_N (end, needs.alignment);
    requirements->size = MAX (requirements->size, plane->memory_offset + needs.size);
    requirements->memoryTypeBits &= needs.memoryTypeBits;
    if (allocation->exportable) {
      video->stride[p] = (gint) gst_gpu_image_get_pitch (plane, device, tiling);
      video->offset[p] = plane->memory_offset;
      video->size = plane->memory_offset + (gsize) video->stride[p] * plane->height;
    }
    /* The encoders take no offsets, so the next plane may lie in the driver's padding of this. */
    end =
        allocation->exportable && needs_cuda_layout (allocation) ? video->size : requirements->size;

    GST_DEBUG (
        "plane %u: %ux%u, tiling %d, pitch %d, offset %zu, size %zu, alignment %zu, types %x", p,
        plane->width, plane->height, tiling, video->stride[p], plane->memory_offset,
        (gsize) needs.size, (gsize) needs.alignment, needs.memoryTypeBits);
  }
  return TRUE;
}

static gboolean
create_frame (GstGpuAllocation *allocation, VkMemoryRequirements *requirements, GError **error)
{
  gst_gpu_plane_layout_for_cuda (&allocation->video);
  if (allocation->tiling != VK_IMAGE_TILING_OPTIMAL) {
    if (!create_images (allocation, requirements, error))
      return FALSE;
    if (!needs_cuda_layout (allocation) || gst_gpu_plane_layout_suits_cuda (&allocation->video))
      return TRUE;
    for (guint p = 0; p < allocation->n_planes; p++)
      gst_gpu_image_destroy (&allocation->planes[p], allocation->device->handle);
    gst_gpu_plane_layout_for_cuda (&allocation->video);
    allocation->tiling = VK_IMAGE_TILING_OPTIMAL;
  }
  return supports (allocation, VK_IMAGE_TILING_OPTIMAL)
      ? create_images (allocation, requirements, error)
      : refuse (allocation->device, &allocation->video, error);
}

static gboolean
lies_within (const VkMemoryRequirements *needs, gsize offset, const GstGpuAllocation *allocation,
    const VkMemoryRequirements *requirements)
{
  return offset % needs->alignment == 0 &&
      offset + needs->size <= allocation->memory_offset + requirements->size &&
      (requirements->memoryTypeBits & ~needs->memoryTypeBits) == 0;
}

/* Lays a buffer over the planes, if a shader can bind each as rows of whole uvec4. */
static gboolean
create_buffer (
    GstGpuAllocation *allocation, const VkMemoryRequirements *requirements, GError **error)
{
  const VkPhysicalDeviceLimits *limits = &allocation->device->properties.limits;
  const GstVideoInfo *video = &allocation->video;
  VkMemoryRequirements needs;
  gsize end = 0;

  for (guint p = 0; p < allocation->n_planes; p++) {
    const gsize size = (gsize) video->stride[p] * allocation->planes[p].height;

    if (video->stride[p] % 16 != 0 || size > limits->maxStorageBufferRange ||
        video->offset[p] % MAX (limits->minStorageBufferOffsetAlignment, 16) != 0)
      return TRUE;
    end = MAX (end, video->offset[p] + size);
  }
  if (!gst_gpu_allocation_create_buffer (allocation, end, &needs, error))
    return FALSE;
  if (!lies_within (&needs, allocation->memory_offset, allocation, requirements)) {
    vkDestroyBuffer (allocation->device->handle, allocation->buffer, NULL);
    allocation->buffer = VK_NULL_HANDLE;
  }
  return TRUE;
}

/* Lays wide images and a buffer over linear images, if the driver gives them the same places. */
static gboolean
create_wide_images (
    GstGpuAllocation *allocation, const VkMemoryRequirements *requirements, GError **error)
{
  const GstGpuDevice *device = allocation->device;
  const GstVideoInfo *video = &allocation->video;
  const VkImageTiling tiling = allocation->tiling;
  gboolean fits = tiling != VK_IMAGE_TILING_OPTIMAL && gst_gpu_pixel_format_can_widen (video);

  for (guint p = 0; fits && p < allocation->n_planes; p++) {
    const GstGpuPlaneInfo plane = gst_gpu_pixel_format_wide_plane (video, p);
    GstGpuImage *wide = &allocation->wide_planes[p];
    VkMemoryRequirements needs;

    *wide = (GstGpuImage) { plane.format, plane.width, plane.height,
      .memory_offset = allocation->planes[p].memory_offset };
    if (!gst_gpu_image_is_supported (wide, device->physical, tiling))
      return TRUE;
    if (!gst_gpu_image_create (wide, device->handle, tiling, video->stride[p], &needs, error))
      return FALSE;
    fits = lies_within (&needs, wide->memory_offset, allocation, requirements) &&
        gst_gpu_image_get_pitch (wide, device->handle, tiling) == (gsize) video->stride[p];
  }
  if (fits && !create_buffer (allocation, requirements, error))
    return FALSE;
  GST_DEBUG ("%s wide images", allocation->buffer ? "with" : "without");
  allocation->n_wide_planes = allocation->buffer ? allocation->n_planes : 0;
  return TRUE;
}

GstGpuAllocation *
gst_gpu_video_allocation_new (
    GstGpuDevice *device, const GstVideoInfo *video, GstGpuFrameKind kind, GError **error)
{
  g_autoptr (GstGpuAllocation) allocation = gst_gpu_allocation_new (device, NULL);
  VkMemoryRequirements requirements;

  describe_frame (allocation, video, kind);
  if (!check_formats (allocation, error) || !create_frame (allocation, &requirements, error) ||
      !create_wide_images (allocation, &requirements, error) ||
      !gst_gpu_allocation_bind_memory (allocation, &requirements, error))
    return NULL;

  if (kind && !allocation->exportable) {
    allocation->mirror =
        gst_gpu_allocation_new_bytes (device, allocation->video.size, FALSE, error);
    if (!allocation->mirror)
      return NULL;
    allocation->memory_size += allocation->mirror->memory_size;
  }
  return g_steal_pointer (&allocation);
}

GstGpuAllocation *
gst_gpu_video_allocation_new_scratch (
    GstGpuDevice *device, const GstGpuPlaneInfo *planes, guint n_planes, GError **error)
{
  const guint limit = device->properties.limits.maxImageDimension2D;
  g_autoptr (GstGpuAllocation) allocation = gst_gpu_allocation_new (device, NULL);
  VkMemoryRequirements requirements;

  if (planes->width - 1 >= limit || planes->height - 1 >= limit)
    return gst_gpu_fail_null (error, UNSUPPORTED,
        "An intermediate image would be %ux%u, but %s takes sizes from 1 to %u", planes->width,
        planes->height, device->properties.deviceName, limit);
  for (guint p = 0; p < n_planes; p++)
    add_plane (allocation, planes[p]);
  if (!check_formats (allocation, error) || !create_images (allocation, &requirements, error) ||
      !gst_gpu_allocation_bind_memory (allocation, &requirements, error))
    return NULL;
  return g_steal_pointer (&allocation);
}

GstGpuAllocation *
gst_gpu_video_allocation_new_private (
    GstGpuDevice *device, const GstVideoInfo *video, GError **error)
{
  GstGpuPlaneInfo planes[GST_VIDEO_MAX_PLANES] = { 0 };

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (video); p++)
    planes[p] = gst_gpu_pixel_format_plane (video, p);

  GstGpuAllocation *allocation =
      gst_gpu_video_allocation_new_scratch (device, planes, GST_VIDEO_INFO_N_PLANES (video), error);
  if (allocation)
    allocation->video = *video;
  return allocation;
}

GstGpuAllocation *
gst_gpu_video_allocation_import (GstGpuDevice *device, const GstGpuForeignMemory *memory,
    const GstVideoInfo *video, GError **error)
{
  g_autoptr (GstGpuAllocation) allocation = gst_gpu_allocation_new (device, memory);
  VkMemoryRequirements requirements = { .alignment = 1, .memoryTypeBits = ~0U };

  describe_frame (allocation, video, device->frame_kind);

  const VkImageTiling tiling = allocation->tiling;
  gboolean fits = tiling != VK_IMAGE_TILING_OPTIMAL;
  for (guint p = 0; fits && p < allocation->n_planes; p++) {
    GstGpuImage *plane = &allocation->planes[p];
    VkMemoryRequirements needs;

    if (!gst_gpu_image_create (plane, device->handle, tiling, video->stride[p], &needs, error))
      return NULL;
    plane->memory_offset = memory->offset + video->offset[p];
    requirements.size = MAX (requirements.size, video->offset[p] + needs.size);
    requirements.memoryTypeBits &= needs.memoryTypeBits;
    fits = plane->memory_offset % needs.alignment == 0 &&
        gst_gpu_image_get_pitch (plane, device->handle, tiling) == (gsize) video->stride[p];
  }
  if (!fits)
    return gst_gpu_fail_null (error, UNSUPPORTED,
        "%s cannot share linear images with that pitch and start", device->properties.deviceName);
  return create_wide_images (allocation, &requirements, error) &&
          gst_gpu_allocation_bind_memory (allocation, &requirements, error)
      ? g_steal_pointer (&allocation)
      : NULL;
}

void
gst_gpu_video_allocation_record_copy (const GstGpuAllocation *allocation, VkCommandBuffer commands,
    gboolean to_images, VkBuffer buffer, gsize offset, const GstVideoInfo *layout)
{
  for (guint p = 0; p < allocation->n_planes; p++) {
    const GstGpuImage *plane = &allocation->planes[p];
    const VkBufferImageCopy region = {
      .bufferOffset = offset + layout->offset[p],
      .bufferRowLength = layout->stride[p] / gst_gpu_pixel_format_plane (layout, p).texel_size,
      .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
      .imageExtent = { plane->width, plane->height, 1 },
    };

    if (to_images)
      vkCmdCopyBufferToImage (commands, buffer, plane->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    else
      vkCmdCopyImageToBuffer (commands, plane->handle, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &region);
  }
}

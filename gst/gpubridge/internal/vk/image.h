/* A 2D image with one level and one layer. It belongs to an allocation, which has its memory. */
#pragma once

#include "vk.h"

#define GST_GPU_IMAGE_USAGE \
  (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | \
      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT)
#define GST_GPU_WHOLE_IMAGE ((VkImageSubresourceRange) { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 })

typedef struct {
  VkFormat format;
  guint width;
  guint height;
  VkImage handle;
  /* For sampling and, unless there is a swapped view, for storage. */
  VkImageView view;
  /* Optional: see gst_gpu_features_swapped_format(). Set these two before creating the image. */
  VkFormat swapped_format;
  gboolean needs_swapped_view;
  VkImageView swapped_view;
  gsize memory_offset;
} GstGpuImage;

/* These read the format and size of @image. All tilings but the optimal one are exportable, and a
 * DRM format modifier is the linear one, with a pitch of our choice. */
gboolean gst_gpu_image_is_supported (
    const GstGpuImage *image, VkPhysicalDevice physical, VkImageTiling tiling);
gboolean gst_gpu_image_create (GstGpuImage *image, VkDevice device, VkImageTiling tiling,
    gsize pitch, VkMemoryRequirements *requirements, GError **error);

/* The pitch that the driver gave a linear image. */
gsize gst_gpu_image_get_pitch (const GstGpuImage *image, VkDevice device, VkImageTiling tiling);

/* Binds @image at its offset in @memory, and creates its view. */
gboolean gst_gpu_image_bind (
    GstGpuImage *image, VkDevice device, VkDeviceMemory memory, GError **error);

/* Keeps the format and size. The GPU must be done with @image. */
void gst_gpu_image_destroy (GstGpuImage *image, VkDevice device);

/* The table of pixel formats: all that the elements take, and how each is laid out as images. */
#pragma once

#include <gst/video/video.h>
#include <vulkan/vulkan_core.h>

/* One plane as a Vulkan image: always UNORM, with one channel for each sample of the plane.
 * BGRA and BGRx are B8G8R8A8, so a shader sees red first. */
typedef struct {
  VkFormat format;
  guint width;
  guint height;
  guint texel_size;
} GstGpuPlaneInfo;

/* The format of @info must be in the table. */
GstGpuPlaneInfo gst_gpu_pixel_format_plane (const GstVideoInfo *info, guint plane);

/* Video in system memory, in the formats that have @n_planes or, for 0, in all. */
GstCaps *gst_gpu_pixel_format_caps (guint n_planes);

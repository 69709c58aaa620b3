/* The table of pixel formats: all that the elements take, and how each is laid out as images. */
#pragma once

#include <gst/video/video.h>
#include <vulkan/vulkan_core.h>

/* One plane as a Vulkan image, always UNORM. A row is a run of elements, @channels to a texel. */
typedef struct {
  VkFormat format;
  guint width;
  guint height;
  guint texel_size;
  guint channels;
  /* The bytes of a row that hold samples. The last texel of RGB and BGR may go beyond them. */
  gsize row_size;
} GstGpuPlaneInfo;

/* In all of these, the format must be in the table. */
GstGpuPlaneInfo gst_gpu_pixel_format_plane (const GstVideoInfo *info, guint plane);

/* Whether all planes have one or two channels, and rows that make whole texels of four. */
gboolean gst_gpu_pixel_format_can_widen (const GstVideoInfo *info);
/* @plane of such a frame with four elements to a texel. */
GstGpuPlaneInfo gst_gpu_pixel_format_wide_plane (const GstVideoInfo *info, guint plane);

/* Sample x of a component is element x * @stride + @offset of a row of @plane. */
typedef struct {
  guint plane;
  /* 0 if the format lacks the component. */
  guint stride;
  guint offset;
} GstGpuComponentInfo;

GstGpuComponentInfo gst_gpu_pixel_format_component (
    const GstVideoFormatInfo *format, guint component);

/* One code value, as a shader reads it. */
gdouble gst_gpu_pixel_format_step (const GstVideoFormatInfo *format);

/* Whether @width pixels make whole texels in every plane, or in every @wide one. */
gboolean gst_gpu_pixel_format_fills_texels (
    const GstVideoFormatInfo *format, gboolean wide, guint width);

/* The format in which shaders see the planes of @format: Y, U, V and A in that order or RGBA as one
 * image, with a texel for each sample, and values from 0 to 1. It is @format if that is so already.
 * Its samples may lie higher in their words than those of GStreamer's format of the same name. */
const GstVideoFormatInfo *gst_gpu_pixel_format_unpack (const GstVideoFormatInfo *format);

/* Video in system memory, in the formats that unpack to @n_planes or, for 0, in all. */
GstCaps *gst_gpu_pixel_format_caps (guint n_planes);

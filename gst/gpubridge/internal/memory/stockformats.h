/* Our images of a few formats are not what GStreamer's own Vulkan elements make and expect: they
 * have another VkFormat, or a texel is not a pixel. Those pass only between our own elements. */
#pragma once

#include <gst/video/video.h>

gboolean gst_gpu_stock_formats_check (const GstVideoInfo *video, GError **error);

/* @caps without the Vulkan images that would fail that check. */
GstCaps *gst_gpu_stock_formats_limit (const GstCaps *caps);

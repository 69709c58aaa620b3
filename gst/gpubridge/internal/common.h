/* What every part of the library and its plugins needs: errors and counters. */
#pragma once

#include <gst/gpubridge/gstgpuerror.h>
#include <stdatomic.h>
#include <vulkan/vulkan_core.h>

/* The library's debug category, "gpubridge". */
GstDebugCategory *gst_gpu_debug_category (void);

/* Sets @error to GST_GPU_ERROR_@code and is FALSE: return gst_gpu_fail (error, SHADER, "..."); */
#define gst_gpu_fail(error, code, ...) \
  (g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_##code, __VA_ARGS__), FALSE)
#define gst_gpu_invalid(error, ...) gst_gpu_fail (error, INVALID, __VA_ARGS__)

/* FALSE with @error set if @result is a failure of @call. */
gboolean gst_gpu_vk_check (VkResult result, const gchar *call, GError **error);

/* Calls a Vulkan function: if (!GST_GPU_VK (error, vkCreateFence, dev, &info, NULL, &fence)) */
#define GST_GPU_VK(error, function, ...) gst_gpu_vk_check (function (__VA_ARGS__), #function, error)

/* Posts @error on the bus, in the GStreamer domain that fits its code. */
void gst_gpu_post_error (GstElement *element, const GError *error);

/* The same for an error while streaming. A driver's failure reaches each element of a pipeline in
 * turn, so it is not posted while another element has one standing. It stands until
 * gst_gpu_forget_stream_error(), which @element calls when it starts or is flushed. */
void gst_gpu_post_stream_error (GstElement *element, const GError *error);
void gst_gpu_forget_stream_error (GstElement *element);

/* The counters behind an element's `stats`. Any thread may increment them. */
typedef struct {
  _Atomic guint64 buffers;
  _Atomic guint64 copies;
  _Atomic guint64 host_waits;
  _Atomic guint64 imports;
} GstGpuStats;

void gst_gpu_stats_reset (GstGpuStats *stats);
GstStructure *gst_gpu_stats_to_structure (const GstGpuStats *stats);
GParamSpec *gst_gpu_stats_param_spec (void);

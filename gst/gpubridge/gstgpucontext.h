#pragma once

#include <gst/gpubridge/gstgpulocation.h>
#include <gst/video/video.h>
#include <gst/vulkan/vulkan.h>

G_BEGIN_DECLS

/**
 * GstGpuContext:
 *
 * An application's handle on one GPU. It owns the pools from which the application's buffers come;
 * they stay valid after it is gone. Any thread may call its functions.
 *
 * Its read-only `stats` property counts, as that of an element does, the `buffers` that the calls
 * of this library made or wrapped, and their `copies`, `host-waits` and `imports`.
 */
#define GST_TYPE_GPU_CONTEXT (gst_gpu_context_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuContext, gst_gpu_context, GST, GPU_CONTEXT, GObject)

/**
 * gst_gpu_context_new:
 * @device: (nullable): an index or part of a name, as in the `device` property of vulkancompute, or
 *   %NULL for the best GPU
 * @error: where to store the cause of a failure
 *
 * Returns: (transfer full) (nullable): a context on the Vulkan device that elements use too
 */
GstGpuContext *gst_gpu_context_new (const gchar *device, GError **error);

/**
 * gst_gpu_context_new_for_uuid:
 * @uuid: (array fixed-size=16): the `deviceUUID` of a GPU
 * @error: where to store the cause of a failure
 *
 * Returns: (transfer full) (nullable): a context on the GPU that another API has chosen
 */
GstGpuContext *gst_gpu_context_new_for_uuid (const guint8 *uuid, GError **error);

/**
 * gst_gpu_context_new_for_vulkan:
 * @queue: (transfer none): a queue that can compute, of the application's device. Submit to it only
 *   under gst_vulkan_queue_submit_lock().
 * @error: where to store the cause of a failure
 *
 * To share memory with CUDA, the device needs `VK_KHR_external_memory_fd` and
 * `VK_KHR_external_semaphore_fd`.
 *
 * Returns: (transfer full) (nullable): a context on the application's device
 */
GstGpuContext *gst_gpu_context_new_for_vulkan (GstVulkanQueue *queue, GError **error);

/**
 * gst_gpu_context_new_for_cuda:
 * @cuda_context: (nullable): a `CUcontext`, which may be a primary one and is never destroyed. It
 *   must outlive the result, its buffers and its pipelines. %NULL is the calling thread's current
 *   context, or else the primary context of GPU 0.
 * @error: where to store the cause of a failure
 *
 * Only such a context can make and wrap CUDA memory.
 *
 * Returns: (transfer full) (nullable): a context on the GPU of @cuda_context
 */
GstGpuContext *gst_gpu_context_new_for_cuda (gpointer cuda_context, GError **error);

/**
 * gst_gpu_context_attach:
 * @context: a context
 * @pipeline: (transfer none): a pipeline or element in the %GST_STATE_NULL state
 *
 * Makes @pipeline use the Vulkan device of @context and its CUDA context, if it has one.
 */
void gst_gpu_context_attach (GstGpuContext *context, GstElement *pipeline);

/**
 * gst_gpu_context_get_vulkan_queue:
 * @context: a context
 *
 * Returns: (transfer none): the queue, and with it the device, on which shaders run
 */
GstVulkanQueue *gst_gpu_context_get_vulkan_queue (GstGpuContext *context);

/**
 * gst_gpu_frame_new:
 * @context: a context
 * @info: the format and size; the buffer's #GstVideoMeta has the strides that were chosen
 * @location: %GST_GPU_LOCATION_VULKAN or %GST_GPU_LOCATION_CUDA
 * @error: where to store the cause of a failure
 *
 * Makes a frame for the application to fill, in pooled memory that CUDA and Vulkan share with no
 * copy. Any thread may call it.
 *
 * Returns: (transfer full) (nullable): the buffer and its caps, for gst_app_src_push_sample()
 */
GstSample *gst_gpu_frame_new (
    GstGpuContext *context, const GstVideoInfo *info, GstGpuLocation location, GError **error);

/**
 * gst_gpu_buffer_get_location:
 * @buffer: (transfer none): any buffer
 *
 * Any thread may call it.
 *
 * Returns: where the contents of @buffer are
 */
GstGpuLocation gst_gpu_buffer_get_location (GstBuffer *buffer);

/**
 * gst_gpu_buffer_get_cuda_device:
 * @buffer: (transfer none): any buffer
 *
 * Returns: CUDA's number for the GPU that @buffer is on, or -1 unless it is in CUDA memory
 */
gint gst_gpu_buffer_get_cuda_device (GstBuffer *buffer);

G_END_DECLS

#include "upload.h"

#include <gst/gpubridge/internal/vk/videoallocation.h>

GstGpuEndpoint *
gst_gpu_upload_new (GstPad *pad, const GstCaps *caps, GstGpuDevice *device, GstCudaContext *cuda,
    GstGpuStats *stats, GError **error)
{
  GstGpuStreamInfo info;

  if (!gst_gpu_stream_info_from_caps (&info, caps, error))
    return NULL;
  if (info.is_video && !gst_gpu_video_allocation_check_size (device, &info.video, error))
    return NULL;

  const GstGpuLocation location = gst_gpu_methods_locate_caps (caps);
  GstGpuEndpoint *upload =
      gst_gpu_endpoint_new (gst_gpu_methods_get (location), pad, device, cuda, &info, stats);
  /* The inputs of one element wait for each other anyway. */
  if (pad && location != GST_GPU_LOCATION_VULKAN &&
      g_strv_contains ((const gchar *[]) { "sink", "sink_0", NULL }, GST_PAD_NAME (pad)))
    gst_gpu_endpoint_start_stream (upload);
  return upload;
}

gboolean
gst_gpu_upload_perform (GstGpuEndpoint *upload, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  const GstGpuMemoryMethod *method = upload->method;

  *data = (GstGpuData) {
    .size = upload->info.is_video ? upload->info.video.size : gst_buffer_get_size (buffer),
  };
  /* Caps do not bind a buffer: vulkandownload's frames are mappable Vulkan buffers. */
  if (!method->holds (buffer) ||
      (upload->info.is_video && gst_is_vulkan_buffer_memory (gst_buffer_peek_memory (buffer, 0))))
    method = gst_gpu_methods_get (GST_GPU_LOCATION_CPU);
  if (method->import (upload, buffer, data, error))
    return TRUE;
  gst_gpu_data_clear (data);
  return FALSE;
}

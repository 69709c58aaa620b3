#include "staging.h"

#include "commandencoder.h"
#include "videoallocation.h"

gboolean
gst_gpu_staging_copy (GstGpuAllocation *from, GstGpuAllocation *to, gsize host_offset, gsize size,
    const GstVideoInfo *layout, GError **error)
{
  const gboolean up = from->host != NULL;
  const GstGpuAllocation *gpu = up ? to : from;
  GstGpuCommandEncoder encoder;

  if (size == 0)
    return TRUE;
  if (!gst_gpu_command_encoder_begin (&encoder, gpu->device, error))
    return FALSE;
  gst_gpu_command_encoder_use (&encoder, from, GST_GPU_READ);
  gst_gpu_command_encoder_use (&encoder, to, GST_GPU_WRITE);

  VkCommandBuffer commands = gst_gpu_command_encoder_commands (&encoder);
  if (gpu->n_planes == 0) {
    const VkBufferCopy region = { up ? host_offset : 0, up ? 0 : host_offset, size };

    vkCmdCopyBuffer (commands, from->buffer, to->buffer, 1, &region);
  } else {
    gst_gpu_video_allocation_record_copy (
        gpu, commands, up, (up ? from : to)->buffer, host_offset, layout);
  }
  gst_gpu_command_encoder_end (&encoder, NULL);
  return TRUE;
}

GstGpuAllocation *
gst_gpu_staging_read (
    GstGpuAllocationCache *cache, GstGpuAllocation *from, gsize size, GError **error)
{
  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_cache_acquire (cache, MAX (size, 1), GST_GPU_WRITER_QUEUE, error);

  return staging && gst_gpu_staging_copy (from, staging, 0, size, NULL, error) &&
          gst_gpu_allocation_wait (staging, GST_GPU_READ, error)
      ? g_steal_pointer (&staging)
      : NULL;
}

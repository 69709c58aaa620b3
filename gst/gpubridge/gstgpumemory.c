/* Describes and exports the Vulkan memory behind a buffer. */
#include "gstgpuqueue.h"

#include "sample.h"

gboolean
gst_gpu_buffer_get_memory_info (GstBuffer *buffer, GstGpuMemoryInfo *info, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);
  g_return_val_if_fail (info != NULL, FALSE);

  const GstGpuAllocation *allocation = gst_gpu_sample_get_allocation (buffer, error);
  if (!allocation)
    return FALSE;

  *info = (GstGpuMemoryInfo) {
    .id = allocation->id,
    .memory_size = allocation->memory_size,
    .memory_type_index = allocation->memory_type,
    .n_planes = allocation->n_planes,
  };
  memcpy (info->device_uuid, allocation->device->uuid, VK_UUID_SIZE);

  if (allocation->n_planes == 0) {
    info->buffer = allocation->buffer;
    info->buffer_offset = allocation->memory_offset;
    info->buffer_size = allocation->capacity;
    info->size = gst_buffer_get_size (buffer);
    info->buffer_usage = GST_GPU_BUFFER_USAGE;
    return TRUE;
  }

  info->image_usage = GST_GPU_IMAGE_USAGE;
  info->tiling = allocation->tiling;
  info->layout = VK_IMAGE_LAYOUT_GENERAL;
  for (guint p = 0; p < allocation->n_planes; p++) {
    const GstGpuImage *plane = &allocation->planes[p];

    info->planes[p] = (GstGpuImageInfo) {
      .image = plane->handle,
      .format = plane->format,
      .width = plane->width,
      .height = plane->height,
      .offset = plane->memory_offset,
      .pitch = allocation->exportable ? allocation->video.stride[p] : 0,
    };
  }
  return TRUE;
}

gint
gst_gpu_buffer_export_memory (
    GstBuffer *buffer, GDestroyNotify freed, gpointer user_data, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), -1);

  static const gchar key;
  GstGpuAllocation *allocation = gst_gpu_sample_get_allocation (buffer, error);
  const gint fd = allocation ? gst_gpu_allocation_export (allocation, error) : -1;

  if (fd >= 0 && freed)
    gst_gpu_allocation_attach (allocation, &key, user_data, freed);
  return fd;
}

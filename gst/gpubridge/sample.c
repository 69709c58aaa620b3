#include "sample.h"

#include "internal/memory/vkmemory.h"

gboolean
gst_gpu_sample_inspect (GstSample *array, GstGpuArrayInfo *info, gsize *count, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (array);
  const GstCaps *caps = gst_sample_get_caps (array);

  if (!buffer || !caps)
    return gst_gpu_invalid (error, "The sample is not an array: it lacks a buffer or caps");
  return gst_gpu_array_info_from_caps (info, caps, error) &&
      gst_gpu_array_info_count (info, gst_buffer_get_size (buffer), count, error);
}

GstGpuAllocation *
gst_gpu_sample_get_allocation (GstBuffer *buffer, GError **error)
{
  GstGpuAllocation *allocation = gst_gpu_vk_memory_get_allocation (buffer);

  if (!allocation)
    gst_gpu_error_set (error, INVALID,
        "The buffer is not in Vulkan memory of gst-gpubridge: take it from cudatovulkan or "
        "vulkancompute, with memory:VulkanBuffer or memory:VulkanImage in the sink's caps");
  return allocation;
}

typedef struct {
  GstBuffer *buffer;
  GstMapInfo map;
} Mapping;

static void
mapping_free (gpointer data)
{
  Mapping *mapping = data;

  gst_buffer_unmap (mapping->buffer, &mapping->map);
  gst_buffer_unref (mapping->buffer);
  g_free (mapping);
}

GBytes *
gst_gpu_sample_map_bytes (GstBuffer *buffer, GError **error)
{
  g_autofree Mapping *mapping = g_new (Mapping, 1);

  if (!gst_buffer_map (buffer, &mapping->map, GST_MAP_READ))
    return gst_gpu_fail_null (error, UNSUPPORTED,
        "The CPU cannot map this array: ask for system memory in the sink's caps");
  mapping->buffer = gst_buffer_ref (buffer);

  const GstMapInfo *map = &mapping->map;
  return g_bytes_new_with_free_func (
      map->data, map->size, mapping_free, g_steal_pointer (&mapping));
}

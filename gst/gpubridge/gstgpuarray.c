#include "gstgpuarray.h"

#include "internal/application.h"
#include "internal/hostview.h"

GstSample *
gst_gpu_array_new (GstGpuContext *context, const GstGpuArrayInfo *info, gconstpointer data,
    gsize count, GstGpuLocation location, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);
  g_return_val_if_fail (info != NULL, NULL);

  g_auto (GstGpuData) contents = { 0 };
  if (!gst_gpu_context_check_location (context, location, error) ||
      !gst_gpu_array_info_validate (info, error))
    return NULL;
  if (!g_size_checked_mul (&contents.size, count, info->stride)) {
    (void) gst_gpu_invalid (error, "An array of %zu elements is larger than any memory", count);
    return NULL;
  }
  if (!gst_gpu_array_info_count (info, contents.size, &count, error))
    return NULL;

  const gboolean filled = data && count > 0;
  g_autoptr (GstGpuAllocation) staging = NULL;
  if (filled || location == GST_GPU_LOCATION_CPU) {
    staging = gst_gpu_pool_acquire (context->staging, contents.size, GST_GPU_SIDE_HOST, error);
    if (!staging)
      return NULL;
    if (filled)
      memcpy (staging->host, data, contents.size);
  }

  if (location == GST_GPU_LOCATION_CPU) {
    contents.allocation = g_steal_pointer (&staging);
  } else {
    /* Vulkan may reuse what its own queue still reads; the application's work is not in order. */
    const GstGpuSide writer = filled ? GST_GPU_SIDE_VULKAN : GST_GPU_SIDE_CUDA;

    contents.allocation = gst_gpu_pool_acquire (context->arrays, contents.size, writer, error);
    if (!contents.allocation ||
        (filled &&
            !gst_gpu_host_copy (staging, contents.allocation, 0, contents.size, NULL, error)))
      return NULL;
    context->stats.copies += filled;
  }
  return gst_gpu_context_present (
      context, &contents, gst_gpu_array_info_to_caps (info), location, GST_GPU_WRITE, error);
}

gboolean
gst_gpu_array_inspect (GstSample *array, GstGpuArrayInfo *info, gsize *count, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (array);
  const GstCaps *caps = gst_sample_get_caps (array);

  if (!buffer || !caps)
    return gst_gpu_invalid (error, "The sample is not an array: it lacks a buffer or caps");
  return gst_gpu_array_info_from_caps (info, caps, error) &&
      gst_gpu_array_info_count (info, gst_buffer_get_size (buffer), count, error);
}

gsize
gst_gpu_array_get_count (GstSample *array)
{
  g_return_val_if_fail (GST_IS_SAMPLE (array), 0);

  GstGpuArrayInfo info;
  gsize count;
  return gst_gpu_array_inspect (array, &info, &count, NULL) ? count : 0;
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
gst_gpu_buffer_map_bytes (GstBuffer *buffer, GError **error)
{
  g_autofree Mapping *mapping = g_new (Mapping, 1);

  if (!gst_buffer_map (buffer, &mapping->map, GST_MAP_READ)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNSUPPORTED,
        "The CPU cannot map this array: ask for system memory in the sink's caps");
    return NULL;
  }
  mapping->buffer = gst_buffer_ref (buffer);

  const GstMapInfo *map = &mapping->map;
  return g_bytes_new_with_free_func (
      map->data, map->size, mapping_free, g_steal_pointer (&mapping));
}

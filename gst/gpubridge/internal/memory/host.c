#include "host.h"

#include "hostmemory.h"
#include "hostpool.h"

#include <gst/gpubridge/internal/vk/staging.h>

/* The CPU can map any memory, or else the import says so. */
static gboolean
holds (GstBuffer *buffer)
{
  return TRUE;
}

static void
propose (GstGpuEndpoint *endpoint, GstQuery *query)
{
  if (endpoint->info.is_video) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
    gst_gpu_endpoint_offer_pool (gst_gpu_host_pool_new (endpoint->device), query);
  } else {
    g_autoptr (GstAllocator) allocator = gst_gpu_host_memory_new_allocator (endpoint->device);

    gst_query_add_allocation_param (query, allocator, NULL);
  }
}

static gboolean
copy_mosaic (const GstVideoInfo *grey, GstBuffer *buffer, guint8 *to)
{
  gsize offset, stride;
  GstMapInfo map;

  if (!gst_gpu_mosaic_find_rows (grey, buffer, &offset, &stride) ||
      !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;
  for (gssize y = 0; y < grey->height; y++)
    memcpy (to + y * grey->stride[0], map.data + offset + y * stride,
        (gsize) grey->width * GST_VIDEO_INFO_COMP_PSTRIDE (grey, 0));
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

static gboolean
fill_staging (
    GstGpuEndpoint *endpoint, GstBuffer *buffer, const GstGpuData *staging, GError **error)
{
  const GstVideoInfo *video = &endpoint->info.video;
  GstVideoFrame from;

  if (!endpoint->info.is_video) {
    if (gst_buffer_extract (buffer, 0, staging->allocation->host, staging->size) == staging->size)
      return TRUE;
  } else if (endpoint->info.mosaic.depth > 0) {
    if (copy_mosaic (video, buffer, staging->allocation->host))
      return TRUE;
  } else if ((gst_buffer_get_video_meta (buffer) || gst_buffer_get_size (buffer) >= video->size) &&
      gst_video_frame_map (&from, video, buffer, GST_MAP_READ)) {
    for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (video); p++) {
      const GstGpuPlaneInfo plane = gst_gpu_pixel_format_plane (video, p);
      guint8 *to = staging->allocation->host + video->offset[p];

      for (gssize y = 0; y < plane.height; y++)
        memcpy (to + y * video->stride[p], (guint8 *) from.data[p] + y * from.info.stride[p],
            plane.row_size);
    }
    gst_video_frame_unmap (&from);
    return TRUE;
  }

  return gst_gpu_fail (error, INVALID,
      "Cannot read %zu bytes from a buffer of %zu. Check that the caps describe the buffers, or "
      "cut the stream with a parser.",
      staging->size, gst_buffer_get_size (buffer));
}

/* The host allocation that already holds @buffer as the GPU wants it, or NULL. */
static GstGpuAllocation *
find_staging (const GstGpuEndpoint *endpoint, GstBuffer *buffer)
{
  if (gst_buffer_n_memory (buffer) != 1)
    return NULL;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstGpuAllocation *allocation = gst_gpu_host_memory_get_allocation (memory);
  if (!allocation || allocation->device != endpoint->device)
    return NULL;
  if (endpoint->info.is_video &&
      (memory->offset % 8 != 0 || memory->size < endpoint->info.video.size ||
          !gst_gpu_endpoint_has_layout (buffer, &endpoint->info.video)))
    return NULL;
  return allocation;
}

static gboolean
import (GstGpuEndpoint *endpoint, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  const GstVideoInfo *video = &endpoint->info.video;
  GstGpuAllocation *in_place = find_staging (endpoint, buffer);

  if (!gst_gpu_endpoint_start_copy (
          endpoint, GST_GPU_WRITER_QUEUE, "they are in system memory", data, error))
    return FALSE;

  if (!in_place) {
    g_auto (GstGpuData) staging = {
      gst_gpu_allocation_cache_acquire (endpoint->staging, data->size, GST_GPU_WRITER_HOST, error),
      data->size,
    };

    return staging.allocation && fill_staging (endpoint, buffer, &staging, error) &&
        gst_gpu_staging_copy (staging.allocation, data->allocation, 0, data->size, video, error);
  }

  if (!gst_gpu_staging_copy (in_place, data->allocation, gst_buffer_peek_memory (buffer, 0)->offset,
          data->size, video, error))
    return FALSE;
  /* Our own allocator knows of the copy, but somebody's ordinary pool would not. */
  if (gst_gpu_endpoint_is_exclusive (buffer) &&
      (!buffer->pool || gst_gpu_host_pool_is_ours (buffer->pool)))
    return TRUE;

  g_auto (GstGpuPoint) end = { 0 };
  gst_gpu_allocation_get_writer (data->allocation, &end);
  if (!gst_gpu_device_submit (endpoint->device, &end, error))
    return FALSE;
  gst_gpu_endpoint_keep_until (endpoint, buffer, &end);
  return TRUE;
}

static gboolean
stage (GstGpuEndpoint *endpoint, GstGpuData *data, GError **error)
{
  g_autoptr (GstGpuAllocation) source = data->allocation;

  data->allocation =
      gst_gpu_allocation_cache_acquire (endpoint->staging, data->size, GST_GPU_WRITER_HOST, error);
  if (!data->allocation ||
      !gst_gpu_staging_copy (source, data->allocation, 0, data->size, &endpoint->info.video, error))
    return FALSE;
  endpoint->stats->copies++;
  return TRUE;
}

static GstBuffer *export (
    GstGpuEndpoint *endpoint, const GstGpuData *data, GstGpuAccess access, GError **error)
{
  /* What is to be written comes fresh from a cache, which has waited. */
  if (access == GST_GPU_READ) {
    endpoint->stats->host_waits++;
    if (!gst_gpu_allocation_wait (data->allocation, GST_GPU_WRITE, error))
      return NULL;
  }

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, gst_gpu_host_memory_new (data));
  return buffer;
}

const GstGpuMemoryMethod gst_gpu_host_method = {
  .video_feature = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY,
  .array_feature = GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY,
  .holds_back = TRUE,
  .holds = holds,
  .propose = propose,
  .import = import,
  .stage = stage,
  .export = export,
};

#include "neighbours.h"

#include "metadata.h"

#include <gst/gpubridge/internal/memory/loan.h>

gboolean
gst_gpu_neighbours_add (GstGpuNeighbours *neighbours, GstBuffer *buffer,
    const GstGpuStreamInfo *info, const GstGpuData *frame, GError **error)
{
  GstGpuDevice *device = frame->allocation->device;
  g_auto (GstGpuData) readable = { 0 };

  if (!neighbours->cache)
    neighbours->cache = gst_gpu_allocation_cache_new_private (device, &info->video);
  if (!neighbours->list) {
    neighbours->list = gst_gpu_command_list_new (device);
    neighbours->copier = gst_gpu_copier_new (neighbours->list);
  }
  if (!gst_gpu_loan_prepare (frame, GST_GPU_READING_ANY, &readable, error))
    return FALSE;

  g_autoptr (GstGpuAllocation) copy =
      gst_gpu_allocation_cache_acquire (neighbours->cache, 0, GST_GPU_WRITER_QUEUE, error);
  if (!copy)
    return FALSE;
  if (!gst_gpu_copier_add_frame (neighbours->copier, 0, readable.allocation, copy, error) ||
      !gst_gpu_command_list_record (neighbours->list, NULL, error)) {
    gst_gpu_command_list_drop (neighbours->list);
    return FALSE;
  }

  neighbours->next = (GstGpuData) { g_steal_pointer (&copy), frame->size };
  neighbours->next_metadata =
      gst_gpu_metadata_copy (buffer, info, info, GST_GPU_ORIENTATION_IDENTITY);
  return TRUE;
}

void
gst_gpu_neighbours_advance (GstGpuNeighbours *neighbours)
{
  if (neighbours->current.allocation) {
    gst_gpu_data_clear (&neighbours->previous);
    neighbours->previous = neighbours->current;
  }
  neighbours->current = neighbours->next;
  neighbours->next = (GstGpuData) { 0 };
  gst_clear_buffer (&neighbours->metadata);
  neighbours->metadata = g_steal_pointer (&neighbours->next_metadata);
}

void
gst_gpu_neighbours_clear (GstGpuNeighbours *neighbours)
{
  gst_gpu_data_clear (&neighbours->previous);
  gst_gpu_data_clear (&neighbours->current);
  gst_gpu_data_clear (&neighbours->next);
  gst_clear_buffer (&neighbours->metadata);
  gst_clear_buffer (&neighbours->next_metadata);
  g_clear_pointer (&neighbours->cache, gst_gpu_allocation_cache_free);
}

void
gst_gpu_neighbours_close (GstGpuNeighbours *neighbours)
{
  gst_gpu_neighbours_clear (neighbours);
  g_clear_pointer (&neighbours->copier, gst_gpu_copier_free);
  g_clear_pointer (&neighbours->list, gst_gpu_command_list_free);
}

gboolean
gst_gpu_neighbours_are_parted_by (const GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);

  return type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT || type == GST_EVENT_SEGMENT_DONE ||
      type == GST_EVENT_STREAM_START || type == GST_EVENT_CAPS || type == GST_EVENT_GAP;
}

GstClockTime
gst_gpu_neighbours_get_duration (
    const GstGpuNeighbours *neighbours, GstBuffer *buffer, const GstGpuStreamInfo *info)
{
  const GstBuffer *next = neighbours->next_metadata;

  if (GST_BUFFER_DURATION_IS_VALID (buffer))
    return GST_BUFFER_DURATION (buffer);
  if (info->video.fps_n > 0)
    return gst_util_uint64_scale_int (GST_SECOND, info->video.fps_d, info->video.fps_n);
  return next && GST_BUFFER_PTS_IS_VALID (next) && GST_BUFFER_PTS (next) > GST_BUFFER_PTS (buffer)
      ? GST_BUFFER_PTS (next) - GST_BUFFER_PTS (buffer)
      : GST_CLOCK_TIME_NONE;
}

/* A caption that came twice would be shown twice. */
static gboolean
drop_caption (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  if ((*meta)->info->api == GST_VIDEO_CAPTION_META_API_TYPE)
    *meta = NULL;
  return TRUE;
}

GstBuffer *
gst_gpu_neighbours_describe_subframe (const GstGpuNeighbours *neighbours, GstBuffer *buffer,
    const GstGpuStreamInfo *info, guint index, guint n)
{
  if (n == 1)
    return gst_buffer_ref (buffer);

  const GstClockTime duration = gst_gpu_neighbours_get_duration (neighbours, buffer, info);
  GstBuffer *part = gst_gpu_metadata_copy (buffer, info, info, GST_GPU_ORIENTATION_IDENTITY);

  GST_BUFFER_DTS (part) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET (part) = GST_BUFFER_OFFSET_END (part) = GST_BUFFER_OFFSET_NONE;
  if (GST_CLOCK_TIME_IS_VALID (duration)) {
    const GstClockTime start = gst_util_uint64_scale (duration, index, n);

    GST_BUFFER_DURATION (part) = gst_util_uint64_scale (duration, index + 1, n) - start;
    if (GST_BUFFER_PTS_IS_VALID (part))
      GST_BUFFER_PTS (part) += start;
  }
  if (index > 0) {
    GST_BUFFER_FLAG_UNSET (part, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
    gst_buffer_foreach_meta (part, drop_caption, NULL);
  }
  return part;
}

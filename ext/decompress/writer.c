#include "writer.h"

#include "flow.h"

#include "gst/gpubridge/internal/element/filepad.h"

/* Small enough for a shader to widen each byte to a float in the 128 MiB that lavapipe binds. */
#define MAX_HOST_BUFFER (16 * MIB)

static void
follow_row_layout (Writer *writer)
{
  if (!writer->cuda || !gst_pad_check_reconfigure (writer->pad))
    return;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (writer->pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (writer->pad, query);
  writer->cuda->layout = gst_gpu_row_layout_from_query (query);
}

/* CUDA memory if downstream puts it first, unless there is none and system memory will do. */
static gboolean
choose_memory (Writer *writer, GstCaps *ours, GError **error)
{
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (writer->pad, NULL);
  g_autoptr (GstCaps) common = gst_caps_intersect_full (wanted, ours, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (common) ||
      !gst_caps_features_contains (gst_caps_get_features (common, 0), "memory:CUDAMemory"))
    return TRUE;

  g_autoptr (GstCaps) host = gst_caps_copy_nth (ours, 0);
  const gboolean required = !gst_caps_can_intersect (common, host);
  writer->cuda = cuda_output_new (writer->contexts, writer->stats, required ? error : NULL);
  return writer->cuda || !required;
}

gboolean
writer_start (Writer *writer, GError **error)
{
  g_autoptr (GstCaps) ours = gst_pad_get_pad_template_caps (writer->pad);
  gst_gpu_file_pad_push_stream_start (writer->pad);
  if (!choose_memory (writer, ours, error))
    return FALSE;

  /* If the caps are refused, the first push tells. */
  g_autoptr (GstCaps) caps = gst_caps_copy_nth (ours, writer->cuda ? 1 : 0);
  gst_pad_push_event (writer->pad, gst_event_new_caps (caps));
  gst_gpu_file_pad_push_byte_segment (writer->pad);
  gst_pad_mark_reconfigure (writer->pad);
  follow_row_layout (writer);
  return TRUE;
}

gboolean
writer_push (gpointer data, GstBuffer *buffer, GError **error)
{
  Writer *writer = data;
  GstEvent *event;
  while ((event = g_async_queue_try_pop (writer->events)))
    gst_pad_push_event (writer->pad, event);
  if (!buffer)
    return TRUE;
  if (!reader_check (writer->reader, error)) {
    gst_buffer_unref (buffer);
    return FALSE;
  }

  GST_BUFFER_OFFSET (buffer) = writer->progress->position;
  GST_BUFFER_OFFSET_END (buffer) = writer->progress->position += gst_buffer_get_size (buffer);
  if (GST_BUFFER_OFFSET (buffer) == 0)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  writer->stats->buffers++;
  if (!flow_check (gst_pad_push (writer->pad, buffer), error))
    return FALSE;
  follow_row_layout (writer);
  return TRUE;
}

gboolean
writer_send (gpointer data, Block *block, gsize size, GError **error)
{
  Writer *writer = data;
  GstBuffer *buffer;
  if (writer->cuda) {
    return cuda_output_upload (writer->cuda, block, size, &buffer, error) &&
        writer_push (writer, buffer, error);
  }

  /* A few bytes in a queue downstream must not hold a large block. */
  if (size < block->capacity / 4)
    return writer_push (writer, gst_buffer_new_memdup (block->data, size), error);
  for (gsize at = 0; at < size; at += MAX_HOST_BUFFER) {
    buffer = block_wrap (block, block->data + at, MIN (size - at, MAX_HOST_BUFFER));
    if (!writer_push (writer, buffer, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
writer_finish (Writer *writer, GError **error)
{
  GstBuffer *rest = NULL;
  return (!writer->cuda || cuda_output_drain (writer->cuda, &rest, error)) &&
      writer_push (writer, rest, error);
}

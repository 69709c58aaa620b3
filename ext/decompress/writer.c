#include "writer.h"

#include "flow.h"

#include "gst/gpubridge/internal/filepads.h"

/* Small enough for a shader to widen each byte to a float within the 128 MiB that lavapipe binds.
 */
#define MAX_HOST_BUFFER (16 * MIB)

static void
push_events (Sender *sender)
{
  GstEvent *event;
  while ((event = g_async_queue_try_pop (sender->events)))
    gst_pad_push_event (sender->pad, event);
}

/* Takes @buffer, which may be NULL. */
static gboolean
push (Sender *sender, GstBuffer *buffer, GError **error)
{
  push_events (sender);
  if (!buffer)
    return TRUE;
  GST_BUFFER_OFFSET (buffer) = *sender->position;
  GST_BUFFER_OFFSET_END (buffer) = *sender->position += gst_buffer_get_size (buffer);
  if (GST_BUFFER_OFFSET (buffer) == 0)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  sender->stats->buffers++;
  return flow_check (gst_pad_push (sender->pad, buffer), error);
}

static gboolean
send_from_host (Sender *sender, Block *block, gsize size, GError **error)
{
  /* A few bytes in a queue downstream must not hold a large block. */
  if (size < block->capacity / 4)
    return push (sender, gst_buffer_new_memdup (block->data, size), error);

  for (gsize at = 0; at < size; at += MAX_HOST_BUFFER) {
    if (!push (
            sender, block_wrap (block, block->data + at, MIN (size - at, MAX_HOST_BUFFER)), error))
      return FALSE;
  }
  return TRUE;
}

#ifdef HAVE_CUDA

static void
ask_for_layout (Sender *sender)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (sender->pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  gst_pad_peer_query (sender->pad, query);
  sender->cuda->layout = gst_gpu_row_layout_from_query (query);
}

CudaOutput *
sender_get_cuda (Sender *sender, GError **error)
{
  if (!sender->cuda)
    sender->cuda = cuda_output_new (sender->contexts, sender->stats, error);
  if (sender->in_cuda && gst_pad_check_reconfigure (sender->pad))
    ask_for_layout (sender);
  return sender->cuda;
}

gboolean
sender_send_piece (Sender *sender, Piece *piece, GError **error)
{
  GstBuffer *buffer;
  if (sender->in_cuda)
    return cuda_output_finish (sender->cuda, piece, &buffer, error) && push (sender, buffer, error);

  g_autoptr (Block) block = block_acquire (sender->pool, piece->size, error);
  return block && cuda_output_download (sender->cuda, piece, block, error) &&
      send_from_host (sender, block, piece->size, error);
}

/* CUDA memory if downstream puts it first, unless there is none and system memory will do. */
static gboolean
choose_memory (Sender *sender, GstCaps *host, GstCaps **caps, GError **error)
{
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (sender->pad, NULL);
  g_autoptr (GstCaps) ours = gst_pad_get_pad_template_caps (sender->pad);
  g_autoptr (GstCaps) common = gst_caps_intersect_full (wanted, ours, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (common) ||
      !gst_caps_features_contains (gst_caps_get_features (common, 0), "memory:CUDAMemory"))
    return TRUE;

  const gboolean required = !gst_caps_can_intersect (common, host);
  if (!sender_get_cuda (sender, required ? error : NULL))
    return !required;
  sender->in_cuda = TRUE;
  *caps = gst_caps_copy_nth (ours, 1);
  return TRUE;
}

#endif

gboolean
sender_start (Sender *sender, GError **error)
{
  gst_gpu_push_stream_start (sender->pad);

  g_autoptr (GstCaps) host = gst_caps_new_empty_simple ("application/octet-stream");
  g_autoptr (GstCaps) caps = NULL;
#ifdef HAVE_CUDA
  if (!choose_memory (sender, host, &caps, error))
    return FALSE;
#endif
  /* If the caps are refused, the first push tells. */
  gst_pad_push_event (sender->pad, gst_event_new_caps (caps ? caps : host));
  gst_pad_mark_reconfigure (sender->pad);
  gst_gpu_push_byte_segment (sender->pad);
  return TRUE;
}

gboolean
sender_send_block (gpointer data, Block *block, gsize size, GError **error)
{
  Sender *sender = data;
#ifdef HAVE_CUDA
  GstBuffer *buffer;
  if (sender->in_cuda) {
    return cuda_output_upload (sender_get_cuda (sender, NULL), block, size, &buffer, error) &&
        push (sender, buffer, error);
  }
#endif
  return send_from_host (sender, block, size, error);
}

gboolean
sender_finish (Sender *sender, GError **error)
{
  GstBuffer *rest = NULL;
#ifdef HAVE_CUDA
  if (sender->in_cuda && !cuda_output_drain (sender->cuda, &rest, error))
    return FALSE;
#endif
  return push (sender, rest, error);
}

void
sender_clear (Sender *sender)
{
#ifdef HAVE_CUDA
  g_clear_pointer (&sender->cuda, cuda_output_free);
#endif
}

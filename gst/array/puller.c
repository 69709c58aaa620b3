#include "puller.h"

#include <gst/base/gstbasesrc.h>

/* Elements such as identity cannot fill a buffer that they are given. */
static gboolean
peer_fills_buffers (GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;

  return GST_IS_BASE_SRC (element);
}

GstFlowReturn
puller_feed (Puller *puller, Framer *framer, GError **error)
{
  gsize size = MIN (framer->wanted, (gsize) G_MAXINT);
  g_autoptr (GstBuffer) buffer = NULL;
  gint64 total;

  /* A header may claim any size, so allocate only what is known to be there. */
  if (!gst_pad_peer_query_duration (puller->pad, GST_FORMAT_BYTES, &total) ||
      total <= (gint64) puller->position) {
    size = MIN (size, (gsize) 1 << 20);
  } else {
    size = MIN (size, total - puller->position);
    if (peer_fills_buffers (puller->pad) &&
        !(buffer = framer->queue->allocate (framer->queue, size, error)))
      return GST_FLOW_ERROR;
  }

  const GstFlowReturn flow = gst_pad_pull_range (puller->pad, puller->position, size, &buffer);
  if (flow != GST_FLOW_OK)
    return flow;
  size = gst_buffer_get_size (buffer);
  puller->position += size;
  framer_push (framer, g_steal_pointer (&buffer));
  return size > 0 ? GST_FLOW_OK : GST_FLOW_EOS;
}

gboolean
puller_answer_position (const Puller *puller, GstQuery *query)
{
  gint64 position = (gint64) puller->position, total;
  GstFormat format;

  gst_query_parse_position (query, &format, NULL);
  if (format == GST_FORMAT_PERCENT &&
      gst_pad_peer_query_duration (puller->pad, GST_FORMAT_BYTES, &total) && total > 0)
    position = (gint64) gst_util_uint64_scale (position, GST_FORMAT_PERCENT_MAX, total);
  else if (format != GST_FORMAT_BYTES)
    return FALSE;
  gst_query_set_position (query, format, position);
  return TRUE;
}

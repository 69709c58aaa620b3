#include "filepad.h"

gboolean
gst_gpu_file_pad_activate (GstPad *pad, GstObject *parent)
{
  g_autoptr (GstQuery) query = gst_query_new_scheduling ();
  const gboolean can_pull = gst_pad_peer_query (pad, query) &&
      gst_query_has_scheduling_mode_with_flags (
          query, GST_PAD_MODE_PULL, GST_SCHEDULING_FLAG_SEEKABLE);

  return gst_pad_activate_mode (pad, can_pull ? GST_PAD_MODE_PULL : GST_PAD_MODE_PUSH, TRUE);
}

gboolean
gst_gpu_file_pad_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK)
    return gst_pad_event_default (pad, parent, event);
  gst_event_unref (event);
  return FALSE;
}

gboolean
gst_gpu_file_pad_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstFormat format;

  if (GST_QUERY_TYPE (query) != GST_QUERY_SEEKING)
    return gst_pad_query_default (pad, parent, query);
  gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
  gst_query_set_seeking (query, format, FALSE, -1, -1);
  return TRUE;
}

void
gst_gpu_file_pad_push_stream_start (GstPad *pad)
{
  g_autofree gchar *id = gst_pad_create_stream_id (pad, GST_PAD_PARENT (pad), NULL);
  GstEvent *start = gst_event_new_stream_start (id);

  gst_event_set_group_id (start, gst_util_group_id_next ());
  gst_pad_push_event (pad, start);
}

void
gst_gpu_file_pad_push_byte_segment (GstPad *pad)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_pad_push_event (pad, gst_event_new_segment (&segment));
}

#include "progress.h"

void
progress_reset (Progress *progress)
{
  progress->cpu_bytes = progress->backend_bytes = progress->consumed = progress->position = 0;
  progress->complete = FALSE;
}

/* The inflated size, going by the ratio so far; -1 if there is no telling. */
static gint64
estimate_size (const Progress *progress, GstPad *sink)
{
  const guint64 consumed = progress->consumed;
  const guint64 inflated = progress->cpu_bytes + progress->backend_bytes;
  gint64 compressed;
  if (progress->complete)
    return (gint64) progress->position;
  if (consumed == 0 || !gst_pad_peer_query_duration (sink, GST_FORMAT_BYTES, &compressed) ||
      compressed < 0)
    return -1;
  return (gint64) MAX (progress->position, gst_util_uint64_scale (compressed, inflated, consumed));
}

gboolean
progress_answer (const Progress *progress, GstPad *sink, GstQuery *query)
{
  const gboolean is_position = GST_QUERY_TYPE (query) == GST_QUERY_POSITION;
  const gint64 position = (gint64) progress->position;
  GstFormat format;
  (is_position ? gst_query_parse_position : gst_query_parse_duration) (query, &format, NULL);
  if (format != GST_FORMAT_BYTES && format != GST_FORMAT_PERCENT)
    return FALSE;

  const gint64 size =
      is_position && format == GST_FORMAT_BYTES ? position : estimate_size (progress, sink);
  if (size < 0)
    return FALSE;
  gint64 value = is_position ? position : size;
  if (format == GST_FORMAT_PERCENT)
    value = size == 0 ? GST_FORMAT_PERCENT_MAX
                      : (gint64) gst_util_uint64_scale (value, GST_FORMAT_PERCENT_MAX, size);
  (is_position ? gst_query_set_position : gst_query_set_duration) (query, format, value);
  return TRUE;
}

#include "filesink.h"

#include <fcntl.h>
#include <sys/stat.h>

/* The value of filesink's `file-mode`. */
#define MODE_APPEND 2

/* The element in which the first branch from @start ends, or NULL. */
static GstElement *
find_sink (GstPad *start)
{
  g_autoptr (GstPad) pad = gst_object_ref (start);

  for (;;) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
    g_autoptr (GstIterator) links = peer ? gst_pad_iterate_internal_links (peer) : NULL;
    g_auto (GValue) next = G_VALUE_INIT;

    if (!links || gst_iterator_next (links, &next) != GST_ITERATOR_OK)
      return peer ? gst_pad_get_parent_element (peer) : NULL;
    gst_object_unref (pad);
    pad = g_value_dup_object (&next);
  }
}

static gboolean
is_made_by (GstElement *element, const gchar *name)
{
  const GstElementFactory *factory = element ? gst_element_get_factory (element) : NULL;

  return factory && g_str_equal (GST_OBJECT_NAME (factory), name);
}

FileSink
file_sink_inspect (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_BYTES);
  g_autoptr (GstElement) element = find_sink (pad);
  FileSink sink = { 0 };
  gboolean appends = FALSE;

  if (is_made_by (element, "filesink")) {
    gint mode;
    g_object_get (element, "append", &appends, "file-mode", &mode, NULL);
    appends |= mode == MODE_APPEND;
  } else if (is_made_by (element, "fdsink")) {
    struct stat status;
    gint fd;
    g_object_get (element, "fd", &fd, NULL);
    appends = (fcntl (fd, F_GETFL) & O_APPEND) != 0;
    if (fstat (fd, &status) == 0 && S_ISREG (status.st_mode))
      sink.start = status.st_size;
  }
  if (!appends && gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &sink.rewrites, NULL, NULL);
  return sink;
}

void
file_sink_seek (const FileSink *sink, GstPad *pad, guint64 position)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  segment.start = segment.position = segment.time = sink->start + position;
  gst_pad_push_event (pad, gst_event_new_segment (&segment));
}

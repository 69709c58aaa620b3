/* What arrayenc must know of the file that it writes, and that no query tells. */
#pragma once

#include <gst/gst.h>

typedef struct {
  /* Where the output starts. fdsink rewinds its file, so this lies after what the file holds. */
  guint64 start;
  /* Whether bytes that have been written can be replaced. A sink that appends claims that too. */
  gboolean rewrites;
} FileSink;

/* Of the sink that the source pad @pad leads to. */
FileSink file_sink_inspect (GstPad *pad);
/* Makes the sink continue at @position, counted from the start of the output. */
void file_sink_seek (const FileSink *sink, GstPad *pad, guint64 position);

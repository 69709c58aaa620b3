/* Pad functions for elements that read or write a file once, from its start to its end. */
#pragma once

#include <gst/gst.h>

/* For a sink pad: pulls where upstream can seek, and is pushed to otherwise. */
gboolean gst_gpu_file_pad_activate (GstPad *pad, GstObject *parent);

/* For a source pad. Both refuse seeks, whose offsets would mean something else upstream, and treat
 * the rest in the default way. */
gboolean gst_gpu_file_pad_event (GstPad *pad, GstObject *parent, GstEvent *event);
gboolean gst_gpu_file_pad_query (GstPad *pad, GstObject *parent, GstQuery *query);

void gst_gpu_file_pad_push_stream_start (GstPad *pad);
/* Tells a sink that what follows belongs at the start of the file. */
void gst_gpu_file_pad_push_byte_segment (GstPad *pad);

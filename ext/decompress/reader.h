/* The sink pad as something to read from, whichever way it is scheduled. Thread-safe, but only
 * one thread may read.
 *
 * Pushed buffers wait in a short queue. Pulled ones are fetched in large ranges.
 * A pad serves one pull at a time, and one thread copies from the page cache
 * more slowly than the GPU inflates, so the file of a filesrc is read directly, on all threads. */
#pragma once

#include "container/workers.h"

#include <gst/gst.h>

typedef struct _Reader Reader;

Reader *reader_new (GstPad *pad);
void reader_free (Reader *reader);

/* Starts a new stream. No thread may be reading. */
void reader_reset (Reader *reader);
/* Ends the stream: from now on pushes and reads, waiting or not, fail with @flow. */
void reader_stop (Reader *reader, GstFlowReturn flow);

/* Takes @buffer. */
GstFlowReturn reader_push (Reader *reader, GstBuffer *buffer);
void reader_push_end (Reader *reader);
/* If the end has been pushed, waits for the stream to be stopped and returns TRUE. */
gboolean reader_wait_for_end (Reader *reader);

/* For the thread that reads. @workers is borrowed until it closes. */
void reader_open (Reader *reader, Workers *workers);
void reader_close (Reader *reader);
/* Fails with GST_FLOW_EOS if the source has been told to end, as on Ctrl-C. Reads do so too. */
gboolean reader_check (Reader *reader, GError **error);
/* An InputReadFunc. */
gboolean reader_read (gpointer data, guint8 *dest, gsize size, gboolean wait, gsize *n_read,
    gboolean *at_end, GError **error);

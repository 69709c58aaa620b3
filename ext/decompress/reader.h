/* The sink pad as something to read from, whichever way it is scheduled. Thread-safe, with one
 * reader.
 *
 * Pushed buffers wait in a short queue. Pulled ones are fetched in large ranges.
 * A pad serves one pull at a time, and one thread copies from the page cache
 * more slowly than the GPU inflates, so the file of a filesrc is read directly, on all threads. */
#pragma once

#include "ext/decompress/container/workers.h"

#include <gst/gst.h>

typedef struct _Source Source;

Source *source_new (GstPad *pad);
void source_free (Source *source);

/* Starts a new stream. There must be no reader. */
void source_reset (Source *source);
/* Ends the stream: from now on pushes and reads, waiting or not, fail with @flow. */
void source_stop (Source *source, GstFlowReturn flow);

/* Takes @buffer. */
GstFlowReturn source_push (Source *source, GstBuffer *buffer);
void source_push_end (Source *source);
/* If the end has been pushed, waits for the stream to be stopped and returns TRUE. */
gboolean source_wait_for_end (Source *source);

/* For the reader. @workers is borrowed until it closes. */
void source_open (Source *source, Workers *workers);
void source_close (Source *source);
/* An InputReadFunc. */
gboolean source_read (gpointer data, guint8 *dest, gsize size, gboolean wait, gsize *n_read,
    gboolean *at_end, GError **error);

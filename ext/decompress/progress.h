/* How far a stream has come. The streaming thread counts, and any thread may read. */
#pragma once

#include <gst/gst.h>
#include <stdatomic.h>

typedef struct {
  /* Inflated bytes, and the compressed bytes from which they came. */
  _Atomic guint64 cpu_bytes;
  _Atomic guint64 backend_bytes;
  _Atomic guint64 consumed;
  /* The bytes that have been pushed, and whether those are all. */
  _Atomic guint64 position;
  atomic_bool complete;
} Progress;

void progress_reset (Progress *progress);
/* Answers a position or duration query. The peer of @sink tells the compressed size. */
gboolean progress_answer (const Progress *progress, GstPad *sink, GstQuery *query);

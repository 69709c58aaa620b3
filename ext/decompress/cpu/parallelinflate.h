/* Inflates one long deflate stream on many threads.
 *
 * The stream is cut into segments at places where a block seems to start. A segment's matches may
 * reach into output that is not known yet, so it is inflated twice, behind two made-up histories
 * chosen so that the two results together tell, for each byte, its value or its place in the
 * history. Once the serial inflater has shown that a block does start there, and so has the real
 * history, a table look-up gives the segment's bytes. A wrong guess only costs time. */
#pragma once

#include "deflate.h"
#include "ext/decompress/container/input.h"
#include "output.h"

/* Inflating twice pays from this many threads on. */
#define SPECULATION_MIN_THREADS 4

typedef struct _Speculation Speculation;

Speculation *speculation_new (Workers *workers);
void speculation_free (Speculation *speculation);

/* How much input makes a full round, if it inflates @ratio times. 0 if serial is faster. */
gsize speculation_appetite (const Speculation *speculation, gdouble ratio);

/* Forgets earlier segments, and inflates new ones from the first @size bytes of @input. */
void speculation_run (Speculation *speculation, const Input *input, gsize size);
void speculation_reset (Speculation *speculation);

/* The bit of the stream at which the first segment not before byte @offset starts, or -1. */
gint64 speculation_next (Speculation *speculation, guint64 offset);
/* Forgets that segment. */
void speculation_reject (Speculation *speculation);

/* The output so far of the stream that is being inflated. */
typedef struct {
  guint64 size;
  guint32 crc;
  guint8 history[DEFLATE_HISTORY];
} Inflated;

void inflated_add (Inflated *inflated, const guint8 *data, gsize size);

/* Writes that segment, and those that follow it without a gap, to @output. Updates @inflated, and
 * sets @end to the bit at which the next block starts. */
gboolean speculation_accept (
    Speculation *speculation, Inflated *inflated, Output *output, gint64 *end, GError **error);

/* Inflates one long member on many threads. Use it from one thread at a time.
 *
 * The deflate data is cut into segments at places where a block seems to start. A segment's matches
 * may reach into output that is not known yet, so it is inflated twice, behind two made-up
 * histories chosen so that the two results together tell, for each byte, its value or its place in
 * the history. Once the serial inflater has shown that a block does start there, and so has the
 * real history, a table look-up gives the segment's bytes. A wrong guess only costs time. */
#pragma once

#include "deflate.h"
#include "ext/decompress/container/input.h"
#include "output.h"

/* Inflating twice pays from this many threads on. */
#define PARALLEL_INFLATE_MIN_THREADS 4

typedef struct _ParallelInflate ParallelInflate;

ParallelInflate *parallel_inflate_new (Workers *workers);
void parallel_inflate_free (ParallelInflate *parallel);

/* How much input makes a full round, if it inflates @ratio times. 0 if serial is faster. */
gsize parallel_inflate_appetite (const ParallelInflate *parallel, gdouble ratio);

/* Forgets earlier segments, and inflates new ones from the first @size bytes of @input. */
void parallel_inflate_run (ParallelInflate *parallel, const Input *input, gsize size);
void parallel_inflate_reset (ParallelInflate *parallel);

/* The bit of the input at which the first segment not before byte @offset starts, or -1. */
gint64 parallel_inflate_next (ParallelInflate *parallel, guint64 offset);
/* Forgets that segment. */
void parallel_inflate_reject (ParallelInflate *parallel);

/* Writes that segment, and those that follow it without a gap, to @output. Updates @inflated, and
 * sets @end to the bit at which the next block starts. */
gboolean parallel_inflate_accept (ParallelInflate *parallel, DeflateOutput *inflated,
    Output *output, gint64 *end, GError **error);

/* A contiguous window on the compressed stream. Use it from one thread. */
#pragma once

#include "block.h"
#include "workers.h"

/* Fills @dest and sets @n_read. It reads less than @size only at the end of the stream, where it
 * sets @at_end, or if upstream pauses. With @wait, a pause does not end it before the first
 * byte. Calls come from any thread, but one at a time. */
typedef gboolean (*InputReadFunc) (gpointer user_data, guint8 *dest, gsize size, gboolean wait,
    gsize *n_read, gboolean *at_end, GError **error);

typedef struct {
  /* Its owner sets these five, and zeroes the rest. */
  gsize capacity;
  BlockPool *pool;
  Workers *workers;
  InputReadFunc read;
  gpointer user_data;

  /* What has been read and not yet consumed; it lies in @block. */
  const guint8 *data;
  gsize size;
  Block *block;
  /* Where @data is in the stream. */
  guint64 offset;
  /* Nothing follows @data. */
  gboolean at_end;
  /* Upstream paused: what can be decoded should not wait for more. */
  gboolean starved;

  /*< private >*/
  /* The first byte of @block that holds any of the stream. */
  const guint8 *first;
  /* What follows the window: bytes that were put back, and then those that were prefetched. */
  GQueue unread;
  struct {
    Block *block;
    gsize offset, size;
    GError *error;
    /* Until it has finished, the fields above and @read_all are another thread's. */
    Loop *reading;
  } prefetched;
  gboolean read_all;
} Input;

void input_clear (Input *input);

/* Reads until the window is full, the stream ends or upstream pauses. It may move the data. */
gboolean input_fill (Input *input, gboolean wait, GError **error);

/* Starts to read the next window, behind room for @n_left bytes of this one. The next fill costs
 * little if no more than that are still unconsumed, and reports any failure. */
gboolean input_prefetch (Input *input, gsize n_left, GError **error);

void input_consume (Input *input, gsize size);

/* Puts back @size consumed bytes, which directly precede the window in the stream. */
void input_unread (Input *input, Block *block, const guint8 *data, gsize size);
/* The same for a few bytes, of which the caller has a copy. */
gboolean input_rewind (Input *input, const guint8 *data, gsize size, GError **error);

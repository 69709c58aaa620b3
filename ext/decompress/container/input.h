/* A contiguous window on the compressed stream. */
#pragma once

#include "block.h"
#include "workers.h"

/* Fills @dest and sets @n_read. It reads less than @size only at the end of the stream, where it
 * sets @at_end, or if the source pauses. With @wait, a pause does not end it before the first
 * byte. */
typedef gboolean (*InputReadFunc) (gpointer user_data, guint8 *dest, gsize size, gboolean wait,
    gsize *n_read, gboolean *at_end, GError **error);

typedef struct {
  /* What has been read and not yet consumed; it lies in @block. */
  const guint8 *data;
  gsize size;
  Block *block;
  /* Where @data is in the stream. */
  guint64 offset;
  /* Nothing follows @data. */
  gboolean at_end;
  /* The source paused: what can be decoded should not wait for more. */
  gboolean starved;
  gsize capacity;

  /*< private >*/
  InputReadFunc read;
  gpointer user_data;
  BlockPool *pool;
  Workers *workers;
  GQueue unread;
  gboolean source_at_end;
} Input;

void input_init (Input *input, gsize capacity, BlockPool *pool, Workers *workers,
    InputReadFunc read, gpointer user_data);
void input_clear (Input *input);

/* Reads until the window is full, the stream ends or the source pauses. It may move the data. */
gboolean input_fill (Input *input, gboolean wait, GError **error);

void input_consume (Input *input, gsize size);

/* Puts back @size consumed bytes, which directly precede the window in the stream. */
void input_unread (Input *input, Block *block, const guint8 *data, gsize size);

/* Gathers what the CPU inflates into large blocks. Use it from one thread. */
#pragma once

#include "ext/decompress/container/block.h"

/* Receives the first @size bytes of @block, and may keep it. */
typedef gboolean (*OutputFunc) (gpointer user_data, Block *block, gsize size, GError **error);

typedef struct {
  /* Its owner sets these four, and zeroes the rest. */
  gsize block_size;
  BlockPool *pool;
  OutputFunc send;
  gpointer user_data;
  /* All that was ever committed. */
  guint64 total;
  /* If this is set, it follows the Adler-32 of what is committed. */
  guint32 *adler;

  /*< private >*/
  Block *block;
  gsize size;
} Output;

/* Drops what has not been sent. */
void output_clear (Output *output);

/* Where to write the next @size bytes. Sets @room, if given, to how many fit there. */
guint8 *output_reserve (Output *output, gsize size, gsize *room, GError **error);
/* Counts @size reserved bytes as written. */
void output_commit (Output *output, gsize size);
gboolean output_write (Output *output, const guint8 *data, gsize size, GError **error);
gboolean output_flush (Output *output, GError **error);
/* Drops what was committed after the first @total bytes, unless it has been sent. */
void output_truncate (Output *output, guint64 total);

/* Gathers what the CPU inflates into large blocks. */
#pragma once

#include "ext/decompress/container/block.h"

/* Receives the first @size bytes of @block, and may keep it. */
typedef gboolean (*OutputFunc) (gpointer user_data, Block *block, gsize size, GError **error);

typedef struct {
  /* All that was ever committed. */
  guint64 total;

  /*< private >*/
  gsize block_size;
  BlockPool *pool;
  OutputFunc send;
  gpointer user_data;
  Block *block;
  gsize size;
} Output;

void output_init (
    Output *output, gsize block_size, BlockPool *pool, OutputFunc send, gpointer user_data);
/* Drops what has not been sent. */
void output_clear (Output *output);

/* Where to write the next @size bytes. Sets @room, if given, to how many fit there. */
guint8 *output_reserve (Output *output, gsize size, gsize *room, GError **error);
/* Counts @size reserved bytes as written. */
void output_commit (Output *output, gsize size);
gboolean output_flush (Output *output, GError **error);

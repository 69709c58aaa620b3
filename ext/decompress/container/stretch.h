/* A stretch is deflate data from the middle of a long member, from the start of a block on. A
 * backend inflates its first blocks, as many as it can, which may be none. The last block of a
 * member is never among them. */
#pragma once

#include "block.h"

/* How far back a match may reach. */
#define DEFLATE_HISTORY ((gsize) 32768)

/* A stretch may run far past the member's end, so it is at most this many times what has gone. */
#define STRETCH_GROWTH 16

typedef struct {
  /* The block starts at bit @bit, from 0 to 7, of @data. */
  const guint8 *data;
  guint bit;
  /* The backend lowers @size to what it looks at, judging by the @ratio that is to be expected. */
  gsize size;
  gdouble ratio;
  /* The DEFLATE_HISTORY bytes of output before the stretch. */
  const guint8 *history;
  /* The memory that holds @data. */
  Block *block;

  /* The results, which start as zeros. The next block starts at bit @end of @data. */
  gsize end;
  gsize inflated_size;
  guint32 crc;
  /* The end of what was inflated, up to DEFLATE_HISTORY bytes. Valid until the next stretch. */
  const guint8 *tail;
} Stretch;

/* Consumes the whole bytes up to the end of the stretch, which starts the input. */
typedef gboolean (*StretchFunc) (gpointer user_data, Stretch *stretch, GError **error);

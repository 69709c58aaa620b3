/* Finds where plain gzip members, which do not state their size, seem to start.
 *
 * Only inflating proves where a member ends, but a header can only appear anywhere else by design
 * or by chance. By design it is a gzip file within a gzip file, and is then legible only in a
 * stored block: so the search also notes all that could be a stored block's length field, and
 * doubts each header within its reach. Chance has to match 48 bits of the first member's header to
 * go undoubted. */
#pragma once

#include "workers.h"

typedef struct {
  guint32 offset;
  gboolean doubtful;
} GzipCandidate;

/* Use it from one thread. */
typedef struct {
  /* @data starts with a member's header. */
  const guint8 *data;
  gsize size;
  Workers *workers;

  /*< private >*/
  gsize searched;
  GArray *found;
  guint next;
} GzipSearch;

void gzip_search_clear (GzipSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GzipSearch, gzip_search_clear)

/* The first candidate from @from to @to, inclusive. @from never goes back between calls. */
gboolean gzip_search_next (GzipSearch *search, gsize from, gsize to, GzipCandidate *candidate);

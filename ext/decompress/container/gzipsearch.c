#include "gzipsearch.h"

#include "gzipheader.h"

#define FIRST_STEP (16 * KIB)
#define MAX_SLICES 64
#define SLICE_SIZE (512 * KIB)
/* A stored block's length and its complement, and the most data that follows them. */
#define STORED_HEADER_SIZE 4
#define STORED_REACH (STORED_HEADER_SIZE + (gsize) G_MAXUINT16)

enum {
  FLAGS_AT = 3,
  LEVEL_AT = 8,
  SYSTEM_AT = 9,
};

typedef guint8 Lanes __attribute__ ((vector_size (16)));

typedef struct {
  const GzipSearch *search;
  gsize from;
  gsize to;
  gsize stored_until;
  GArray *found;
} Slice;

static Lanes
load (const guint8 *data)
{
  Lanes lanes;
  memcpy (&lanes, data, sizeof lanes);
  return lanes;
}

/* Whether a magic, or a length and its complement, starts in one of the next 16 bytes. */
static gboolean
holds_something (const guint8 *data)
{
  const Lanes a = load (data), b = load (data + 1), c = load (data + 2), d = load (data + 3);
  const Lanes hits = (Lanes) (((a == 0x1f) & (b == 0x8b)) | (((a ^ c) & (b ^ d)) == 0xff));
  guint64 halves[2];
  memcpy (halves, &hits, sizeof halves);
  return (halves[0] | halves[1]) != 0;
}

static gboolean
is_usual_header (const guint8 *header)
{
  const guint level = header[LEVEL_AT], system = header[SYSTEM_AT];
  return header[FLAGS_AT] < 32 && (level == 0 || level == 2 || level == 4) &&
      (system < 20 || system == 255);
}

static void
look_at (Slice *slice, gsize at)
{
  const guint8 *first = slice->search->data;
  const guint8 *here = first + at;

  /* The block's type and the padding after it leave at least two zero bits before the length. */
  const gsize length = bytes_read_le (here, 2);
  if ((length ^ bytes_read_le (here + 2, 2)) == 0xffff && (here[-1] & 0xc0) == 0)
    slice->stored_until = MAX (slice->stored_until, at + STORED_HEADER_SIZE + length);

  if (at < slice->from || memcmp (here, "\x1f\x8b\x08", 3) != 0)
    return;
  const gboolean like_first = here[FLAGS_AT] == first[FLAGS_AT] &&
      here[LEVEL_AT] == first[LEVEL_AT] && here[SYSTEM_AT] == first[SYSTEM_AT];
  if (like_first || is_usual_header (here)) {
    const GzipCandidate candidate = { at, !like_first || at < slice->stored_until };
    g_array_append_val (slice->found, candidate);
  }
}

static void
search_slice (gpointer data, guint index)
{
  Slice *slice = (Slice *) data + index;
  gsize at = slice->from > STORED_REACH ? slice->from - STORED_REACH : 1;
  while (at < slice->to) {
    const gsize end = MIN (at + sizeof (Lanes), slice->to);
    if (end - at < sizeof (Lanes) || holds_something (slice->search->data + at)) {
      for (; at < end; at++)
        look_at (slice, at);
    }
    at = end;
  }
}

/* Steps grow, so that the cost follows what is used of the window. FALSE at its end. */
static gboolean
search_further (GzipSearch *search)
{
  const gsize end = search->size - GZIP_FIXED_HEADER_SIZE + 1;
  const gsize from = search->searched;
  if (from >= end)
    return FALSE;
  const gsize step = CLAMP (7 * from, FIRST_STEP, MAX_SLICES * SLICE_SIZE);
  const gsize to = MIN (from + step, end);

  Slice slices[MAX_SLICES];
  guint n = 0;
  for (gsize at = from; at < to; at += SLICE_SIZE) {
    slices[n++] = (Slice) {
      .search = search,
      .from = at,
      .to = MIN (at + SLICE_SIZE, to),
      .found = g_array_new (FALSE, FALSE, sizeof (GzipCandidate)),
    };
  }
  workers_run (search->workers, n, search_slice, slices);

  gzip_search_clear (search);
  search->found = slices[0].found;
  for (guint i = 1; i < n; i++) {
    g_array_append_vals (search->found, slices[i].found->data, slices[i].found->len);
    g_array_unref (slices[i].found);
  }
  search->next = 0;
  search->searched = to;
  return TRUE;
}

void
gzip_search_clear (GzipSearch *search)
{
  g_clear_pointer (&search->found, g_array_unref);
}

gboolean
gzip_search_next (GzipSearch *search, gsize from, gsize to, GzipCandidate *candidate)
{
  do {
    for (; search->found && search->next < search->found->len; search->next++) {
      *candidate = g_array_index (search->found, GzipCandidate, search->next);
      if (candidate->offset >= from)
        return candidate->offset <= to;
    }
  } while (search->searched <= to && search_further (search));
  return FALSE;
}

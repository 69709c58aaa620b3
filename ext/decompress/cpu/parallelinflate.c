#include "parallelinflate.h"

#include <libdeflate.h>
#include <zlib.h>

#define MAX_SEGMENTS 32
/* A segment's compressed size aims at the usual inflated size. One that outgrows the most is left
 * to the serial inflater. */
#define MIN_SEGMENT_SIZE (32 * KIB)
#define MAX_SEGMENT_SIZE (960 * KIB)
#define USUAL_INFLATED_SIZE (1920 * KIB)
#define MAX_INFLATED_SIZE (6 * MIB)
#define MAX_RATIO 100
/* What is handed to the output at once. */
#define MAX_RUN_SIZE (64 * MIB)

/* A byte and its exclusive or with the other pass's byte make an index into a table. The first 256
 * entries are the literals, on which the passes agree, and the history follows. */
#define N_LITERALS 256

typedef struct {
  Inflater inflater;
  guint8 data[MAX_INFLATED_SIZE + DEFLATE_STOP_ROOM];
  gsize size;
  gboolean reached_end;
} Pass;

typedef struct {
  /* Bits of the input. */
  gint64 start;
  gint64 end;
  Pass *passes[2];

  guint8 table[N_LITERALS + DEFLATE_HISTORY];
  guint8 *dest;
  guint32 crc;
} Segment;

struct _ParallelInflate {
  Workers *workers;
  guint max_segments;
  guint8 histories[2][DEFLATE_HISTORY];

  const Input *input;
  gsize spacing;
  gint64 starts[MAX_SEGMENTS + 1];

  Segment segments[MAX_SEGMENTS];
  guint n_segments;
  guint next;
};

ParallelInflate *
parallel_inflate_new (Workers *workers)
{
  ParallelInflate *parallel = g_new0 (ParallelInflate, 1);
  parallel->workers = workers;
  parallel->max_segments = MIN (2 * workers_count (workers), MAX_SEGMENTS);
  for (gsize i = 0; i < DEFLATE_HISTORY; i++) {
    const gsize index = N_LITERALS + i;
    parallel->histories[0][i] = index & 0xff;
    parallel->histories[1][i] = (index & 0xff) ^ (index >> 8);
  }
  return parallel;
}

void
parallel_inflate_free (ParallelInflate *parallel)
{
  for (guint i = 0; i < MAX_SEGMENTS; i++) {
    g_free (parallel->segments[i].passes[0]);
    g_free (parallel->segments[i].passes[1]);
  }
  g_free (parallel);
}

gsize
parallel_inflate_appetite (const ParallelInflate *parallel, gdouble ratio)
{
  if (ratio > MAX_RATIO)
    return 0;
  const gsize size = (gsize) ((gdouble) USUAL_INFLATED_SIZE / MAX (ratio, 1));
  return (parallel->max_segments + 1) * CLAMP (size, MIN_SEGMENT_SIZE, MAX_SEGMENT_SIZE);
}

static void
find_start (gpointer data, guint index)
{
  ParallelInflate *parallel = data;
  const Input *input = parallel->input;
  const gsize from = index * parallel->spacing;
  const gint64 found = deflate_find_block (
      input->data + from, input->size - from, MIN (parallel->spacing, DEFLATE_MAX_SEARCH));
  parallel->starts[index] = found < 0 ? -1 : (gint64) (input->offset + from) * 8 + found;
}

static void
inflate_pass (gpointer data, guint index)
{
  const ParallelInflate *parallel = data;
  const Segment *segment = &parallel->segments[index / 2];
  const Input *input = parallel->input;
  const guint8 *first = input->data + (segment->start / 8 - input->offset);
  const guint8 *last = input->data + (segment->end / 8 - input->offset);
  Pass *pass = segment->passes[index % 2];
  Inflater *inflater = &pass->inflater;

  deflate_start (inflater, *first, segment->start % 8, parallel->histories[index % 2]);
  inflater->next_in = (guint8 *) first + 1;
  inflater->avail_in = last - first - 1;
  inflater->next_out = pass->data;
  inflater->avail_out = MAX_INFLATED_SIZE;
  const gboolean paused = isal_inflate (inflater) == ISAL_DECOMP_OK && inflater->avail_in == 0 &&
      inflater->avail_out > 0;

  gsize rest = 0;
  pass->size = MAX_INFLATED_SIZE - inflater->avail_out;
  pass->reached_end =
      paused && deflate_stop (inflater, *last, segment->end % 8, pass->data + pass->size, &rest);
  pass->size += rest;
}

static void
add_segment (ParallelInflate *parallel, gint64 start, gint64 end)
{
  Segment *segment = &parallel->segments[parallel->n_segments];
  for (guint i = 0; i < G_N_ELEMENTS (segment->passes); i++) {
    if (!segment->passes[i])
      segment->passes[i] = g_try_new (Pass, 1);
    if (!segment->passes[i])
      return;
  }
  for (guint literal = 0; literal < N_LITERALS; literal++)
    segment->table[literal] = literal;
  segment->start = start;
  segment->end = end;
  parallel->n_segments++;
}

void
parallel_inflate_reset (ParallelInflate *parallel)
{
  parallel->n_segments = 0;
  parallel->next = 0;
}

void
parallel_inflate_run (ParallelInflate *parallel, const Input *input, gsize size)
{
  parallel_inflate_reset (parallel);
  const guint n_starts = MIN (parallel->max_segments + 1, size / MIN_SEGMENT_SIZE);
  if (n_starts <= PARALLEL_INFLATE_MIN_THREADS)
    return;

  parallel->input = input;
  parallel->spacing = size / n_starts;
  workers_run (parallel->workers, n_starts, find_start, parallel);

  gint64 previous = -1;
  for (guint i = 0; i < n_starts; i++) {
    const gint64 start = parallel->starts[i];
    if (start < 0)
      continue;
    if (previous >= 0)
      add_segment (parallel, previous, start);
    previous = start;
  }
  workers_run (parallel->workers, 2 * parallel->n_segments, inflate_pass, parallel);
  parallel->input = NULL;
}

static gboolean
is_usable (const Segment *segment)
{
  return segment->passes[0]->reached_end && segment->passes[1]->reached_end;
}

gint64
parallel_inflate_next (ParallelInflate *parallel, guint64 offset)
{
  for (; parallel->next < parallel->n_segments; parallel->next++) {
    const Segment *segment = &parallel->segments[parallel->next];
    if (is_usable (segment) && (guint64) segment->start / 8 >= offset)
      return segment->start;
  }
  return -1;
}

void
parallel_inflate_reject (ParallelInflate *parallel)
{
  parallel->next++;
}

static void
resolve (const Segment *segment, gsize from, gsize size, guint8 *restrict dest)
{
  const guint8 *first = segment->passes[0]->data + from;
  const guint8 *second = segment->passes[1]->data + from;
  for (gsize i = 0; i < size; i++)
    dest[i] = segment->table[(first[i] ^ second[i]) << 8 | first[i]];
}

static void
resolve_segment (gpointer data, guint index)
{
  Segment *segment = (Segment *) data + index;
  const gsize size = segment->passes[0]->size;
  resolve (segment, 0, size, segment->dest);
  segment->crc = libdeflate_crc32 (0, segment->dest, size);
}

gboolean
parallel_inflate_accept (
    ParallelInflate *parallel, DeflateOutput *inflated, Output *output, gint64 *end, GError **error)
{
  Segment *run = &parallel->segments[parallel->next];
  guint n = 0;
  gsize total = 0;
  while (parallel->next + n < parallel->n_segments && is_usable (&run[n]) &&
      (n == 0 || run[n].start == run[n - 1].end) && total + run[n].passes[0]->size <= MAX_RUN_SIZE)
    total += run[n++].passes[0]->size;

  guint8 *dest = output_reserve (output, total, NULL, error);
  if (!dest)
    return FALSE;

  /* Only each segment's last bytes, the next one's history, have to be resolved in order. */
  for (guint i = 0; i < n; i++) {
    const gsize size = run[i].passes[0]->size;
    memcpy (run[i].table + N_LITERALS, inflated->history, DEFLATE_HISTORY);
    const gsize kept = deflate_output_shift (inflated, size);
    resolve (&run[i], size - kept, kept, inflated->history + DEFLATE_HISTORY - kept);
    run[i].dest = dest;
    dest += size;
  }
  workers_run (parallel->workers, n, resolve_segment, run);

  for (guint i = 0; i < n; i++)
    inflated->crc = crc32_combine (inflated->crc, run[i].crc, (z_off_t) run[i].passes[0]->size);
  output_commit (output, total);
  parallel->next += n;
  *end = run[n - 1].end;
  return TRUE;
}

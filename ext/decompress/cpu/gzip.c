/* One gzip member: a serial inflater walks through it, and leaps over the parts that other threads
 * have inflated ahead of it. */
#include "parallelinflate.h"
#include "serial.h"

#include <string.h>

/* What the serial inflater reads between looks at whether other threads could help. */
#define STEP_SIZE (128 * KIB)
#define MAX_BACKOFF (256 * MIB)

struct _GzipStream {
  Inflater inflater;
  Inflater trial;
  Inflated inflated;
  /* After a leap, the bit at which @inflater has to start again; otherwise -1. */
  gint64 restart;

  Speculation *speculation;
  /* The last round: where it began, how much input it took, and how much of that was leapt. */
  guint64 round_offset;
  guint64 round_inflated;
  gsize round_size;
  gsize leapt;
  guint64 next_round;
  gsize backoff;
};

void
gzip_stream_free (GzipStream *gzip)
{
  g_clear_pointer (&gzip->speculation, speculation_free);
  g_free (gzip);
}

static gboolean
read_header (Stream *stream, GError **error)
{
  Input *input = stream->input;
  GzipHeader header;
  ParseResult result;
  while ((result = gzip_parse_header (input->data, input->size, &header)) == PARSE_NEEDS_MORE) {
    if (input->size == input->capacity)
      return stream_damaged (stream, "its header does not end", error);
    if (!stream_need (stream, input->size + 1, error))
      return FALSE;
  }
  if (result == PARSE_INVALID)
    return stream_damaged (stream, header.fault, error);
  input_consume (input, header.size);
  return TRUE;
}

/* Inflates the next @size bytes of the input, or up to the end of the member. */
static gboolean
inflate_serially (Stream *stream, gsize size, GError **error)
{
  GzipStream *gzip = stream->gzip;
  Inflater *inflater = &gzip->inflater;
  Input *input = stream->input;

  if (gzip->restart >= 0) {
    deflate_start (inflater, input->data[0], gzip->restart % 8, gzip->inflated.history);
    gzip->restart = -1;
    input_consume (input, 1);
    size--;
  }

  inflater->next_in = (guint8 *) input->data;
  inflater->avail_in = size;
  do {
    gsize room;
    guint8 *dest = output_reserve (stream->output, 1, &room, error);
    if (!dest)
      return FALSE;
    inflater->next_out = dest;
    inflater->avail_out = room;
    if (isal_inflate (inflater) != ISAL_DECOMP_OK)
      return stream_damaged (stream, "its data cannot be inflated", error);

    input_consume (input, size - inflater->avail_in);
    size = inflater->avail_in;
    inflated_add (&gzip->inflated, dest, room - inflater->avail_out);
    output_commit (stream->output, room - inflater->avail_out);
  } while (inflater->block_state != ISAL_BLOCK_FINISH && (size > 0 || inflater->avail_out == 0));
  return TRUE;
}

/* Sets @reached if the serial inflater, which is at the byte of bit @start, ends a block there. */
static gboolean
finish_block (Stream *stream, gint64 start, gboolean *reached, GError **error)
{
  GzipStream *gzip = stream->gzip;
  if (gzip->restart >= 0) {
    *reached = gzip->restart == start;
    return TRUE;
  }

  guint8 *dest = output_reserve (stream->output, DEFLATE_STOP_ROOM, NULL, error);
  if (!dest)
    return FALSE;
  gsize size;
  gzip->trial = gzip->inflater;
  *reached = deflate_stop (&gzip->trial, stream->input->data[0], start % 8, dest, &size);
  if (*reached) {
    inflated_add (&gzip->inflated, dest, size);
    output_commit (stream->output, size);
  }
  return TRUE;
}

static gboolean
try_leap (Stream *stream, gint64 start, GError **error)
{
  GzipStream *gzip = stream->gzip;
  gboolean reached;
  if (!finish_block (stream, start, &reached, error))
    return FALSE;
  if (!reached) {
    speculation_reject (gzip->speculation);
    return TRUE;
  }

  if (!speculation_accept (
          gzip->speculation, &gzip->inflated, stream->output, &gzip->restart, error))
    return FALSE;
  const gsize distance = gzip->restart / 8 - start / 8;
  input_consume (stream->input, distance);
  gzip->leapt += distance;
  return TRUE;
}

/* Data on which rounds are wasted, such as stored blocks, gets them ever more rarely. */
static void
judge_round (GzipStream *gzip)
{
  const gboolean wasted = gzip->leapt < gzip->round_size / 2;
  gzip->backoff = wasted ? MIN (2 * gzip->backoff + gzip->round_size, MAX_BACKOFF) : 0;
  gzip->next_round = MAX (gzip->next_round, gzip->round_offset + gzip->backoff);
  gzip->round_size = 0;
}

static gboolean
maybe_start_round (Stream *stream, GError **error)
{
  GzipStream *gzip = stream->gzip;
  Input *input = stream->input;
  if (gzip->round_size > 0)
    judge_round (gzip);
  if (input->offset < gzip->next_round || gzip->inflated.size < DEFLATE_HISTORY)
    return TRUE;

  if (!gzip->speculation)
    gzip->speculation = speculation_new (stream->workers);
  const gdouble ratio = (gdouble) (gzip->inflated.size - gzip->round_inflated) /
      (gdouble) (input->offset - gzip->round_offset);
  const gsize appetite = speculation_appetite (gzip->speculation, ratio);
  if (input->size < appetite && !input->starved && !input_fill (input, FALSE, error))
    return FALSE;

  gzip->round_offset = input->offset;
  gzip->round_inflated = gzip->inflated.size;
  gzip->round_size = MIN (appetite, input->size);
  gzip->leapt = 0;
  gzip->next_round = input->offset + STEP_SIZE;
  speculation_run (gzip->speculation, input, gzip->round_size);
  return TRUE;
}

static gint64
next_segment (const Stream *stream)
{
  Speculation *speculation = stream->gzip->speculation;
  return speculation ? speculation_next (speculation, stream->input->offset) : -1;
}

static gboolean
advance (Stream *stream, GError **error)
{
  const Input *input = stream->input;
  if (!stream_need (stream, 1, error))
    return FALSE;
  if (workers_count (stream->workers) >= SPECULATION_MIN_THREADS && next_segment (stream) < 0 &&
      !maybe_start_round (stream, error))
    return FALSE;

  const gint64 start = next_segment (stream);
  if (start < 0)
    return inflate_serially (stream, MIN (input->size, STEP_SIZE), error);
  const gsize distance = start / 8 - input->offset;
  return distance > 0 ? inflate_serially (stream, distance, error)
                      : try_leap (stream, start, error);
}

gboolean
gzip_stream_inflate (
    Stream *stream, Checksum *found, guint8 *trailer, gsize trailer_size, GError **error)
{
  if (!stream->gzip)
    stream->gzip = g_new0 (GzipStream, 1);
  GzipStream *gzip = stream->gzip;
  isal_inflate_init (&gzip->inflater);
  gzip->inflated.size = 0;
  gzip->inflated.crc = 0;
  gzip->restart = -1;
  gzip->round_offset = stream->input->offset;
  gzip->round_inflated = 0;
  gzip->round_size = 0;
  gzip->next_round = stream->input->offset + STEP_SIZE;
  gzip->backoff = 0;
  if (gzip->speculation)
    speculation_reset (gzip->speculation);

  while (gzip->inflater.block_state != ISAL_BLOCK_FINISH) {
    if (!advance (stream, error))
      return FALSE;
  }
  *found = (Checksum) { gzip->inflated.size, gzip->inflated.crc };

  /* The inflater reads up to eight bytes ahead. */
  const guint held = gzip->inflater.read_in_length / 8;
  write_le (trailer, 8, gzip->inflater.read_in >> (gzip->inflater.read_in_length % 8));
  return stream_read (stream, trailer + held, trailer_size - held, error);
}

gboolean
gzip_stream_member (Stream *stream, GError **error)
{
  guint8 trailer[GZIP_TRAILER_SIZE];
  Checksum found;
  if (!read_header (stream, error) ||
      !gzip_stream_inflate (stream, &found, trailer, sizeof trailer, error))
    return FALSE;

  const Checksum expected = { read_le (trailer + 4, 4), read_le (trailer, 4) };
  found.size &= G_MAXUINT32;
  return stream_verify (stream, &found, &expected, error);
}

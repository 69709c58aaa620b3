/* One gzip member: a serial inflater walks through it, and offloads parts to a backend or to
 * other threads. */
#include "codecs.h"
#include "ext/decompress/container/gzipheader.h"
#include "parallelinflate.h"

#include <zlib.h>

#define ZLIB_HEADER_SIZE 2
#define ZLIB_TRAILER_SIZE 4

/* What the serial inflater reads between looks at whether other threads could help. */
#define STEP_SIZE (128 * KIB)
#define MAX_BACKOFF (256 * MIB)
/* A shorter stretch would take a GPU as long. */
#define MIN_STRETCH (2 * MIB)

/* The last round of parallel inflating. */
typedef struct {
  /* Where it began, compressed and inflated. */
  guint64 offset;
  guint64 inflated;
  /* How much input it took, and how much of that was offloaded. */
  gsize size;
  gsize offloaded;
  /* The earliest offset for the next. */
  guint64 next;
  gsize backoff;
} Round;

typedef struct {
  Serial *serial;
  Inflater inflater;
  Inflater trial;
  DeflateOutput inflated;
  /* After an offloaded part, the bit at which @inflater has to start again; otherwise -1. */
  gint64 restart;
  ParallelInflate *parallel;
  Round round;
  /* The backend's rounds, and the bit at which a block seems to start for the next, or -1. */
  Round stretches;
  gint64 entry;
} Gzip;

static void
gzip_free (gpointer data)
{
  g_autofree Gzip *gzip = data;
  parallel_inflate_free (gzip->parallel);
}

static gboolean
read_header (Serial *serial, gboolean *is_bgzf, GError **error)
{
  Input *input = serial->input;
  GzipHeader header;
  ParseResult result;
  while ((result = gzip_header_parse (input->data, input->size, &header)) == PARSE_NEEDS_MORE) {
    if (input->size == input->capacity)
      return serial_damaged (serial, "its header does not end", error);
    if (!serial_need (serial, input->size + 1, error))
      return FALSE;
  }
  if (result == PARSE_INVALID)
    return serial_damaged (serial, header.fault, error);
  input_consume (input, header.size);
  *is_bgzf = header.member_size > 0;
  return TRUE;
}

/* Inflates the next @size bytes of the input, or up to the end of the member. */
static gboolean
inflate_serially (Gzip *gzip, gsize size, GError **error)
{
  Inflater *inflater = &gzip->inflater;
  Input *input = gzip->serial->input;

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
    guint8 *dest = output_reserve (gzip->serial->output, 1, &room, error);
    if (!dest)
      return FALSE;
    inflater->next_out = dest;
    inflater->avail_out = room;
    if (isal_inflate (inflater) != ISAL_DECOMP_OK)
      return serial_damaged (gzip->serial, "its data cannot be inflated", error);

    input_consume (input, size - inflater->avail_in);
    size = inflater->avail_in;
    deflate_output_add (&gzip->inflated, dest, room - inflater->avail_out);
    output_commit (gzip->serial->output, room - inflater->avail_out);
  } while (inflater->block_state != ISAL_BLOCK_FINISH && (size > 0 || inflater->avail_out == 0));
  return TRUE;
}

/* Sets @reached if the serial inflater, which is at the byte of bit @start, ends a block there. */
static gboolean
finish_block (Gzip *gzip, gint64 start, gboolean *reached, GError **error)
{
  if (gzip->restart >= 0) {
    *reached = gzip->restart == start;
    return TRUE;
  }

  guint8 *dest = output_reserve (gzip->serial->output, DEFLATE_STOP_ROOM, NULL, error);
  if (!dest)
    return FALSE;
  gsize size;
  gzip->trial = gzip->inflater;
  *reached = deflate_stop (&gzip->trial, gzip->serial->input->data[0], start % 8, dest, &size);
  if (*reached) {
    deflate_output_add (&gzip->inflated, dest, size);
    output_commit (gzip->serial->output, size);
  }
  return TRUE;
}

static gboolean
try_offload (Gzip *gzip, gint64 start, GError **error)
{
  gboolean reached;
  if (!finish_block (gzip, start, &reached, error))
    return FALSE;
  if (!reached) {
    parallel_inflate_reject (gzip->parallel);
    return TRUE;
  }

  if (!parallel_inflate_accept (
          gzip->parallel, &gzip->inflated, gzip->serial->output, &gzip->restart, error))
    return FALSE;
  const gsize distance = gzip->restart / 8 - start / 8;
  input_consume (gzip->serial->input, distance);
  gzip->round.offloaded += distance;
  return TRUE;
}

/* Data on which rounds are wasted, such as stored blocks, gets them ever more rarely. */
static void
judge_round (Round *round)
{
  const gboolean wasted = round->offloaded < round->size / 2;
  round->backoff = wasted ? MIN (2 * round->backoff + round->size, MAX_BACKOFF) : 0;
  round->next = MAX (round->next, round->offset + round->backoff);
  round->size = 0;
}

static gdouble
get_ratio (const Gzip *gzip, const Round *since)
{
  return (gdouble) (gzip->inflated.size - since->inflated) /
      (gdouble) (gzip->serial->input->offset - since->offset);
}

static gboolean
maybe_start_round (Gzip *gzip, GError **error)
{
  Input *input = gzip->serial->input;
  if (gzip->round.size > 0)
    judge_round (&gzip->round);
  if (input->offset < gzip->round.next || gzip->inflated.size < DEFLATE_HISTORY)
    return TRUE;

  const gsize appetite = parallel_inflate_appetite (gzip->parallel, get_ratio (gzip, &gzip->round));
  if (input->size < appetite && !input->starved && !input_fill (input, FALSE, error))
    return FALSE;

  gzip->round = (Round) { input->offset, gzip->inflated.size, MIN (appetite, input->size), 0,
    input->offset + STEP_SIZE, gzip->round.backoff };
  parallel_inflate_run (gzip->parallel, input, gzip->round.size);
  return TRUE;
}

static void
end_stretch (Gzip *gzip, gsize size, const Stretch *stretch)
{
  const guint64 start = gzip->serial->input->offset - stretch->end / 8;
  Round *round = &gzip->stretches;

  *round =
      (Round) { start, gzip->inflated.size, size, stretch->end / 8, start + 1, round->backoff };
  judge_round (round);
  if (stretch->inflated_size == 0)
    return;

  const gsize kept = deflate_output_shift (&gzip->inflated, stretch->inflated_size);
  memcpy (gzip->inflated.history + DEFLATE_HISTORY - kept, stretch->tail, kept);
  gzip->inflated.crc =
      crc32_combine (gzip->inflated.crc, stretch->crc, (z_off_t) stretch->inflated_size);
  gzip->restart = (gint64) (start * 8 + stretch->end);
}

/* A block starts at bit @restart. */
static gboolean
inflate_stretch (Gzip *gzip, GError **error)
{
  const Serial *serial = gzip->serial;
  Input *input = serial->input;
  const gsize limit = MAX (STRETCH_GROWTH * (input->offset - serial->member_offset), MIN_STRETCH);
  /* Most files have one member, so the first has no such limit. Other files waste one stretch. */
  const gsize appetite = serial->member_offset == 0 ? G_MAXSIZE : limit;

  if (input->size < MIN_STRETCH && !input->starved && !input_fill (input, FALSE, error))
    return FALSE;
  Stretch stretch = { input->data, gzip->restart % 8, MIN (appetite, input->size),
    get_ratio (gzip, &gzip->stretches), gzip->inflated.history, .block = input->block };
  if (!serial->inflate_stretch (serial->stretch_data, &stretch, error))
    return FALSE;
  end_stretch (gzip, MIN (stretch.size, limit), &stretch);
  return TRUE;
}

/* Takes the serial inflater to the start of a block, and has the backend go on from there. */
static gboolean
advance_with_backend (Gzip *gzip, GError **error)
{
  const Input *input = gzip->serial->input;
  if (gzip->restart >= 0)
    return inflate_stretch (gzip, error);

  if (gzip->entry < (gint64) input->offset * 8) {
    const gint64 found = deflate_find_block (input->data, input->size, DEFLATE_MAX_SEARCH);
    if (found < 0) {
      end_stretch (gzip, DEFLATE_MAX_SEARCH, &(Stretch) { 0 });
      return TRUE;
    }
    gzip->entry = (gint64) input->offset * 8 + found;
  }
  if ((guint64) gzip->entry / 8 > input->offset)
    return inflate_serially (gzip, gzip->entry / 8 - input->offset, error);

  gboolean reached;
  if (!finish_block (gzip, gzip->entry, &reached, error))
    return FALSE;
  if (reached)
    gzip->restart = gzip->entry;
  else
    end_stretch (gzip, STEP_SIZE, &(Stretch) { 0 });
  return TRUE;
}

static gboolean
advance (Gzip *gzip, GError **error)
{
  const Input *input = gzip->serial->input;
  if (!serial_need (gzip->serial, 1, error))
    return FALSE;
  if (gzip->serial->inflate_stretch && !gzip->serial->output->adler &&
      input->offset >= gzip->stretches.next && gzip->inflated.size >= DEFLATE_HISTORY)
    return advance_with_backend (gzip, error);
  if (workers_count (input->workers) >= PARALLEL_INFLATE_MIN_THREADS &&
      parallel_inflate_next (gzip->parallel, input->offset) < 0 && !maybe_start_round (gzip, error))
    return FALSE;

  const gint64 start = parallel_inflate_next (gzip->parallel, input->offset);
  if (start < 0)
    return inflate_serially (gzip, MIN (input->size, STEP_SIZE), error);
  const gsize distance = start / 8 - input->offset;
  return distance > 0 ? inflate_serially (gzip, distance, error) : try_offload (gzip, start, error);
}

gboolean
gzip_inflate (Serial *serial, Checksum *found, GError **error)
{
  Gzip *gzip = g_datalist_get_data (&serial->kept, "gzip");
  if (!gzip) {
    gzip = g_new0 (Gzip, 1);
    gzip->serial = serial;
    gzip->parallel = parallel_inflate_new (serial->input->workers);
    g_datalist_set_data_full (&serial->kept, "gzip", gzip, gzip_free);
  }
  isal_inflate_init (&gzip->inflater);
  gzip->inflated.size = 0;
  gzip->inflated.crc = 0;
  gzip->restart = gzip->entry = -1;
  gzip->stretches = gzip->round =
      (Round) { serial->input->offset, .next = serial->input->offset + STEP_SIZE };
  parallel_inflate_reset (gzip->parallel);

  while (gzip->inflater.block_state != ISAL_BLOCK_FINISH) {
    if (!advance (gzip, error))
      return FALSE;
  }
  *found = (Checksum) { gzip->inflated.size, gzip->inflated.crc };

  /* The inflater reads up to eight bytes ahead. */
  guint8 held[8];
  bytes_write_le (held, 8, gzip->inflater.read_in >> (gzip->inflater.read_in_length % 8));
  return input_rewind (serial->input, held, gzip->inflater.read_in_length / 8, error);
}

gboolean
gzip_decode (Serial *serial, GError **error)
{
  guint8 trailer[GZIP_TRAILER_SIZE];
  Checksum found;
  gboolean is_bgzf = FALSE;
  if (!read_header (serial, &is_bgzf, error) || !gzip_inflate (serial, &found, error) ||
      !serial_read (serial, trailer, sizeof trailer, error))
    return FALSE;
  serial->lacks_end_marker = is_bgzf && found.size > 0;

  const Checksum expected = { bytes_read_le (trailer + 4, 4), bytes_read_le (trailer, 4) };
  found.size &= G_MAXUINT32;
  return serial_verify (serial, &found, &expected, error);
}

/* RFC 1950. Only the host computes Adler-32, so all of the data has to pass through it. */
gboolean
zlib_decode (Serial *serial, GError **error)
{
  guint8 trailer[ZLIB_TRAILER_SIZE];
  guint32 adler = 1;
  Checksum found;

  serial->output->adler = &adler;
  const gboolean inflated =
      serial_skip (serial, ZLIB_HEADER_SIZE, error) && gzip_inflate (serial, &found, error);
  serial->output->adler = NULL;
  if (!inflated || !serial_read (serial, trailer, sizeof trailer, error))
    return FALSE;
  return GUINT32_SWAP_LE_BE (bytes_read_le (trailer, sizeof trailer)) == adler ||
      serial_damaged (serial, "its checksum does not match its data", error);
}

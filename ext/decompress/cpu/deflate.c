#include "deflate.h"

#include "ext/decompress/container/bytes.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

/* The fixed part of a dynamic block's header, and the bytes that looking at one reads. */
#define COUNTS_BITS 17
#define PEEK_SIZE 11

static guint64
bits_at (const guint8 *data, guint64 position)
{
  return bytes_read_le (data + position / 8, 8) >> (position % 8);
}

/* Rules out all but one position in thousands: the counts must be in range, and the code in which
 * the other codes are written must be complete. */
static gboolean
may_start_block (const guint8 *data, guint64 position)
{
  const guint64 counts = bits_at (data, position);
  if ((counts & 7) != 4 || ((counts >> 3) & 31) > 29 || ((counts >> 8) & 31) > 29)
    return FALSE;

  guint64 lengths = bits_at (data, position + COUNTS_BITS);
  guint code_space = 0;
  for (guint n = 4 + ((counts >> 13) & 15); n > 0; n--, lengths >>= 3)
    code_space += (128U >> (lengths & 7)) & 127;
  return code_space == 128;
}

static gboolean
has_valid_codes (z_stream *zlib, const guint8 *data, gsize size, guint64 position)
{
  const gsize byte = position / 8;
  const gint bit = (gint) (position % 8);
  guint8 unused;
  inflateReset (zlib);
  inflatePrime (zlib, 8 - bit, data[byte] >> bit);
  zlib->next_in = data + byte + 1;
  zlib->avail_in = MIN (size - byte - 1, KIB);
  zlib->next_out = &unused;
  zlib->avail_out = 1;
  const gboolean valid = inflate (zlib, Z_TREES) == Z_OK && (zlib->data_type & 256);
  zlib->next_out = NULL;
  return valid;
}

gint64
deflate_find_block (const guint8 *data, gsize size, gsize limit)
{
  z_stream zlib = { 0 };
  if (size < PEEK_SIZE || inflateInit2 (&zlib, -MAX_WBITS) != Z_OK)
    return -1;

  const guint64 end = (guint64) MIN (limit, size - PEEK_SIZE) * 8;
  guint64 position = 0;
  while (position < end &&
      !(may_start_block (data, position) && has_valid_codes (&zlib, data, size, position)))
    position++;
  inflateEnd (&zlib);
  return position < end ? (gint64) position : -1;
}

void
deflate_start (Inflater *inflater, guint8 byte, guint bit, const guint8 *history)
{
  isal_inflate_init (inflater);
  isal_inflate_set_dict (inflater, (guint8 *) history, DEFLATE_HISTORY);
  inflater->read_in = byte >> bit;
  inflater->read_in_length = 8 - (gint) bit;
}

static gboolean
has_consumed_all (const Inflater *inflater)
{
  return inflater->block_state == ISAL_BLOCK_FINISH && inflater->avail_in == 0 &&
      inflater->read_in_length < 8;
}

/* ISA-L cannot pause between blocks, so it is shown an empty last block in place of the next. */
gboolean
deflate_stop (Inflater *inflater, guint8 byte, guint bit, guint8 *dest, gsize *size)
{
  if (inflater->bfinal)
    return FALSE;

  guint8 ending[6] = { (byte & ((1U << bit) - 1)) | 1U << bit };
  const guint length_at = bit + 3 > 8 ? 2 : 1;
  ending[length_at + 2] = ending[length_at + 3] = 0xff;

  inflater->next_in = ending;
  inflater->avail_in = length_at + 4;
  inflater->next_out = dest;
  inflater->avail_out = DEFLATE_STOP_ROOM;
  const gboolean stopped = isal_inflate (inflater) == ISAL_DECOMP_OK && has_consumed_all (inflater);
  inflater->next_in = NULL;
  *size = DEFLATE_STOP_ROOM - inflater->avail_out;
  return stopped;
}

static gboolean
runs_to_the_end (const guint8 *data, gsize size, guint64 position)
{
  const gsize byte = position / 8;
  const gsize scratch_size = 256 * KIB;
  g_autofree guint8 *scratch = g_malloc0 (scratch_size);
  g_autofree Inflater *inflater = g_new (Inflater, 1);

  deflate_start (inflater, data[byte], position % 8, scratch);
  inflater->next_in = (guint8 *) data + byte + 1;
  inflater->avail_in = size - byte - 1;
  do {
    inflater->next_out = scratch;
    inflater->avail_out = scratch_size;
    if (isal_inflate (inflater) != ISAL_DECOMP_OK)
      return FALSE;
  } while (inflater->avail_out == 0 && inflater->block_state != ISAL_BLOCK_FINISH);
  return has_consumed_all (inflater);
}

gboolean
deflate_is_whole (const guint8 *data, gsize size)
{
  const gsize tail = MIN (size, 512 * KIB);
  const gint64 block = deflate_find_block (data + size - tail, tail, tail);
  if (block >= 0 && runs_to_the_end (data + size - tail, tail, block))
    return TRUE;
  return size > 0 && runs_to_the_end (data, size, 0);
}

gsize
deflate_output_shift (DeflateOutput *inflated, gsize size)
{
  const gsize kept = MIN (size, DEFLATE_HISTORY);
  memmove (inflated->history, inflated->history + kept, DEFLATE_HISTORY - kept);
  inflated->size += size;
  return kept;
}

void
deflate_output_add (DeflateOutput *inflated, const guint8 *data, gsize size)
{
  const gsize kept = deflate_output_shift (inflated, size);
  memcpy (inflated->history + DEFLATE_HISTORY - kept, data + size - kept, kept);
  inflated->crc = libdeflate_crc32 (inflated->crc, data, size);
}

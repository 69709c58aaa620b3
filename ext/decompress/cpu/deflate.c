#include "deflate.h"

#include "ext/decompress/container/bytes.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

/* The fixed part of a dynamic block's header, and the bytes that looking at one reads. */
#define COUNTS_BITS 17
#define PEEK_SIZE 11
#define SCAN_BITS 48
#define N_SHARES 512

static guint64
bits_at (const guint8 *data, guint64 position)
{
  return bytes_read_le (data + position / 8, 8) >> (position % 8);
}

/* Which of the first SCAN_BITS of @bits start the header of a block that is dynamic and not the
 * last, with counts that are in range: one in nine. */
static guint64
find_candidates (guint64 bits)
{
  const guint64 too_many = bits & bits >> 1 & bits >> 2 & bits >> 3;
  return ~bits & ~(bits >> 1) & bits >> 2 & ~(too_many >> 4) & ~(too_many >> 9) &
      ((G_GUINT64_CONSTANT (1) << SCAN_BITS) - 1);
}

/* The share of all codes that each three lengths of a precode take, of 128. */
static void
fill_shares (guint8 shares[N_SHARES])
{
  for (guint i = 0; i < N_SHARES; i++)
    shares[i] = (128U >> (i & 7) & 127) + (128U >> (i >> 3 & 7) & 127) + (128U >> (i >> 6) & 127);
}

/* Rules out all but one candidate in hundreds. */
static gboolean
has_complete_precode (const guint8 shares[N_SHARES], const guint8 *data, guint64 position)
{
  const guint n_lengths = 4 + (bits_at (data, position) >> 13 & 15);
  guint64 lengths =
      bits_at (data, position + COUNTS_BITS) & ((G_GUINT64_CONSTANT (1) << 3 * n_lengths) - 1);
  guint used = 0;

  for (guint i = 0; i < 7; i++, lengths /= N_SHARES)
    used += shares[lengths % N_SHARES];
  return used == 128;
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
  guint8 shares[N_SHARES];
  gint64 found = -1;

  fill_shares (shares);
  for (guint64 first = 0; first < end && found < 0; first += SCAN_BITS) {
    for (guint64 left = find_candidates (bits_at (data, first)); left && found < 0;
        left &= left - 1) {
      const guint64 position = first + __builtin_ctzll (left);
      if (position < end && has_complete_precode (shares, data, position) &&
          has_valid_codes (&zlib, data, size, position))
        found = (gint64) position;
    }
  }
  inflateEnd (&zlib);
  return found;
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

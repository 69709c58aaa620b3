#include "compressed.h"

#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#define FLUSH_INTERVAL 40000
#define BGZF_SIZE_AT 16

Sample
sample_new (void)
{
  return (Sample) { g_byte_array_new (), g_byte_array_new () };
}

void
sample_clear (Sample *sample)
{
  g_clear_pointer (&sample->file, g_byte_array_unref);
  g_clear_pointer (&sample->data, g_byte_array_unref);
}

static guint32
next_random (guint64 *state)
{
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state >> 32;
}

GBytes *
content_new (Content content, gsize size, guint seed)
{
  guint8 *data = g_malloc0 (size + 1);
  guint64 state = seed;
  for (gsize at = 0; at < size && content != CONTENT_ZEROS;) {
    const guint32 dice = next_random (&state);
    const gsize distance = 1 + (dice & 0x7fff);
    if (content == CONTENT_NOISE) {
      data[at++] = dice >> 24;
    } else if (dice >> 28 > 0 || distance > at) {
      data[at++] = dice >> 8 & dice >> 16;
    } else {
      for (gsize end = MIN (size, at + 3 + (dice >> 16 & 31)); at < end; at++)
        data[at] = data[at - distance];
    }
  }
  return g_bytes_new_take (data, size);
}

static gz_header
gzip_header (Packing packing)
{
  static guint8 bgzf[] = { 'B', 'C', 2, 0, 0, 0 };
  static guint8 extra[] = { 'X', 'Y', 10, 0, 0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3 };
  static guint8 name[] = "name \x1f\x8b\x08.bin";
  gz_header header = { .os = 3 };
  if (packing == PACK_BGZF) {
    header.extra = bgzf;
    header.extra_len = sizeof bgzf;
  } else if (packing == PACK_GZIP_ALL_FIELDS) {
    header.extra = extra;
    header.extra_len = sizeof extra;
    header.name = header.comment = name;
    header.hcrc = TRUE;
  }
  return header;
}

static gsize
pack_gzip (Packing packing, const guint8 *data, gsize size, guint8 *dest, gsize room)
{
  z_stream zlib = { .next_in = data, .next_out = dest, .avail_out = room };
  gz_header header = gzip_header (packing);
  deflateInit2 (&zlib, packing == PACK_GZIP_STORED ? 0 : 6, Z_DEFLATED, 16 + MAX_WBITS, 8,
      packing == PACK_GZIP_FIXED_CODES ? Z_FIXED : Z_DEFAULT_STRATEGY);
  deflateSetHeader (&zlib, &header);

  for (; packing == PACK_GZIP_FLUSHED && size > FLUSH_INTERVAL; size -= FLUSH_INTERVAL) {
    zlib.avail_in = FLUSH_INTERVAL;
    deflate (&zlib, Z_SYNC_FLUSH);
  }
  zlib.avail_in = size;
  if (deflate (&zlib, Z_FINISH) != Z_STREAM_END)
    g_error ("zlib could not compress");
  deflateEnd (&zlib);

  if (packing == PACK_BGZF)
    bytes_write_le (dest + BGZF_SIZE_AT, 2, zlib.total_out - 1);
  return zlib.total_out;
}

static gsize
pack_zstd (Packing packing, const guint8 *data, gsize size, guint8 *dest, gsize room)
{
  ZSTD_CCtx *zstd = ZSTD_createCCtx ();
  ZSTD_CCtx_setParameter (zstd, ZSTD_c_checksumFlag, packing == PACK_ZSTD_CHECKSUM);
  ZSTD_CCtx_setParameter (zstd, ZSTD_c_contentSizeFlag, packing != PACK_ZSTD_NO_SIZE);
  const gsize packed = ZSTD_compress2 (zstd, dest, room, data, size);
  ZSTD_freeCCtx (zstd);
  return packed;
}

static gsize
pack_lz4 (Packing packing, const guint8 *data, gsize size, guint8 *dest, gsize room)
{
  LZ4F_preferences_t preferences = { 0 };
  if (packing == PACK_LZ4_CHECKSUM) {
    preferences.frameInfo.blockMode = LZ4F_blockIndependent;
    preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
  }
  return LZ4F_compressFrame (dest, room, data, size, &preferences);
}

static gsize
pack_skippable (const guint8 *data, gsize size, guint8 *dest)
{
  bytes_write_le (dest, 4, 0x184d2a53);
  bytes_write_le (dest + 4, 4, size);
  memcpy (dest + 8, data, size);
  return 8 + size;
}

static void
pack (GByteArray *file, Packing packing, const guint8 *data, gsize size)
{
  const gsize start = file->len, room = size + size / 4 + 1024;
  g_byte_array_set_size (file, start + room);
  guint8 *dest = file->data + start;

  gsize packed;
  if (packing <= PACK_BGZF)
    packed = pack_gzip (packing, data, size, dest, room);
  else if (packing <= PACK_ZSTD_NO_SIZE)
    packed = pack_zstd (packing, data, size, dest, room);
  else if (packing <= PACK_LZ4_CHECKSUM)
    packed = pack_lz4 (packing, data, size, dest, room);
  else
    packed = pack_skippable (data, size, dest);
  g_assert (packed <= room);
  g_byte_array_set_size (file, start + packed);
}

void
pack_repeated (GByteArray *file, const guint8 *data, gsize size, guint n)
{
  /* A full flush ends on a byte and leaves no history, so that what precedes it can be repeated. */
  const gsize room = size + size / 4 + 1024;
  g_autofree guint8 *deflated = g_malloc (room);
  z_stream zlib = { data, size, .next_out = deflated, .avail_out = room };
  deflateInit2 (&zlib, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  deflate (&zlib, Z_FULL_FLUSH);
  deflateEnd (&zlib);

  const guint32 part_crc = crc32 (0, data, size);
  guint32 crc = 0;
  g_byte_array_append (file, (const guint8 *) "\x1f\x8b\x08\0\0\0\0\0\0\3", 10);
  for (guint i = 0; i < n; i++) {
    g_byte_array_append (file, deflated, zlib.total_out);
    crc = crc32_combine (crc, part_crc, (z_off_t) size);
  }

  /* An empty last block, and the trailer. */
  guint8 end[10] = { 3 };
  bytes_write_le (end + 2, 4, crc);
  bytes_write_le (end + 6, 4, n * size);
  g_byte_array_append (file, end, sizeof end);
}

void
sample_add_bytes (Sample *sample, Packing packing, GBytes *content, gsize member_size)
{
  const gsize size = g_bytes_get_size (content);
  const guint8 *data = size > 0 ? g_bytes_get_data (content, NULL) : (const guint8 *) "";
  gsize step = member_size > 0 ? member_size : MAX (size, 1);
  if (packing == PACK_BGZF)
    step = MIN (step, BGZF_BLOCK_SIZE);

  for (gsize at = 0; at < MAX (size, 1); at += step)
    pack (sample->file, packing, data + at, MIN (step, size - at));
  if (packing == PACK_BGZF && size > 0)
    pack (sample->file, packing, data, 0);
  if (packing != PACK_SKIPPABLE)
    g_byte_array_append (sample->data, data, size);
  g_bytes_unref (content);
}

void
sample_add (Sample *sample, Packing packing, gsize size, gsize member_size)
{
  sample_add_bytes (
      sample, packing, content_new (CONTENT_MIXED, size, sample->file->len), member_size);
}

void
sample_pad (Sample *sample, guint8 value, gsize n)
{
  g_byte_array_set_size (sample->file, sample->file->len + n);
  memset (sample->file->data + sample->file->len - n, value, n);
}

GArray *
sample_list_blocks (const Sample *sample)
{
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (DeflateBlock));
  g_autofree guint8 *dest = g_malloc (sample->data->len);
  z_stream zlib = { sample->file->data, sample->file->len, .next_out = dest,
    .avail_out = sample->data->len };

  inflateInit2 (&zlib, 16 + MAX_WBITS);
  while (inflate (&zlib, Z_BLOCK) == Z_OK && !(zlib.data_type & 64)) {
    const DeflateBlock block = { zlib.total_in * 8 - (zlib.data_type & 63), zlib.total_out };
    g_array_append_val (blocks, block);
  }
  inflateEnd (&zlib);
  return blocks;
}

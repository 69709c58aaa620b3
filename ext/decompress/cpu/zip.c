/* A ZIP archive of one entry, read from its local header. It takes the rest of the input. */
#include "codecs.h"

#include <libdeflate.h>

enum {
  FLAGS_AT = 6,
  METHOD_AT = 8,
  CRC_AT = 14,
  SIZE_AT = 22,
  NAME_SIZE_AT = 26,
  EXTRA_SIZE_AT = 28,
  HEADER_SIZE = 30,
};

#define FLAG_ENCRYPTED 0x01
#define FLAG_DESCRIPTOR 0x08
#define METHOD_STORED 0
#define METHOD_DEFLATE 8
#define EXTRA_ZIP64 1
/* The longest descriptor and the next magic. The directory alone is longer. */
#define TAIL_SIZE 28

typedef struct {
  gboolean stored;
  /* The CRC and the sizes follow the data. */
  gboolean has_descriptor;
  gboolean zip64;
  Checksum expected;
} Entry;

static gboolean
refuse (const gchar *reason, GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The ZIP archive %s. Unpack it, and compress the file with gzip, bgzip, zstd or lz4.",
      reason);
  return FALSE;
}

static gboolean
read_extra (Serial *serial, gsize left, Entry *entry, GError **error)
{
  const Input *input = serial->input;
  while (left >= 4) {
    if (!serial_need (serial, MIN (left, 12), error))
      return FALSE;
    const gsize size = MIN (4 + bytes_read_le (input->data + 2, 2), left);
    if (bytes_read_le (input->data, 2) == EXTRA_ZIP64) {
      entry->zip64 = TRUE;
      if (size >= 12 && entry->expected.size == G_MAXUINT32)
        entry->expected.size = bytes_read_le (input->data + 4, 8);
    }
    if (!serial_skip (serial, size, error))
      return FALSE;
    left -= size;
  }
  return serial_skip (serial, left, error);
}

static gboolean
read_header (Serial *serial, Entry *entry, GError **error)
{
  if (!serial_need (serial, HEADER_SIZE, error))
    return FALSE;
  const guint8 *header = serial->input->data;
  const guint method = bytes_read_le (header + METHOD_AT, 2);
  if (header[FLAGS_AT] & FLAG_ENCRYPTED)
    return refuse ("is encrypted", error);
  if (method != METHOD_STORED && method != METHOD_DEFLATE)
    return refuse ("uses a method other than deflate", error);

  entry->stored = method == METHOD_STORED;
  entry->has_descriptor = (header[FLAGS_AT] & FLAG_DESCRIPTOR) != 0;
  entry->expected =
      (Checksum) { bytes_read_le (header + SIZE_AT, 4), bytes_read_le (header + CRC_AT, 4) };
  const gsize extra_size = bytes_read_le (header + EXTRA_SIZE_AT, 2);
  if (!serial_skip (serial, HEADER_SIZE + bytes_read_le (header + NAME_SIZE_AT, 2), error) ||
      !read_extra (serial, extra_size, entry, error))
    return FALSE;
  if (entry->stored && entry->has_descriptor && entry->expected.size == 0)
    return refuse ("stores its data without telling the length first", error);
  return TRUE;
}

static gboolean
copy_stored (Serial *serial, guint64 total, Checksum *found, guint8 *tail, GError **error)
{
  Input *input = serial->input;
  while (found->size < total) {
    gsize room;
    guint8 *dest =
        serial_need (serial, 1, error) ? output_reserve (serial->output, 1, &room, error) : NULL;
    if (!dest)
      return FALSE;
    const gsize size = MIN (MIN (room, input->size), total - found->size);
    memcpy (dest, input->data, size);
    found->crc = libdeflate_crc32 (found->crc, dest, size);
    found->size += size;
    input_consume (input, size);
    output_commit (serial->output, size);
  }
  return serial_read (serial, tail, TAIL_SIZE, error);
}

/* Returns what follows the descriptor at @tail. Some writers use 64 bits without notice. */
static const guint8 *
read_descriptor (const guint8 *tail, const Checksum *found, Entry *entry)
{
  const gsize width = entry->zip64 || found->size >= G_MAXUINT32 ? 8 : 4;
  if (memcmp (tail, "PK\7\10", MAGIC_SIZE) == 0)
    tail += MAGIC_SIZE;
  entry->expected = (Checksum) { bytes_read_le (tail + 4 + width, width), bytes_read_le (tail, 4) };
  return tail + 4 + 2 * width;
}

gboolean
zip_decode (Serial *serial, GError **error)
{
  Entry entry = { 0 };
  Checksum found = { 0 };
  guint8 tail[TAIL_SIZE];
  if (!read_header (serial, &entry, error))
    return FALSE;
  if (entry.stored ? !copy_stored (serial, entry.expected.size, &found, tail, error)
                   : !gzip_inflate (serial, &found, tail, sizeof tail, error))
    return FALSE;

  const guint8 *next = entry.has_descriptor ? read_descriptor (tail, &found, &entry) : tail;
  if (!serial_verify (serial, &found, &entry.expected, error))
    return FALSE;
  if (format_detect (next, MAGIC_SIZE) == FORMAT_ZIP)
    return refuse ("has more than one entry", error);
  if (memcmp (next, "PK\1\2", MAGIC_SIZE) != 0)
    return serial_damaged (serial, "no directory follows its entry", error);
  gboolean all_zeros;
  return serial_skip_rest (serial, &all_zeros, error);
}

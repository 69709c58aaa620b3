#include "format.h"

#include <libdeflate.h>
#include <string.h>

enum {
  GZIP_HEADER_CRC = 1 << 1,
  GZIP_EXTRA = 1 << 2,
  GZIP_NAME = 1 << 3,
  GZIP_COMMENT = 1 << 4,
  GZIP_RESERVED = 0xe0,
};

static gboolean
could_start_with (const guint8 *data, gsize size, const gchar *magic)
{
  return memcmp (data, magic, MIN (size, strlen (magic))) == 0;
}

Format
format_detect (const guint8 *data, gsize size)
{
  if (size == 0)
    return FORMAT_UNKNOWN;
  /* The second magic is that of gzip 0.5. */
  if (could_start_with (data, size, "\x1f\x8b") || could_start_with (data, size, "\x1f\x9e"))
    return FORMAT_GZIP;
  if (could_start_with (data, size, "\x28\xb5\x2f\xfd"))
    return FORMAT_ZSTD;
  if (could_start_with (data, size, "\x04\x22\x4d\x18"))
    return FORMAT_LZ4;
  if ((data[0] & 0xf0) == 0x50 && could_start_with (data + 1, size - 1, "\x2a\x4d\x18"))
    return FORMAT_SKIPPABLE;
  if (could_start_with (data, size, "\x1f\x9d"))
    return FORMAT_LZW;
  if (could_start_with (data, size, "PK\x03\x04"))
    return FORMAT_ZIP;
  return FORMAT_UNKNOWN;
}

const gchar *
format_name (Format format)
{
  static const gchar *const names[] = {
    [FORMAT_GZIP] = "gzip member",
    [FORMAT_ZSTD] = "Zstandard frame",
    [FORMAT_LZ4] = "LZ4 frame",
    [FORMAT_SKIPPABLE] = "skippable frame",
    [FORMAT_LZW] = ".Z file",
    [FORMAT_ZIP] = "ZIP archive",
  };
  return names[format];
}

const gchar *
format_name_foreign (const guint8 *data, gsize size)
{
  static const struct {
    const gchar *magic;
    const gchar *name;
  } formats[] = {
    { "\x1f\x1e", "pack (.z)" },
    { "\x1f\xa0", "LZH" },
    { "BZh", "bzip2" },
    { "\3757zX", "xz" },
    { "\x02\x21\x4c\x18", "legacy LZ4" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (size >= strlen (formats[i].magic) && could_start_with (data, size, formats[i].magic))
      return formats[i].name;
  }
  return NULL;
}

/* gzip itself ignores the extra field, so a malformed one is no fault. */
static gsize
find_bgzf_size (const guint8 *extra, gsize size)
{
  for (gsize at = 0; at + 6 <= size; at += 4 + read_le (extra + at + 2, 2)) {
    if (memcmp (extra + at, "BC\2\0", 4) == 0)
      return read_le (extra + at + 4, 2) + 1;
  }
  return 0;
}

static gboolean
skip_string (const guint8 *data, gsize size, gsize *at)
{
  const guint8 *end = memchr (data + *at, 0, size - *at);
  if (end)
    *at = end + 1 - data;
  return end != NULL;
}

static ParseResult
invalid (GzipHeader *header, const gchar *fault)
{
  header->fault = fault;
  return PARSE_INVALID;
}

ParseResult
gzip_parse_header (const guint8 *data, gsize size, GzipHeader *header)
{
  *header = (GzipHeader) { 0 };
  if (size < GZIP_FIXED_HEADER_SIZE)
    return PARSE_NEEDS_MORE;
  const guint flags = data[3];
  if (data[2] != 8)
    return invalid (header, "its compression method is not deflate");
  if (flags & GZIP_RESERVED)
    return invalid (header, "its header has reserved flags");

  gsize at = GZIP_FIXED_HEADER_SIZE;
  if (flags & GZIP_EXTRA) {
    if (size < at + 2 || size < at + 2 + read_le (data + at, 2))
      return PARSE_NEEDS_MORE;
    const gsize extra_size = read_le (data + at, 2);
    header->member_size = find_bgzf_size (data + at + 2, extra_size);
    at += 2 + extra_size;
  }
  if ((flags & GZIP_NAME) && !skip_string (data, size, &at))
    return PARSE_NEEDS_MORE;
  if ((flags & GZIP_COMMENT) && !skip_string (data, size, &at))
    return PARSE_NEEDS_MORE;
  if (flags & GZIP_HEADER_CRC) {
    if (size < at + 2)
      return PARSE_NEEDS_MORE;
    if (read_le (data + at, 2) != (libdeflate_crc32 (0, data, at) & 0xffff))
      return invalid (header, "its header's CRC is wrong");
    at += 2;
  }
  header->size = at;
  return PARSE_OK;
}

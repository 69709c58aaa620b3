#include "gzipheader.h"

#include <libdeflate.h>

enum {
  GZIP_HEADER_CRC = 1 << 1,
  GZIP_EXTRA = 1 << 2,
  GZIP_NAME = 1 << 3,
  GZIP_COMMENT = 1 << 4,
  GZIP_RESERVED = 0xe0,
};

/* gzip itself ignores the extra field, so a malformed one is no fault. */
static gsize
find_bgzf_size (const guint8 *extra, gsize size)
{
  for (gsize at = 0; at + 6 <= size; at += 4 + bytes_read_le (extra + at + 2, 2)) {
    if (memcmp (extra + at, "BC\2\0", 4) == 0)
      return bytes_read_le (extra + at + 4, 2) + 1;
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
gzip_header_parse (const guint8 *data, gsize size, GzipHeader *header)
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
    if (size < at + 2 || size < at + 2 + bytes_read_le (data + at, 2))
      return PARSE_NEEDS_MORE;
    const gsize extra_size = bytes_read_le (data + at, 2);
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
    if (bytes_read_le (data + at, 2) != (libdeflate_crc32 (0, data, at) & 0xffff))
      return invalid (header, "its header's CRC is wrong");
    at += 2;
  }
  header->size = at;
  return PARSE_OK;
}

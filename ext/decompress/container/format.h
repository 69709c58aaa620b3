/* Magic numbers and headers: gzip (RFC 1952) with BGZF's size field, Zstandard (RFC 8878) and the
 * LZ4 frame format. "Member" stands for a frame of the last two as well. */
#pragma once

#include "bytes.h"

#include <gst/gst.h>

typedef enum {
  FORMAT_UNKNOWN,
  FORMAT_GZIP,
  FORMAT_ZSTD,
  FORMAT_LZ4,
  /* The frame without data that Zstandard and LZ4 share. */
  FORMAT_SKIPPABLE,
  /* gzip reads these too. Each takes the rest of the input. */
  FORMAT_LZW,
  FORMAT_ZIP,
} Format;

#define MAGIC_SIZE 4
#define SKIPPABLE_HEADER_SIZE 8
#define GZIP_FIXED_HEADER_SIZE 10
#define GZIP_TRAILER_SIZE 8

/* With fewer than MAGIC_SIZE bytes, the format whose magic starts with them. */
Format format_detect (const guint8 *data, gsize size);
const gchar *format_name (Format format);
/* The name of a well-known format that we do not read, or NULL. */
const gchar *format_name_foreign (const guint8 *data, gsize size);

typedef enum {
  PARSE_OK,
  PARSE_NEEDS_MORE,
  PARSE_INVALID,
} ParseResult;

typedef struct {
  gsize size;
  /* The whole member's size if this is BGZF, else 0. */
  gsize member_size;
  /* With PARSE_INVALID. */
  const gchar *fault;
} GzipHeader;

ParseResult gzip_parse_header (const guint8 *data, gsize size, GzipHeader *header);

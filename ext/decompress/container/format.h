/* The formats, told apart by their magic numbers. A file is a row of members, each of which is
 * inflated by itself. The word stands for a frame of Zstandard or LZ4 as well. */
#pragma once

#include "bytes.h"

typedef enum {
  FORMAT_UNKNOWN,
  FORMAT_GZIP,
  FORMAT_ZSTD,
  FORMAT_LZ4,
  /* The frame without data that Zstandard and LZ4 share. */
  FORMAT_SKIPPABLE,
  FORMAT_ZLIB,
  FORMAT_BZIP2,
  /* Each of these takes the rest of the input. */
  FORMAT_XZ,
  FORMAT_LZW,
  FORMAT_ZIP,
} Format;

#define MAGIC_SIZE 4

/* With fewer than MAGIC_SIZE bytes, the format whose magic starts with them. */
Format format_detect (const guint8 *data, gsize size);
const gchar *format_name (Format format);
/* The name of a well-known format that we do not read, or NULL. */
const gchar *format_name_foreign (const guint8 *data, gsize size);

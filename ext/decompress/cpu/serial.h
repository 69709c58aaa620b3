/* Inflates the member at the start of the input on the CPU, whatever its size, and verifies it.
 * This is the path that reads everything, and the one that decides whether a file is damaged. */
#pragma once

#include "ext/decompress/container/format.h"
#include "ext/decompress/container/input.h"
#include "output.h"

typedef struct _GzipStream GzipStream;

typedef struct {
  Input *input;
  Output *output;
  Workers *workers;

  /*< private >*/
  Format format;
  guint64 member_offset;
  GzipStream *gzip;
  struct ZSTD_DCtx_s *zstd;
  struct LZ4F_dctx_s *lz4;
} Stream;

void stream_clear (Stream *stream);

gboolean stream_member (Stream *stream, Format format, GError **error);

/* Reads until the input has @size bytes or is at its end. Output is not held while it waits. */
gboolean stream_want (Stream *stream, gsize size, GError **error);

/* For the formats' decoders. Fails if the input ends before @size bytes. */
gboolean stream_need (Stream *stream, gsize size, GError **error);
/* Returns FALSE, with an error that names the member and its @fault. */
gboolean stream_damaged (const Stream *stream, const gchar *fault, GError **error);

/* These consume @size bytes, and fail if the input ends first. */
gboolean stream_skip (Stream *stream, guint64 size, GError **error);
gboolean stream_read (Stream *stream, guint8 *dest, gsize size, GError **error);

typedef struct {
  guint64 size;
  guint32 crc;
} Checksum;

gboolean stream_verify (
    const Stream *stream, const Checksum *found, const Checksum *expected, GError **error);

gboolean gzip_stream_member (Stream *stream, GError **error);
/* Inflates bare deflate data, and reads the @trailer_size bytes after it: eight or more. */
gboolean gzip_stream_inflate (
    Stream *stream, Checksum *found, guint8 *trailer, gsize trailer_size, GError **error);
void gzip_stream_free (GzipStream *gzip);

gboolean lzw_stream_member (Stream *stream, GError **error);
gboolean zip_stream_member (Stream *stream, GError **error);

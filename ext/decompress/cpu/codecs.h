/* The codecs of the serial path. Each inflates and consumes the member at the input's start. */
#pragma once

#include "serial.h"

typedef gboolean Codec (Serial *serial, GError **error);

Codec gzip_decode, frame_decode_zstd, frame_decode_lz4, frame_skip, lzw_decode, zip_decode;

/* Inflates bare deflate data, and reads the @trailer_size bytes after it: eight or more. */
gboolean gzip_inflate (
    Serial *serial, Checksum *found, guint8 *trailer, gsize trailer_size, GError **error);

/* The codecs of the serial path. Each inflates and consumes the member at the input's start. */
#pragma once

#include "serial.h"

typedef gboolean Codec (Serial *serial, GError **error);

Codec gzip_decode, frame_decode_zstd, frame_decode_lz4, frame_skip, zip_decode, zlib_decode;
/* xz, bzip2 and .Z. */
Codec unpacker_decode;

/* Inflates and consumes bare deflate data. */
gboolean gzip_inflate (Serial *serial, Checksum *found, GError **error);

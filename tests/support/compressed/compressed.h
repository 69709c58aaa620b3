/* Compressed files for tests and benchmarks, written by zlib, libzstd and liblz4. */
#pragma once

#include "ext/decompress/container/bytes.h"

#define BGZF_BLOCK_SIZE 65280
/* The empty member that ends each BGZF part of a sample. */
#define BGZF_MARKER_SIZE 28

/* A file, and the data that it must inflate to. */
typedef struct {
  GByteArray *file;
  GByteArray *data;
} Sample;

Sample sample_new (void);
void sample_clear (Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sample, sample_clear)

typedef enum {
  /* Literals, and matches at all distances. It compresses to about a half. */
  CONTENT_MIXED,
  CONTENT_NOISE,
  CONTENT_ZEROS,
} Content;

GBytes *content_new (Content content, gsize size, guint seed);

typedef enum {
  PACK_GZIP,
  PACK_GZIP_STORED,
  PACK_GZIP_FIXED_CODES,
  /* With an empty stored block every 40 KB, as pigz has them. */
  PACK_GZIP_FLUSHED,
  /* With an extra field and a name, which both hold gzip's magic, a comment and a header CRC. */
  PACK_GZIP_ALL_FIELDS,
  PACK_BGZF,
  PACK_ZSTD,
  PACK_ZSTD_CHECKSUM,
  PACK_ZSTD_NO_SIZE,
  PACK_LZ4,
  PACK_LZ4_CHECKSUM,
  /* The bytes go into the file, but are not data. */
  PACK_SKIPPABLE,
  N_PACKINGS,
} Packing;

/* Appends one gzip member that holds @data @n times, at the cost of compressing it once. */
void pack_repeated (GByteArray *file, const guint8 *data, gsize size, guint n);

/* Appends @content, which it takes, in members of @member_size bytes, or in one if that is 0. */
void sample_add_bytes (Sample *sample, Packing packing, GBytes *content, gsize member_size);
/* The same with CONTENT_MIXED. */
void sample_add (Sample *sample, Packing packing, gsize size, gsize member_size);
/* Appends @n bytes of @value to the file alone. */
void sample_pad (Sample *sample, guint8 value, gsize n);

typedef struct {
  /* Its first bit in the file, and its first byte in the data. */
  guint64 start;
  guint64 offset;
} DeflateBlock;

/* The blocks of a sample of one gzip member, as zlib finds them. */
GArray *sample_list_blocks (const Sample *sample);

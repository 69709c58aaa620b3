/* The header of a gzip member (RFC 1952), with BGZF's size field. */
#pragma once

#include "bytes.h"

#define GZIP_FIXED_HEADER_SIZE 10
#define GZIP_TRAILER_SIZE 8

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

ParseResult gzip_header_parse (const guint8 *data, gsize size, GzipHeader *header);

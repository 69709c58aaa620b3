/* Entering and leaving deflate data (RFC 1951) between two of its blocks, with ISA-L. Blocks
 * start at any bit; positions here count bits. */
#pragma once

#include "ext/decompress/container/stretch.h"

#include <isa-l/igzip_lib.h>

/* Encoders' blocks are shorter than this. Stored data has none that can be found. */
#define DEFLATE_MAX_SEARCH (256 * KIB)
/* The most that deflate_stop() writes. */
#define DEFLATE_STOP_ROOM ((gsize) 8192)

typedef struct inflate_state Inflater;

/* The first position in the first @limit bytes at which the header of a block with dynamic codes,
 * not the last, is valid; or -1. A block very probably starts there. */
gint64 deflate_find_block (const guint8 *data, gsize size, gsize limit);

/* Starts @inflater at bit @bit, from 0 to 7, of @byte, which it thereby consumes. @history is the
 * DEFLATE_HISTORY bytes of output before that. */
void deflate_start (Inflater *inflater, guint8 byte, guint bit, const guint8 *history);

/* Whether a block ends before bit @bit of @byte, the next that @inflater would read. If so, writes
 * the rest of that block to @dest and sets @size. Either way @inflater is spent. */
gboolean deflate_stop (Inflater *inflater, guint8 byte, guint bit, guint8 *dest, gsize *size);

/* Whether the last block ends in the last byte of @data, judging by the tail alone. It tells
 * a whole member from one that was cut short, at a small part of the cost of inflating it. */
gboolean deflate_is_whole (const guint8 *data, gsize size);

/* The output so far. */
typedef struct {
  guint64 size;
  guint32 crc;
  guint8 history[DEFLATE_HISTORY];
} DeflateOutput;

void deflate_output_add (DeflateOutput *inflated, const guint8 *data, gsize size);
/* Counts @size more bytes and makes room for their end. Returns how many of them belong in it. */
gsize deflate_output_shift (DeflateOutput *inflated, gsize size);

/* The numbered pattern of cudapatternsrc and cudapatternsink, and the argument of their kernels.
 * kernels.c has the kernels for a GPU, and the test driver has twins of them in C. */
#pragma once

#include <glib.h>

/* Rows of a frame, or an array as one row. The PTX depends on the layout. */
typedef struct {
  guint64 data;
  /* pattern_check: a GpuTestPatternResult on the device. */
  guint64 result;
  guint32 pitch;
  guint32 row_size;
  /* Rows are counted through all planes. */
  guint32 first_row;
  guint32 number;
  /* Bits to flip. */
  guint32 mask;
  /* pattern_delay. */
  guint32 microseconds;
  /* If not 0, bytes are higher by one, up to 255, from this row on. */
  guint64 first_lifted_row;
} GpuTestPatternArgs;

typedef struct {
  /* Groups of four bytes. */
  guint32 n_wrong;
  guint32 last_wrong_number;
} GpuTestPatternResult;

/* Bytes 4 * @index to 4 * @index + 3 of @row, as a little-endian word. */
static inline guint32
gpu_test_pattern_word (guint32 number, guint32 row, guint32 index)
{
  const guint32 sum = index * 0x9e3779b1U + row * 0x85ebca77U + (number + 1) * 0xc2b2ae3dU;
  return sum ^ (sum >> 15);
}

static inline guint8
gpu_test_pattern_byte (guint32 number, guint32 row, gsize x)
{
  return gpu_test_pattern_word (number, row, x / 4) >> (x % 4 * 8);
}

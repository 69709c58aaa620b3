/* Sizes, and little-endian numbers at any address. GStreamer's macros for these are undefined
 * behaviour where the address is not aligned. */
#pragma once

#include <glib.h>
#include <string.h>

#define KIB ((gsize) 1 << 10)
#define MIB ((gsize) 1 << 20)

static inline guint64
bytes_read_le (const guint8 *data, gsize size)
{
  guint64 value = 0;
  memcpy (&value, data, size);
  return GUINT64_FROM_LE (value);
}

static inline void
bytes_write_le (guint8 *dest, gsize size, guint64 value)
{
  value = GUINT64_TO_LE (value);
  memcpy (dest, &value, size);
}

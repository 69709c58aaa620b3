/* The serial path inflates one member on the CPU, whatever its size, and verifies it. It reads
 * every format, and decides whether a file is damaged. This is what its codecs share. Use it from
 * one thread. */
#pragma once

#include "ext/decompress/container/format.h"
#include "ext/decompress/container/input.h"
#include "ext/decompress/container/stretch.h"
#include "output.h"

typedef struct {
  Input *input;
  Output *output;
  /* The entry to take from a ZIP archive, or NULL for its only one. */
  const gchar *entry;
  /* Optional. Has a backend inflate part of a long member, and sends that behind the output. */
  StretchFunc inflate_stretch;
  gpointer stretch_data;
  /* The last member was BGZF, and not the empty one that ends such a file. */
  gboolean lacks_end_marker;
  /* The member that is being inflated. */
  Format format;
  guint64 member_offset;
  /* What each codec keeps from member to member, under its name. */
  GData *kept;
} Serial;

typedef struct {
  guint64 size;
  guint32 crc;
} Checksum;

/* Reads until the input has @size bytes or is at its end. Output is not held while it waits. */
gboolean serial_want (Serial *serial, gsize size, GError **error);
/* The same, but fails if the input ends first. The two after it also consume the bytes. */
gboolean serial_need (Serial *serial, gsize size, GError **error);
gboolean serial_skip (Serial *serial, guint64 size, GError **error);
gboolean serial_read (Serial *serial, guint8 *dest, gsize size, GError **error);
/* Consumes the rest of the input, and sets @all_zeros to whether it was. */
gboolean serial_skip_rest (Serial *serial, gboolean *all_zeros, GError **error);

/* These three return FALSE, with an error. The last two name the member. */
gboolean serial_no_memory (GError **error);
gboolean serial_cut_short (const Serial *serial, GError **error);
gboolean serial_damaged (const Serial *serial, const gchar *fault, GError **error);
gboolean serial_verify (
    const Serial *serial, const Checksum *found, const Checksum *expected, GError **error);

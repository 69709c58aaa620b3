/* libarchive as a reader of the input. The input moves on only as far as libarchive has used it, so
 * that a codec can take over from there. Use it from one thread. */
#pragma once

#include "serial.h"

#include <archive.h>

typedef struct {
  /* The caller enables formats and filters here, and then opens it. */
  struct archive *archive;
  /* While this is set the input stays where it is, and all that libarchive reads is kept. */
  gboolean holds_input;

  /*< private >*/
  Serial *serial;
  /* Bytes of the stream: the first that libarchive got, and the next. */
  guint64 start;
  guint64 given;
  gboolean saw_end;
  GError *read_error;
} Unpacker;

Unpacker *unpacker_new (Serial *serial);
void unpacker_free (Unpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Unpacker, unpacker_free)

gboolean unpacker_open (Unpacker *unpacker, GError **error);
/* Moves to the next entry, and sets @found to whether there is one. */
gboolean unpacker_next (Unpacker *unpacker, gboolean *found, GError **error);
/* Writes the entry's data to the output, or passes over it. */
gboolean unpacker_copy (Unpacker *unpacker, GError **error);
gboolean unpacker_skip (Unpacker *unpacker, GError **error);

/* How many bytes of the input libarchive has used that are not consumed yet. */
gsize unpacker_used (const Unpacker *unpacker);

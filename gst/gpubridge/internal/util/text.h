/* Text files as editors save them. */
#pragma once

#include <gst/gpubridge/gstgpuerror.h>

/* At most @limit bytes; more is an error. */
GBytes *gst_gpu_text_read_file (const gchar *path, gsize limit, GError **error);
/* Reads @bytes as UTF-8, with U+FFFD for what is not; NUL bytes are an error that names @label. The
 * result has Unix line ends, plain spaces for no-break ones, and no byte order mark. */
gchar *gst_gpu_text_decode (GBytes *bytes, const gchar *label, GError **error);
/* Whether the file is known, without reading it, to have more than @limit bytes. */
gboolean gst_gpu_text_file_exceeds (const gchar *path, guint64 limit);

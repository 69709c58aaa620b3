/* Text files as editors save them. */
#pragma once

#include <gst/gpubridge/gstgpuerror.h>

/* At most @limit bytes; more is an error. */
GBytes *gst_gpu_text_read_file (const gchar *path, gsize limit, GError **error);
/* UTF-8 with Unix line ends, from whatever an editor saves. NULL if @bytes are not text. */
gchar *gst_gpu_text_decode (GBytes *bytes);
/* Whether the file is known, without reading it, to have more than @limit bytes. */
gboolean gst_gpu_text_file_exceeds (const gchar *path, guint64 limit);

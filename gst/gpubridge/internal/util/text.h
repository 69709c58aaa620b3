/* Text files as editors save them. */
#pragma once

#include <gst/gpubridge/gstgpuerror.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FILE, fclose)

/* @path may be a pipe, so whoever needs to look at its start must open it only once. */
FILE *gst_gpu_text_open (const gchar *path, GError **error);
/* The rest of @file. More than @limit bytes are an error, found without reading them if possible.
 */
GBytes *gst_gpu_text_read (FILE *file, const gchar *path, gsize limit, GError **error);
/* Opens @path and reads it. */
GBytes *gst_gpu_text_read_file (const gchar *path, gsize limit, GError **error);

/* Reads @bytes as UTF-8, with U+FFFD for what is not; NUL bytes are an error that names @label. The
 * result has Unix line ends, plain spaces for no-break ones, and no byte order mark. */
gchar *gst_gpu_text_decode (GBytes *bytes, const gchar *label, GError **error);

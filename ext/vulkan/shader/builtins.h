/* The files of shaders/, which are compiled in. */
#pragma once

#include <glib.h>

/* The name of the file that holds the built-in @name. */
gchar *builtins_find (const gchar *name, gboolean for_arrays, GError **error);
/* A NUL follows the bytes. */
GBytes *builtins_read (const gchar *file_name, GError **error);

/* The built-ins with their parameters and defaults, a line each, for a property's description.
 * Compiles nothing. */
gchar *gst_gpu_builtins_describe (void);
/* Whether the built-in @name has another file for arrays than for video. */
gboolean gst_gpu_builtins_has_two_forms (const gchar *name);

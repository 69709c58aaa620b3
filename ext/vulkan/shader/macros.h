/* Estimates what GLSL's macros expand to. The compiler has no limit and cannot be interrupted, so
 * a few lines that double each other would fill the memory.
 *
 * Conditions are ignored, and of several definitions the longest counts. Names that are pasted
 * together or passed as arguments are not followed. */
#pragma once

#include <glib.h>

typedef struct _Macros Macros;

Macros *macros_new (void);
void macros_free (Macros *macros);

/* Adds a file without comments. Fails if it and the earlier ones expand to too much. */
gboolean macros_add_text (Macros *macros, const gchar *bare, GError **error);

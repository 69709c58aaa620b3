/* Colour look-up tables in the .cube formats of Adobe and of DaVinci Resolve. */
#pragma once

#include <glib.h>

#define CUBE_HEADER_ROWS 5

/* The rows that docs/shaders.md describes. @text has Unix line ends and is spoilt. */
GBytes *cube_parse (gchar *text, const gchar *label, GError **error);

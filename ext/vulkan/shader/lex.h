/* What can be told from the text of GLSL or WGSL without parsing it. */
#pragma once

#include <glib.h>

/* A copy of @text with spaces for its comments. */
gchar *lex_blank_comments (const gchar *text);
/* Bytes of the identifier at the start of @text. */
gsize lex_identifier_length (const gchar *text);

/* What can be told from the text of GLSL or WGSL without parsing it. */
#pragma once

#include <glib.h>

/* A copy of @text with spaces for its comments. */
gchar *lex_blank_comments (const gchar *text);
/* Bytes of the identifier at the start of @text. */
gsize lex_identifier_length (const gchar *text);
/* Compilers recurse over expressions, and `a + b + c` is as deep as `a + (b + (c))`. This fails if
 * an upper bound on that depth passes a limit, for which their threads' stacks are sized. @bare has
 * no comments. */
gboolean lex_check_depth (const gchar *bare, const gchar *label, GError **error);

/* The //gst: lines in which a shader describes itself. docs/shaders.md says what each means. */
#pragma once

#include <glib.h>

typedef enum {
  DIRECTIVE_ABOUT,
  DIRECTIVE_PARAM,
  DIRECTIVE_PLANES,
  DIRECTIVE_MOSAIC,
  DIRECTIVE_BIND,
  DIRECTIVE_PASS,
  DIRECTIVE_TEMP,
  DIRECTIVE_OUTPUT,
  DIRECTIVE_ORIENTS,
  DIRECTIVE_CAPS,
  DIRECTIVE_OVERWRITES,
  DIRECTIVE_STRETCHES,
  DIRECTIVE_KEEPS_SIZE,
  DIRECTIVE_ANY_TYPE,
  DIRECTIVE_SIZE,
  DIRECTIVE_SAMPLER,
  DIRECTIVE_TOTAL,
  DIRECTIVE_HALO,
  DIRECTIVE_REPEAT,
  DIRECTIVE_SUBFRAMES,
  DIRECTIVE_ANY_INPUTS,
  DIRECTIVE_REQUIRE,
  N_DIRECTIVE_KINDS,
} DirectiveKind;

/* The parts of one line. Those that it lacks are NULL. */
typedef struct {
  guint line;
  gchar **names;
  /* A list of expressions, or the value of a parameter. */
  gchar *expr;
  gchar **choices;
  gchar *text;
} Directive;

/* Zeroed, it is empty. */
typedef struct {
  GPtrArray *by_kind[N_DIRECTIVE_KINDS];
} Directives;

/* A comment that is nearly a directive is an error. So is a directive, if @directives is NULL. */
gboolean directives_parse (
    Directives *directives, const gchar *text, const gchar *label, GError **error);
/* Adds what no line of the text says, unchecked. The last three are copied, and may be NULL. */
Directive *directives_add (Directives *directives, DirectiveKind kind, guint line,
    const gchar *names, const gchar *expr, const gchar *text);
void directives_clear (Directives *directives);
guint directives_count (const Directives *directives, DirectiveKind kind);
/* The @index-th line of @kind, or NULL. */
const Directive *directives_get (const Directives *directives, DirectiveKind kind, guint index);
/* The text of the first line of @kind, or NULL. */
const gchar *directives_text (const Directives *directives, DirectiveKind kind);

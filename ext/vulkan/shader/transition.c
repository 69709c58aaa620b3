#include "transition.h"

#include "lex.h"

#define NUMBER "(?:true|false|[-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?)"
/* A comment that starts with "= 0.5" or "= vec2(1, 0)". Words may follow. */
#define DEFAULT \
  "/[/*][ \\t]*=[ \\t]*(?:(" NUMBER ")|\\w+[ \\t]*\\(((?:[ \\t]*" NUMBER "[ \\t]*,?)+)\\))"

/* The default in a comment of @text between @start and @end, with @n numbers for a single one. */
static gchar *
find_default (const GRegex *regex, const gchar *text, gint start, gint end, guint n)
{
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match_full (regex, text, end, start, 0, &match, NULL))
    return NULL;

  g_autofree gchar *numbers = g_match_info_fetch (match, g_match_info_get_match_count (match) - 1);
  GString *value = g_string_new (numbers);
  for (guint i = 1; !strchr (numbers, ',') && i < n; i++)
    g_string_append_printf (value, ",%s", numbers);
  return g_string_free (value, FALSE);
}

/* Each name has the comment that follows it, or else the one after the semicolon at @end. */
static void
read_declaration (Fragment *self, const GRegex *regex, guint line, gint at, gint end, guint n)
{
  const gchar *text = self->source->text, *bare = self->source->bare;
  const gint after = end + 1 + (gint) strspn (bare + end + 1, " \t");
  g_autofree gchar *common = find_default (regex, text, end, after, n);

  while (at < end) {
    at += (gint) strspn (bare + at, " \t\n");

    const gint next = at + (gint) strcspn (bare + at, ",;");
    g_autofree gchar *name = g_strndup (bare + at, lex_identifier_length (bare + at));
    g_autofree gchar *own = find_default (regex, text, at, next, n);
    if (*name && (own || common))
      fragment_add_param (self, line, name, own ? own : common, NULL);
    at = next + 1;
  }
}

static void
read_defaults (Fragment *self)
{
  g_autoptr (GRegex) uniform = g_regex_new (
      "\\buniform\\s+(?:\\w+p\\s+)?(?:float|u?int|bool|[biu]?vec([234]))\\s([\\w\\s,]+);",
      G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) comment = g_regex_new (DEFAULT, G_REGEX_RAW, 0, NULL);
  const gchar *bare = self->source->bare;
  g_autoptr (GMatchInfo) match = NULL;
  gint counted = 0, start, end;
  guint line = 1;

  for (g_regex_match (uniform, bare, 0, &match); g_match_info_matches (match);
      g_match_info_next (match, NULL)) {
    g_autofree gchar *n = g_match_info_fetch (match, 1);

    g_match_info_fetch_pos (match, 2, &start, &end);
    for (; counted < start; counted++)
      line += bare[counted] == '\n';
    read_declaration (self, comment, line, start, end, *n ? *n - '0' : 1);
  }
}

void
transition_translate (Fragment *fragment)
{
  g_string_append (fragment->prelude, "#include <gst/transition.glsl>\n");
  fragment_remove (fragment, "\\buniform\\s+float\\s+(progress|ratio)\\s*;");
  fragment_add_role (fragment, "from", "sink_0");
  fragment_add_role (fragment, "to", "sink_1");
  fragment_add_progress (fragment);
  read_defaults (fragment);
  fragment_draw_with (fragment, "gl_FragColor = transition (gst_place);");
}

#include "directives.h"

#include "lex.h"

#include <gst/gpubridge/internal/util/error.h>

#define PREFIX "//gst:"
#define TEXT "(?<text>.+)"
#define EXPR "(?<expr>.+)"

/* The groups of a pattern are the fields of Directive. */
static const struct {
  const gchar *key;
  const gchar *usage;
  guint most;
  const gchar *pattern;
} kinds[] = {
  [DIRECTIVE_ABOUT] = { "about", " TEXT", 1, TEXT },
  [DIRECTIVE_PARAM] = { "param", " NAME = VALUE -- TEXT", G_MAXUINT,
      "(?<names>[\\w.\\[\\]]+)\\s*(?:=\\s*(?<expr>.+?)(?:\\s+of\\s+(?<choices>[\\w|-]+))?)?"
      "\\s*(?:--\\s*(?<text>.*))?" },
  [DIRECTIVE_PLANES] = { "planes", " rgb or " PREFIX "planes each", 1, "(?<text>rgb|each)" },
  [DIRECTIVE_MOSAIC] = { "mosaic", " without a value", G_MAXUINT, "" },
  [DIRECTIVE_BIND] = { "bind", " NAME=ROLE, ...", 1, TEXT },
  [DIRECTIVE_PASS] = { "pass", " ENTRY [over X, Y]", 64,
      "(?<names>\\w+)(?:\\s+over\\s+" EXPR ")?" },
  [DIRECTIVE_TEMP] = { "temp", " NAME[/NAME] [SIZE]", G_MAXUINT,
      "(?<names>\\w+(?:/\\w+)*)(?:\\s+" EXPR ")?" },
  [DIRECTIVE_OUTPUT] = { "output", " SIZE, ...", 1, EXPR },
  [DIRECTIVE_ORIENTS] = { "orients", " ORIENTATION", 1, EXPR },
  [DIRECTIVE_CAPS] = { "caps", " FIELD=VALUE, ...", 1, TEXT },
  [DIRECTIVE_OVERWRITES] = { "overwrites", " without a value", G_MAXUINT, "" },
  [DIRECTIVE_STRETCHES] = { "stretches", " without a value", G_MAXUINT, "" },
  [DIRECTIVE_KEEPS_SIZE] = { "keeps-size", " without a value", G_MAXUINT, "" },
  [DIRECTIVE_ANY_TYPE] = { "any-type", " NAME [= TYPE]", G_MAXUINT,
      "(?<names>\\w+)(?:\\s*=\\s*" EXPR ")?" },
  [DIRECTIVE_SIZE] = { "size", " NAME SIZE, ...", G_MAXUINT, "(?<names>\\w+)\\s+" EXPR },
  [DIRECTIVE_SAMPLER] = { "sampler", " NAME [clamp|repeat|mirror] [linear|nearest]", G_MAXUINT,
      "(?<names>\\w+)(?<text>(?:\\s+(?:clamp|repeat|mirror|linear|nearest)){1,2})" },
  [DIRECTIVE_TOTAL] = { "total", " [CONDITION]", 1, EXPR "?" },
  [DIRECTIVE_HALO] = { "halo", " ROWS", 1, EXPR },
  [DIRECTIVE_REPEAT] = { "repeat", " COUNT", 1, EXPR },
  [DIRECTIVE_SUBFRAMES] = { "subframes", " COUNT", 1, EXPR },
  [DIRECTIVE_ANY_INPUTS] = { "any-inputs", " without a value", G_MAXUINT, "" },
  [DIRECTIVE_REQUIRE] = { "require", " CONDITION -- TEXT", G_MAXUINT,
      "(?<expr>.+?)\\s+--\\s+" TEXT },
};

static void
directive_free (gpointer data)
{
  Directive *directive = data;

  g_strfreev (directive->names);
  g_free (directive->expr);
  g_strfreev (directive->choices);
  g_free (directive->text);
  g_free (directive);
}

void
directives_clear (Directives *directives)
{
  for (guint kind = 0; kind < N_DIRECTIVE_KINDS; kind++)
    g_clear_pointer (&directives->by_kind[kind], g_ptr_array_unref);
}

guint
directives_count (const Directives *directives, DirectiveKind kind)
{
  return directives->by_kind[kind] ? directives->by_kind[kind]->len : 0;
}

const Directive *
directives_get (const Directives *directives, DirectiveKind kind, guint index)
{
  return index < directives_count (directives, kind) ? directives->by_kind[kind]->pdata[index]
                                                     : NULL;
}

const gchar *
directives_text (const Directives *directives, DirectiveKind kind)
{
  return directives->by_kind[kind] ? directives_get (directives, kind, 0)->text : NULL;
}

Directive *
directives_add (Directives *directives, DirectiveKind kind, guint line, const gchar *names,
    const gchar *expr, const gchar *text)
{
  Directive *directive = g_new (Directive, 1);

  *directive = (Directive) { line, names ? g_strsplit (names, "/", -1) : NULL, g_strdup (expr),
    NULL, g_strdup (text) };
  if (!directives->by_kind[kind])
    directives->by_kind[kind] = g_ptr_array_new_with_free_func (directive_free);
  g_ptr_array_add (directives->by_kind[kind], directive);
  return directive;
}

static gchar *
fetch (const GMatchInfo *match, const gchar *group)
{
  g_autofree gchar *text = g_match_info_fetch_named (match, group);
  return text && *text ? g_steal_pointer (&text) : NULL;
}

static gboolean
add (Directives *self, DirectiveKind kind, const gchar *value, guint line, GError **error)
{
  g_autofree gchar *pattern = g_strconcat ("^", kinds[kind].pattern, "$", NULL);
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, value, 0, &match))
    return gst_gpu_fail (
        error, SHADER, "expected " PREFIX "%s%s", kinds[kind].key, kinds[kind].usage);
  if (directives_count (self, kind) == kinds[kind].most) {
    return kind == DIRECTIVE_PASS
        ? gst_gpu_fail (error, SHADER, "a shader may have at most %u passes", kinds[kind].most)
        : gst_gpu_fail (error, SHADER, PREFIX "%s appears twice", kinds[kind].key);
  }

  g_autofree gchar *names = fetch (match, "names");
  g_autofree gchar *choices = fetch (match, "choices");
  g_autofree gchar *expr = fetch (match, "expr");
  g_autofree gchar *text = fetch (match, "text");
  directives_add (self, kind, line, names, expr, text)->choices =
      choices ? g_strsplit (choices, "|", -1) : NULL;
  return TRUE;
}

/* @key is what follows the prefix, and is spoilt. */
static gboolean
parse_line (Directives *self, gchar *key, guint line, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);
  gchar *value = key + strcspn (key, " \t");

  if (*value)
    *value++ = '\0';
  for (guint kind = 0; kind < N_DIRECTIVE_KINDS; kind++) {
    if (g_str_equal (key, kinds[kind].key))
      return add (self, kind, g_strchug (value), line, error);
    g_string_append_printf (known, "%s%s", kind ? ", " : "", kinds[kind].key);
  }
  return gst_gpu_fail (error, SHADER, PREFIX "%s is unknown; there are %s", key, known->str);
}

/* Whether @comment was surely meant as a directive. Without a colon it may be prose, as in
 * "// gst output buffer", unless it follows the slashes at once. */
static gboolean
is_near_miss (const gchar *comment)
{
  if (!strcasestr (comment, "gst"))
    return FALSE;

  g_autoptr (GString) pattern =
      g_string_new ("^(?:[/*!]*\\s*@?gst\\s*[:\\x{ff1a}]+\\s*|/+gst[\\s._;-]*)(?:");
  for (guint kind = 0; kind < N_DIRECTIVE_KINDS; kind++)
    g_string_append_printf (pattern, "%s%s", kind ? "|" : "", kinds[kind].key);
  g_string_append (pattern, ")(?![\\w-])");
  return g_regex_match_simple (pattern->str, comment, G_REGEX_CASELESS, 0);
}

/* @bare is @line without its comments. */
static gboolean
parse_comment (Directives *self, gchar *line, const gchar *bare, guint number, GError **error)
{
  gsize start = 0;

  while (line[start] && line[start] == bare[start])
    start++;
  gchar *comment = g_strchomp (line + start);
  const gboolean is_alone = start == strspn (line, " \t") && strspn (comment, "/") == 2;
  /* Formatters put a space after the slashes. */
  gchar *words = comment + strspn (comment, "/");
  words += strspn (words, " 	");

  if (is_alone && g_str_has_prefix (words, "gst:") && g_ascii_isalpha (words[4])) {
    return self
        ? parse_line (self, words + 4, number, error)
        : gst_gpu_fail (error, SHADER,
              "an included file cannot have " PREFIX " lines; move '%s' to the shader's own file",
              comment);
  }
  return !is_near_miss (comment) ||
      gst_gpu_fail (error, SHADER,
          "'%s' is nearly a directive. Write it on a line of its own, in lower case, as in "
          "'" PREFIX "pass main', or else reword the comment",
          comment);
}

gboolean
directives_parse (Directives *directives, const gchar *text, const gchar *label, GError **error)
{
  g_autofree gchar *copy = g_strdup (text);
  g_autofree gchar *bare = lex_blank_comments (text);
  gchar *rest = copy, *line;

  for (guint number = 1; (line = strsep (&rest, "\n")); number++) {
    if (!parse_comment (directives, line, bare + (line - copy), number, error)) {
      g_prefix_error (error, "%s:%u: ", label, number);
      return FALSE;
    }
  }
  return TRUE;
}

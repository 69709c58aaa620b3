#include "lex.h"

#include <gst/gpubridge/internal/util/error.h>

/* Above the 65,532 items that SPIR-V allows in one constant. */
#define MAX_DEPTH 100000
/* Each `else if` nests a block, which takes far more stack than an operator. The 1,023 levels that
 * SPIR-V allows still fit. */
#define ELSE_IF_DEPTH 64

gchar *
lex_blank_comments (const gchar *text)
{
  gchar *bare = g_strdup (text);

  for (gchar *at = bare; (at = strchr (at, '/'));) {
    const gchar *end = at + 1;
    if (at[1] == '/') {
      end = strchrnul (at, '\n');
    } else if (at[1] == '*') {
      end = strstr (at + 2, "*/");
      end = end ? end + 2 : strchr (at, '\0');
    } else {
      at++;
    }
    for (; at < end; at++)
      *at = *at == '\n' ? '\n' : ' ';
  }
  return bare;
}

gsize
lex_identifier_length (const gchar *text)
{
  gsize length = 0;

  if (g_ascii_isdigit (*text))
    return 0;
  /* WGSL's identifiers are Unicode. */
  while (g_ascii_isalnum (text[length]) || text[length] == '_' || (guchar) text[length] >= 0x80)
    length++;
  return length;
}

/* What lies between a pair of brackets, so far. */
typedef struct {
  /* Commas, which may be operators, and the declarations of the file, which may form a chain. */
  guint separators;
  /* The depth of the deepest item before the last separator. */
  guint deepest;
  /* Since then: the operators, and the depth of the deepest brackets. */
  guint operators;
  guint inner;
} Level;

static guint
depth_of (const Level *level)
{
  return level->separators + MAX (level->deepest, level->operators + level->inner);
}

static void
end_item (Level *level)
{
  *level =
      (Level) { .separators = level->separators, .deepest = depth_of (level) - level->separators };
}

static gboolean
is_word (const gchar *word, const gchar *text)
{
  return strncmp (text, word, strlen (word)) == 0 && lex_identifier_length (text) == strlen (word);
}

gboolean
lex_check_depth (const gchar *bare, const gchar *label, GError **error)
{
  g_autoptr (GArray) outer = g_array_new (FALSE, FALSE, sizeof (Level));
  Level level = { 0 };
  guint line = 1;
  const gchar *last_word = "";

  for (const gchar *at = bare; *at; at++) {
    const gsize length = lex_identifier_length (at);

    line += *at == '\n';
    if (length > 0) {
      if (is_word ("if", at) && is_word ("else", last_word))
        level.operators += ELSE_IF_DEPTH;
      else if (is_word ("if", at))
        end_item (&level);
      last_word = at;
      at += length - 1;
    } else if (strchr ("([{", *at)) {
      g_array_append_val (outer, level);
      level = (Level) { 0 };
      last_word = "";
    } else if (strchr (")]}", *at) && outer->len > 0) {
      const guint inner = depth_of (&level);
      level = g_array_index (outer, Level, outer->len - 1);
      g_array_set_size (outer, outer->len - 1);
      level.inner = MAX (level.inner, inner);
      level.operators++;
    } else if (strchr (",;", *at)) {
      end_item (&level);
      level.separators += *at == ',' || outer->len == 0;
    } else if (g_ascii_ispunct (*at) && !(*at == '.' && g_ascii_isdigit (at[1]))) {
      level.operators++;
    }
    if (outer->len + depth_of (&level) > MAX_DEPTH) {
      return gst_gpu_fail (error, SHADER,
          "%s:%u: an expression, list or chain of else-ifs is longer than the limit of %d "
          "operators; use a loop, or bind the numbers as a file",
          label, line, MAX_DEPTH);
    }
  }
  return TRUE;
}

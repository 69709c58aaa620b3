#include "macros.h"

#include "lex.h"

#include <gst/gpubridge/internal/util/error.h>

/* About as much as the largest file holds. */
#define MAX_TOKENS 4000000
#define MAX_NESTING 256
#define MAX_NAME 128

typedef struct {
  /* NULL unless it takes arguments. */
  gchar **params;
  gchar *body;
  gboolean is_expanding;
} Macro;

struct _Macros {
  GHashTable *by_name;
  /* The files, with their definitions blanked. */
  GPtrArray *texts;

  guint64 n_steps;
  guint depth;
  gboolean is_over;
};

/* The macro whose body is being read, if any, and the number of tokens in each argument. */
typedef struct {
  gchar **params;
  GArray *sizes;
} Call;

static void
macro_free (gpointer data)
{
  Macro *macro = data;

  g_strfreev (macro->params);
  g_free (macro->body);
  g_free (macro);
}

Macros *
macros_new (void)
{
  Macros *self = g_new0 (Macros, 1);

  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, macro_free);
  self->texts = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
macros_free (Macros *macros)
{
  g_hash_table_unref (macros->by_name);
  g_ptr_array_unref (macros->texts);
  g_free (macros);
}

static const gchar *
skip_blanks (const gchar *text)
{
  return text + strspn (text, " \t");
}

/* @text is what follows "#define". */
static void
define (Macros *self, const gchar *text)
{
  const gsize length = lex_identifier_length (text);
  const gchar *close = text[length] == '(' ? strchr (text, ')') : NULL;
  const gchar *body = close ? close + 1 : text + length;
  g_autofree gchar *name = g_strndup (text, length);
  const Macro *earlier = g_hash_table_lookup (self->by_name, name);

  if (earlier && strlen (earlier->body) >= strlen (body))
    return;

  Macro *macro = g_new0 (Macro, 1);
  macro->body = g_strdup (body);
  if (close) {
    g_autofree gchar *list = g_strndup (text + length + 1, close - text - length - 1);

    macro->params = g_strsplit (list, ",", -1);
    for (guint i = 0; macro->params[i]; i++)
      g_strstrip (macro->params[i]);
  }
  g_hash_table_insert (self->by_name, g_steal_pointer (&name), macro);
}

static void
take_definitions (Macros *self, gchar *text)
{
  for (gchar *at = text; (at = strchr (at, '\\')); at++) {
    if (at[1] == '\n')
      at[0] = at[1] = ' ';
  }

  for (gchar *at = text; (at = strchr (at, '#')); at++) {
    const gchar *word = skip_blanks (at + 1);
    if (strncmp (word, "define", strlen ("define")) != 0)
      continue;

    const gchar *end = strchrnul (word, '\n');
    const gchar *start = skip_blanks (word + strlen ("define"));
    g_autofree gchar *definition = g_strndup (start, end - start);
    define (self, definition);
    memset (at, ' ', end - at);
  }
}

static guint64 measure (Macros *self, const gchar **at, const Call *call, gboolean is_argument);

/* @at is behind the macro's name, and moves behind its arguments. */
static guint64
measure_use (Macros *self, Macro *macro, const gchar **at, const Call *outer)
{
  g_autoptr (GArray) sizes = macro->params ? g_array_new (FALSE, FALSE, sizeof (guint64)) : NULL;
  const gchar *body = macro->body;

  if (macro->params) {
    *at += strspn (*at, " \t\n");
    if (**at != '(')
      return 1;
    do {
      ++*at;
      const guint64 size = measure (self, at, outer, TRUE);
      g_array_append_val (sizes, size);
    } while (**at == ',');
    *at += **at == ')';
  }

  macro->is_expanding = TRUE;
  const guint64 size = measure (self, &body, &(Call) { macro->params, sizes }, FALSE);
  macro->is_expanding = FALSE;
  return size;
}

static guint64
measure_name (Macros *self, const gchar **at, gsize length, const Call *call)
{
  gchar name[MAX_NAME] = "";

  memcpy (name, *at, MIN (length, sizeof name - 1));
  *at += length;
  for (guint i = 0; call->params && call->params[i] && i < call->sizes->len; i++) {
    if (g_str_equal (name, call->params[i]))
      return g_array_index (call->sizes, guint64, i);
  }

  Macro *macro = g_hash_table_lookup (self->by_name, name);
  return macro && !macro->is_expanding ? measure_use (self, macro, at, call) : 1;
}

/* The number of tokens from @at to the end of the text or argument, where @at is left. */
static guint64
measure (Macros *self, const gchar **at, const Call *call, gboolean is_argument)
{
  guint64 size = 0;
  gint brackets = 0;

  self->is_over |= ++self->depth > MAX_NESTING;
  while (!self->is_over && *(*at += strspn (*at, " \t\n"))) {
    const gsize length = lex_identifier_length (*at);

    if (is_argument && brackets == 0 && strchr (",)", **at))
      break;
    if (length > 0) {
      size += measure_name (self, at, length, call);
    } else {
      brackets += (**at == '(') - (**at == ')');
      *at += MAX (strspn (*at, "0123456789."), 1);
      size++;
    }
    /* Macros that expand to nothing take time too. */
    self->is_over |= size > MAX_TOKENS || ++self->n_steps > (guint64) 2 * MAX_TOKENS;
  }
  self->depth--;
  return size;
}

gboolean
macros_add_text (Macros *macros, const gchar *bare, GError **error)
{
  gchar *text = g_strdup (bare);

  take_definitions (macros, text);
  g_ptr_array_add (macros->texts, text);

  macros->n_steps = 0;
  for (guint i = 0; i < macros->texts->len && g_hash_table_size (macros->by_name) > 0; i++) {
    const gchar *at = macros->texts->pdata[i];
    measure (macros, &at, &(Call) { 0 }, FALSE);
  }
  return !macros->is_over ||
      gst_gpu_fail (error, SHADER,
          "its macros expand to more than the limit of %d tokens or %d levels; use functions and "
          "loops instead",
          MAX_TOKENS, MAX_NESTING);
}

#include "fragment.h"

#include "facts.h"
#include "glsl.h"
#include "lex.h"

/* The preludes put this before a name that GLSL or the user's code has another use for. */
#define OWN_PREFIX "gst_own_"

Fragment *
fragment_new (Source *source, Directives *directives)
{
  const Fragment self = { source, directives, g_string_new (NULL), g_string_new (source->text),
    g_string_new (NULL), g_ptr_array_new_with_free_func (g_free),
    g_ptr_array_new_with_free_func (g_free) };

  return g_memdup2 (&self, sizeof self);
}

void
fragment_free (Fragment *fragment)
{
  g_string_free (fragment->prelude, TRUE);
  g_string_free (fragment->body, TRUE);
  g_string_free (fragment->ending, TRUE);
  g_ptr_array_unref (fragment->roles);
  g_ptr_array_unref (fragment->facts);
  g_free (fragment);
}

gboolean
fragment_has (const Fragment *fragment, const gchar *pattern)
{
  return g_regex_match_simple (pattern, fragment->source->bare, G_REGEX_RAW, 0);
}

void
fragment_remove (Fragment *fragment, const gchar *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  const gchar *bare = fragment->source->bare;
  g_autoptr (GMatchInfo) match = NULL;
  gint at, end;

  for (g_regex_match (regex, bare, 0, &match); g_match_info_matches (match);
      g_match_info_next (match, NULL)) {
    /* Comments stay, since one may run on beyond the match. */
    for (g_match_info_fetch_pos (match, 0, &at, &end); at < end; at++) {
      if (!g_ascii_isspace (bare[at]))
        fragment->body->str[at] = ' ';
    }
  }
}

void
fragment_add_param (
    Fragment *fragment, guint line, const gchar *name, const gchar *value, const gchar *about)
{
  directives_add (fragment->directives, DIRECTIVE_PARAM, line, name, value, about);
  fragment_add_fact (fragment, name, NULL);
}

void
fragment_add_role (Fragment *fragment, const gchar *name, const gchar *role)
{
  g_ptr_array_add (fragment->roles, g_strdup (name));
  g_ptr_array_add (fragment->roles, g_strdup (role));
}

void
fragment_add_fact (Fragment *fragment, const gchar *name, const gchar *fact)
{
  g_ptr_array_add (fragment->facts, g_strdup (name));
  g_ptr_array_add (fragment->facts, g_strdup (fact));
}

void
fragment_add_progress (Fragment *fragment)
{
  fragment_add_param (fragment, 1, "progress", "-1",
      "From 0 for the first input to 1 for the second; -1 follows start and duration");
  fragment_add_param (
      fragment, 1, "start", "0", "Stream time at which the transition begins, in seconds");
  fragment_add_param (fragment, 1, "duration", "1", "Seconds that it takes");
}

void
fragment_add_date (Fragment *fragment)
{
  fragment_add_param (
      fragment, 1, "date", "<2000,1,1,0>", "Year, month, day and seconds at stream time 0");
}

void
fragment_draw_with (Fragment *fragment, const gchar *code)
{
  g_string_append_printf (fragment->ending, "void gst_draw () { %s }", code);
  directives_add (fragment->directives, DIRECTIVE_PASS, 1, "gst_render", NULL, NULL);
}

/* Shaders for early versions of GLSL define functions that it has now, often inside an #if. */
static void
rename_own_functions (Fragment *self)
{
  g_autoptr (GRegex) regex =
      g_regex_new ("\\b(?:float|bool|b?vec[234]|mat[234])\\s+(a?(?:sin|cos|tan)h|determinant|"
                   "distance|fma|inverse|isinf|isnan|outerProduct|round|transpose|trunc)\\s*\\(",
          G_REGEX_RAW, 0, NULL);
  g_autofree gchar *expanded =
      g_regex_match (regex, self->source->bare, 0, NULL) ? glsl_expand (self->source) : NULL;
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, expanded ? expanded : self->source->bare, 0, &match);
      g_match_info_matches (match); g_match_info_next (match, NULL)) {
    g_autofree gchar *name = g_match_info_fetch (match, 1);

    g_string_append_printf (self->prelude, "#define %s " OWN_PREFIX "%s\n", name, name);
  }
}

void
fragment_write (Fragment *fragment)
{
  Source *source = fragment->source;

  rename_own_functions (fragment);
  fragment_remove (fragment, "^[ \\t]*#[ \\t]*(version|extension)\\b.*");
  fragment_add_role (fragment, "gst_output", "output");
  directives_add (fragment->directives, DIRECTIVE_PLANES, 1, NULL, NULL, "rgb");
  directives_add (fragment->directives, DIRECTIVE_OVERWRITES, 1, NULL, NULL, NULL);

  g_free (source->text);
  g_free (source->bare);
  source->text = g_strconcat (fragment->prelude->str, "#line 1\n", g_strchomp (fragment->body->str),
      "\n", fragment->ending->str, NULL);
  source->bare = lex_blank_comments (source->text);
  source->is_fragment = TRUE;
}

static void
drop_prefix (gchar *name)
{
  const gchar *own = g_str_has_prefix (name, OWN_PREFIX) ? name + strlen (OWN_PREFIX) : name;

  memmove (name, own, strlen (own) + 1);
}

void
fragment_apply (const Fragment *fragment, GstGpuShader *shader)
{
  gchar **roles = (gchar **) fragment->roles->pdata, **facts = (gchar **) fragment->facts->pdata;
  GString *bind = g_string_new (NULL);

  for (guint i = 0; i < shader->n_params; i++)
    drop_prefix (shader->params[i].name);
  for (guint i = 0; i < shader->n_bindings; i++)
    drop_prefix (shader->bindings[i].name);

  for (guint i = 0; i < fragment->facts->len; i += 2) {
    Param *param = gst_gpu_shader_find_param (shader, facts[i], -1);
    if (param && param->count == 1)
      param->fact = facts[i + 1] ? facts_find (facts[i + 1], strlen (facts[i + 1])) : -1;
  }
  for (guint i = 0; i < fragment->roles->len; i += 2) {
    g_autoptr (GString) role = g_string_new (roles[i + 1]);

    g_string_replace (role, ",", "\\,", 0);
    if (gst_gpu_shader_find_binding (shader, roles[i]) >= 0)
      g_string_append_printf (bind, "%s%s=%s", bind->len ? "," : "", roles[i], role->str);
  }
  shader->implied_bind = g_string_free (bind, FALSE);
}

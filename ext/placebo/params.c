#include "params.h"

#include <gst/gpubridge/gstgpuerror.h>
#include <math.h>

static gdouble
to_number (const struct pl_hook_par *param, pl_var_data data)
{
  if (param->type == PL_VAR_FLOAT)
    return data.f;
  return param->type == PL_VAR_SINT ? (gdouble) data.i : (gdouble) data.u;
}

/* NAN if @text is neither a number nor one of the parameter's names. */
static gdouble
parse_value (const struct pl_hook_par *param, const gchar *text)
{
  gchar *end;

  for (gint i = param->minimum.i; param->names && i <= param->maximum.i; i++) {
    if (g_str_equal (param->names[i], text))
      return i;
  }

  const gdouble value = g_ascii_strtod (text, &end);
  return end == text || *end ? NAN : value;
}

static gboolean
set_value (const struct pl_hook_par *param, const gchar *text, GError **error)
{
  const gboolean whole = param->type != PL_VAR_FLOAT;
  const gdouble low = to_number (param, param->minimum);
  const gdouble high = to_number (param, param->maximum);
  /* The limits of a float were rounded, so a value must be too. */
  const gdouble value = whole ? parse_value (param, text) : (gfloat) parse_value (param, text);

  if (!isfinite (value) || value < low || value > high || (whole && value != floor (value))) {
    g_autoptr (GString) names = g_string_new (NULL);

    for (gint i = param->minimum.i; param->names && i <= param->maximum.i; i++)
      g_string_append_printf (names, "%s %s", names->len ? "," : ", or one of", param->names[i]);
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "params: %s is \"%s\", but takes a %s from %.*g to %.*g%s.", param->name, text,
        whole ? "whole number" : "number", whole ? 10 : 6, low, whole ? 10 : 6, high, names->str);
    return FALSE;
  }

  if (!whole)
    param->data->f = (gfloat) value;
  else if (param->type == PL_VAR_SINT)
    param->data->i = (gint) value;
  else
    param->data->u = (guint) value;
  return TRUE;
}

static gboolean
apply_one (const gchar *name, const gchar *value, const struct pl_hook *const *hooks, guint n_hooks,
    GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);
  gboolean found = FALSE;

  for (guint h = 0; h < n_hooks; h++) {
    for (gint p = 0; p < hooks[h]->num_parameters; p++) {
      const struct pl_hook_par *param = &hooks[h]->parameters[p];

      g_string_append_printf (known, "%s%s", known->len ? ", " : "", param->name);
      if (!g_str_equal (param->name, name))
        continue;
      if (!set_value (param, value, error))
        return FALSE;
      found = TRUE;
    }
  }
  if (!found)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "params: no shader has a //!PARAM called \"%s\"; they have %s. libplacebo's own settings "
        "go in options.",
        name, known->len ? known->str : "none");
  return found;
}

gboolean
placebo_params_apply (
    const gchar *text, const struct pl_hook *const *hooks, guint n_hooks, GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (text, ",;", -1);

  for (guint i = 0; items[i]; i++) {
    g_auto (GStrv) pair = g_strsplit (g_strstrip (items[i]), "=", 2);

    if (pair[0] && !pair[1] && g_ascii_isdigit (*pair[0])) {
      g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
          "params: \"%s\" is not NAME=VALUE. Write fractions with a point, as in gain=0.5.",
          pair[0]);
      return FALSE;
    }
    if (pair[0] &&
        !apply_one (
            g_strstrip (pair[0]), pair[1] ? g_strstrip (pair[1]) : "", hooks, n_hooks, error))
      return FALSE;
  }
  return TRUE;
}

#define WHOLE "[-+]?\\d+(\\.0*)?[uU]?"
#define REAL "[-+]?(\\d+\\.?\\d*|\\.\\d+|(?i:inf(inity)?))([eE][-+]?\\d+)?[fF]?"
#define ALONE(number) "^\\s*" number ";?$"

static gboolean
is_number (const gchar *text, gboolean whole)
{
  return g_regex_match_simple (whole ? ALONE (WHOLE) : ALONE (REAL), text, 0, 0);
}

/* The first line of the block at @lines with a number that libplacebo would cut short, or NULL. */
static gchar **
find_bad_number (gchar **lines)
{
  gboolean is_param = FALSE, is_enum = FALSE, whole = TRUE;
  gchar **body = lines;

  for (; *body && g_str_has_prefix (*body, "//!"); body++) {
    is_param |= g_str_has_prefix (*body, "//!PARAM");
    is_enum |= g_str_has_prefix (*body, "//!TYPE") && strstr (*body, "ENUM");
    whole &= !g_str_has_prefix (*body, "//!TYPE") || !strstr (*body, "float");
  }
  for (gchar **line = lines; line < body; line++) {
    const gboolean is_limit =
        g_str_has_prefix (*line, "//!MINIMUM") || g_str_has_prefix (*line, "//!MAXIMUM");
    if (is_limit
            ? !is_number (*line + strlen ("//!MINIMUM"), whole)
            : g_regex_match_simple ("^//!(WIDTH|HEIGHT|WHEN|OFFSET)\\b[^#]*\\d,\\d", *line, 0, 0))
      return line;
  }
  while (*body && !**body)
    body++;
  return is_param && !is_enum && *body && !g_str_has_prefix (*body, "//!") &&
          !is_number (*body, whole)
      ? body
      : NULL;
}

gboolean
placebo_params_check_numbers (const gchar *text, const gchar *path, GError **error)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (guint i = 0; lines[i]; i++)
    g_strstrip (lines[i]);
  for (guint i = 0; lines[i]; i++) {
    const gboolean starts_block =
        g_str_has_prefix (lines[i], "//!") && (i == 0 || !g_str_has_prefix (lines[i - 1], "//!"));
    gchar **bad = starts_block ? find_bad_number (lines + i) : NULL;

    if (bad) {
      g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
          "%s:%td: \"%s\" is not a plain number of the type that is needed. Write a whole number "
          "in digits alone, and a fraction with a point, as in 0.5.",
          path, bad - lines + 1, *bad);
      return FALSE;
    }
  }
  return TRUE;
}

#include "value.h"

#include <errno.h>
#include <gst/gpubridge/internal/util/error.h>
#include <math.h>

Number
value_maximum (const Param *param)
{
  return param->choices ? g_strv_length (param->choices) - 1 : scalar_maximum (param->type);
}

Number
value_minimum (const Param *param)
{
  return param->choices ? 0 : scalar_minimum (param->type);
}

Number
value_clamp (const Param *param, Number value)
{
  value = scalar_clamp (param->type, value);
  return param->choices ? CLAMP (roundl (value), 0, value_maximum (param)) : value;
}

static gboolean
parse_number (const gchar *word, Number *value)
{
  const gchar *digits = word + (*word == '-' || *word == '+');
  const gboolean is_hex = g_ascii_strncasecmp (digits, "0x", 2) == 0;
  gchar *end;

  if (g_ascii_strcasecmp (word, "true") == 0 || g_ascii_strcasecmp (word, "false") == 0) {
    *value = g_ascii_tolower (*word) == 't';
    return TRUE;
  }
  if (!g_ascii_isdigit (*digits) && *digits != '.')
    return FALSE;

  /* A double would lose the low digits of a large integer. */
  errno = 0;
  *value = g_ascii_strtoull (digits, &end, is_hex ? 16 : 10);
  if (errno != 0 || *end)
    *value = g_ascii_strtod (digits, &end);
  if (*word == '-')
    *value = -*value;
  /* Shader languages allow a letter for the type. */
  return end > digits && (!*end || (strchr ("fuih", *end) && !end[1]));
}

static gboolean
parse_word (const Param *param, const gchar *word, Number *value, GError **error)
{
  const Number minimum = value_minimum (param), maximum = value_maximum (param);

  for (guint i = 0; param->choices && param->choices[i]; i++) {
    if (g_str_equal (param->choices[i], word)) {
      *value = i;
      return TRUE;
    }
  }
  if (param->choices) {
    g_autofree gchar *choices = g_strjoinv (", ", param->choices);
    return gst_gpu_invalid (error, "%s must be one of %s, not '%s'", param->name, choices, word);
  }

  if (!parse_number (word, value))
    return gst_gpu_invalid (error, "%s must be a number, not '%s'", param->name, word);
  if (param->type.kind != 'f' && *value != value_clamp (param, *value)) {
    return gst_gpu_invalid (error, "%s must be a whole number from %.0Lf to %.0Lf, not %s",
        param->name, minimum, maximum, word);
  }
  if (fabsl (*value) > maximum && param->type.kind == 'f') {
    return gst_gpu_invalid (error, "%s is a %u-bit float, which cannot hold %s", param->name,
        8 * param->type.size, word);
  }
  return TRUE;
}

gboolean
value_parse (const Param *param, const gchar *text, Number *values, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, "<>()[]{}, \t\r\n", -1);
  guint count = 0;

  for (gchar **word = words; *word; word++) {
    if (!**word)
      continue;
    if (count < param->count && !parse_word (param, *word, &values[count], error))
      return FALSE;
    count++;
  }
  if (count == param->count)
    return TRUE;
  if (param->count == 1)
    return gst_gpu_invalid (error, "%s takes one value, not '%s'", param->name, text);
  return gst_gpu_invalid (error, "%s takes %u numbers, written as <1,0.5,...>, but '%s' has %u",
      param->name, param->count, text, count);
}

static void
append_number (GString *text, const Param *param, Number value)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (param->choices) {
    g_string_append (text, param->choices[(guint) value]);
  } else if (param->type.kind == 'b') {
    g_string_append (text, value != 0 ? "true" : "false");
  } else if (param->type.kind != 'f') {
    g_string_append_printf (text, "%.0Lf", value);
  } else {
    /* 0.1 rather than 0.10000000000000001, where that reads back the same. */
    g_ascii_formatd (digits, sizeof digits, "%.15g", (gdouble) value);
    if (g_ascii_strtod (digits, NULL) != (gdouble) value)
      g_ascii_dtostr (digits, sizeof digits, (gdouble) value);
    g_string_append (text, digits);
  }
}

void
value_append (GString *text, const Param *param, const Number *values)
{
  for (guint i = 0; i < param->count; i++) {
    if (param->count > 1)
      g_string_append_c (text, i == 0 ? '<' : ',');
    append_number (text, param, values[i]);
  }
  if (param->count > 1)
    g_string_append_c (text, '>');
}

#include "config.h"

#include "builtins.h"

#include "builtin-files.h"
#include "directives.h"

#include <gst/gpubridge/internal/util/error.h>

#define FOLDER "/gst-gpubridge/builtins/"
#define EXTENSION ".comp"
#define FOR_ARRAYS ".array"

/* GLib sets a static resource up on first use, and meanwhile gives other threads NULL. */
static GResource *
get_resource (void)
{
  static GResource *resource;

  if (g_once_init_enter (&resource))
    g_once_init_leave (&resource, gst_gpu_builtins_get_resource ());
  return resource;
}

GBytes *
builtins_read (const gchar *file_name, GError **error)
{
  g_autofree gchar *path = g_strconcat (FOLDER, file_name, NULL);

  /* Only a lookup among all resources follows G_RESOURCE_OVERLAYS, which serves for tuning. */
  GBytes *bytes = get_resource () ? g_resources_lookup_data (path, 0, NULL) : NULL;

  return bytes
      ?: gst_gpu_fail_null (error, SHADER, "There is no built-in file called '%s'", file_name);
}

gboolean
gst_gpu_builtins_has_two_forms (const gchar *name)
{
  g_autofree gchar *path = g_strconcat (FOLDER, name, FOR_ARRAYS, EXTENSION, NULL);

  return g_resource_get_info (get_resource (), path, 0, NULL, NULL, NULL);
}

gchar *
builtins_find (const gchar *name, gboolean for_arrays, GError **error)
{
  g_auto (GStrv) names = g_strsplit (BUILTIN_NAMES, ", ", -1);

  if (g_strv_contains ((const gchar **) names, name))
    return g_strconcat (name, for_arrays && gst_gpu_builtins_has_two_forms (name) ? FOR_ARRAYS : "",
        EXTENSION, NULL);
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
      "There is no built-in shader called '%s'; choose from " BUILTIN_NAMES, name);
  return NULL;
}

static void
describe (GString *text, const gchar *name)
{
  g_autofree gchar *file_name = g_strconcat (name, EXTENSION, NULL);
  g_autoptr (GBytes) code = builtins_read (file_name, NULL);
  Directives directives = { 0 };
  const Directive *param;

  directives_parse (&directives, g_bytes_get_data (code, NULL), name, NULL);
  g_string_append_printf (
      text, "\n\t\t\t%s: %s", name, directives_text (&directives, DIRECTIVE_ABOUT));
  for (guint i = 0; (param = directives_get (&directives, DIRECTIVE_PARAM, i)); i++) {
    g_string_append_printf (
        text, "\n\t\t\t    %s=%s: %s", param->names[0], param->expr, param->text);
    if (param->choices) {
      g_autofree gchar *choices = g_strjoinv (", ", param->choices);
      g_string_append_printf (text, " (%s)", choices);
    }
  }
  directives_clear (&directives);
}

gchar *
gst_gpu_builtins_describe (void)
{
  g_auto (GStrv) names = g_strsplit (BUILTIN_NAMES, ", ", -1);
  GString *text = g_string_new (NULL);

  for (guint i = 0; names[i]; i++)
    describe (text, names[i]);
  return g_string_free (text, FALSE);
}

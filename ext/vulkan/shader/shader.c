#include "module.h"

#include <string.h>

static void
binding_clear (gpointer binding)
{
  g_strfreev (((GstGpuBinding *) binding)->names);
}

static void
pass_clear (gpointer data)
{
  GstGpuPass *pass = data;

  g_free (pass->name);
  g_free (pass->slots);
}

static void
code_clear (gpointer data)
{
  PassCode *code = data;

  g_free (code->entry_point);
  g_clear_pointer (&code->words, g_array_unref);
  g_array_unref (code->push);
  g_array_unref (code->constants);
}

static void
param_clear (gpointer data)
{
  Param *param = data;

  g_free (param->name);
  g_free (param->description);
  g_strfreev (param->choices);
}

static GArray *
new_list (guint element_size, GDestroyNotify clear)
{
  GArray *list = g_array_new (FALSE, TRUE, element_size);

  g_array_set_clear_func (list, clear);
  return list;
}

static GstGpuShader *
shader_new (const gchar *label)
{
  Shader *self = g_atomic_rc_box_new0 (Shader);

  self->public.label = g_strdup (label);
  directives_init (&self->directives);
  self->bindings = new_list (sizeof (GstGpuBinding), binding_clear);
  self->passes = new_list (sizeof (GstGpuPass), pass_clear);
  self->code = new_list (sizeof (PassCode), code_clear);
  self->uniforms = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->params = new_list (sizeof (Param), param_clear);
  self->initial = new_list (sizeof (Number), NULL);
  return &self->public;
}

static void
shader_clear (gpointer data)
{
  Shader *self = data;

  g_free (self->public.label);
  g_free (self->public.folder);
  shader_clear_strings (&self->public);
  directives_clear (&self->directives);
  g_array_unref (self->bindings);
  g_array_unref (self->passes);
  g_array_unref (self->code);
  g_ptr_array_unref (self->uniforms);
  g_array_unref (self->params);
  g_array_unref (self->initial);
  wgsl_close (self);
}

GstGpuShader *
gst_gpu_shader_ref (GstGpuShader *shader)
{
  return g_atomic_rc_box_acquire (shader);
}

void
gst_gpu_shader_unref (GstGpuShader *shader)
{
  g_atomic_rc_box_release_full (shader, shader_clear);
}

/* @name if it is among @entry_points; for NULL, the only one or "main". */
static const gchar *
choose_entry_point (const Source *source, gchar **entry_points, const gchar *name, GError **error)
{
  if (!entry_points[0]) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: has no compute entry point%s; a vertex or fragment shader cannot run here",
        source->label, source->language == LANGUAGE_WGSL ? " (@compute)" : "");
    return NULL;
  }

  const gchar *wanted = name ? name : entry_points[1] ? "main" : entry_points[0];
  if (g_strv_contains ((const gchar **) entry_points, wanted))
    return wanted;
  g_autofree gchar *known = g_strjoinv (", ", entry_points);
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
      "%s: has no compute entry point '%s'; set entry-point to one of %s", source->label, wanted,
      known);
  return NULL;
}

static gboolean
compile (Shader *self, Source *source, const gchar *name, PassCode *code, GError **error)
{
  switch (source->language) {
    case LANGUAGE_SPIRV:
      code->entry_point = g_strdup (name);
      code->words = g_array_copy (source->words);
      return TRUE;
    case LANGUAGE_WGSL:
      code->entry_point = g_strdup (name);
      return wgsl_add_pass (self, code, error) &&
          spirv_validate (code->words, source->label, error);
    default:
      code->entry_point = g_strdup ("main");
      code->words = glsl_compile (source, name, error);
      return code->words && spirv_validate (code->words, source->label, error);
  }
}

/* @entry_points is NULL for GLSL, where any function can be one. */
static gboolean
add_pass (Shader *self, Source *source, gchar **entry_points, const gchar *name,
    const Formula *invocations, GError **error)
{
  if (entry_points && !(name = choose_entry_point (source, entry_points, name, error)))
    return FALSE;

  const guint index = self->passes->len;
  GstGpuPass *pass = &g_array_index (g_array_set_size (self->passes, index + 1), GstGpuPass, index);
  PassCode *code = &g_array_index (g_array_set_size (self->code, index + 1), PassCode, index);

  pass->name = g_strdup (name ? name : "main");
  code->push = g_array_new (FALSE, FALSE, sizeof (Placement));
  code->constants = g_array_new (FALSE, FALSE, sizeof (Placement));
  if (invocations)
    code->invocations = *invocations;
  if (!compile (self, source, pass->name, code, error))
    return FALSE;
  if (reflect_pass (self, code, pass, error))
    return TRUE;
  g_prefix_error (error, "%s: ", source->label);
  return FALSE;
}

static gboolean
add_passes (Shader *self, Source *source, const gchar *entry_point, GError **error)
{
  g_auto (GStrv) entry_points = NULL;

  if (source->language == LANGUAGE_SPIRV) {
    g_autoptr (Module) module = module_new (source->words);
    entry_points = module_compute_entry_points (module);
  } else if (source->language == LANGUAGE_WGSL) {
    if (!(entry_points = wgsl_open (self, source, error)))
      return FALSE;
  }

  for (guint i = 0; i < self->directives.passes->len; i++) {
    const Directive *pass = &g_array_index (self->directives.passes, Directive, i);
    if ((!entry_point || g_str_equal (entry_point, pass->names[0])) &&
        !add_pass (self, source, entry_points, pass->names[0], &pass->formula, error))
      return FALSE;
  }
  return self->passes->len > 0 || add_pass (self, source, entry_points, entry_point, NULL, error);
}

/* Finds syntax errors at load time, whatever the values will be. */
static gboolean
check_formulas (Shader *self, GError **error)
{
  const Directives *directives = &self->directives;
  const GArray *lists[] = { directives->passes, directives->temps, directives->any_types };
  g_autoptr (GstGpuParams) params = gst_gpu_params_new (&self->public);
  const GstGpuStream stream = { 0 };
  gdouble values[GST_GPU_MAX_EXTENT];

  for (guint k = 0; k < G_N_ELEMENTS (lists); k++) {
    for (guint i = 0; i < lists[k]->len; i++) {
      const Formula *formula = &g_array_index (lists[k], Directive, i).formula;
      if (formula_evaluate (formula, params, &stream, values, error) < 0)
        return FALSE;
    }
  }
  return formula_evaluate (&directives->output, params, &stream, values, error) >= 0;
}

static void
mark_varying_passes (Shader *self)
{
  g_autoptr (GstGpuParams) params = gst_gpu_params_new (&self->public);

  for (guint i = 0; i < self->public.n_passes; i++)
    self->public.passes[i].varies =
        formula_varies (&g_array_index (self->code, PassCode, i).invocations, params);
}

GstGpuShader *
gst_gpu_shader_load (const GstGpuShaderSource *where, GError **error)
{
  g_autoptr (Source) source = source_open (where, error);
  if (!source)
    return NULL;

  g_autoptr (GstGpuShader) shader = shader_new (source->label);
  Shader *self = SHADER (shader);
  const gchar *entry_point = where->entry_point && *where->entry_point ? where->entry_point : NULL;

  if (source->text && !directives_parse (&self->directives, shader, source->text, error))
    return NULL;
  if (!add_passes (self, source, entry_point, error))
    return NULL;
  if (where->location && *where->location)
    shader->folder = g_path_get_dirname (where->location);
  shader->passes = (GstGpuPass *) self->passes->data;
  shader->n_passes = self->passes->len;
  if (!shader_finish_bindings (self, error) || !shader_document_params (self, error) ||
      !check_formulas (self, error))
    return NULL;
  mark_varying_passes (self);
  return g_steal_pointer (&shader);
}

/* A shader's list of parameters. */
#include "private.h"

#include <string.h>

gint
shader_find_param (const Shader *shader, const gchar *name, gsize length)
{
  for (guint i = 0; i < shader->params->len; i++) {
    const gchar *candidate = SHADER_PARAM (shader, i)->name;
    if (strncmp (candidate, name, length) == 0 && candidate[length] == '\0')
      return (gint) i;
  }
  return -1;
}

gboolean
gst_gpu_shader_has_param (const GstGpuShader *shader, const gchar *name)
{
  return shader_find_param (SHADER (shader), name, strlen (name)) >= 0;
}

gint
shader_declare_param (Shader *shader, const gchar *name, Scalar type, guint count, GError **error)
{
  const gint index = shader_find_param (shader, name, strlen (name));
  if (index >= 0 && SHADER_PARAM (shader, index)->count != count) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "two parameters of different sizes are both called '%s'; rename one", name);
    return -1;
  }
  if (index >= 0) {
    /* Let the value be a fraction if any of its declarations can hold one. */
    if (type.kind == 'f')
      SHADER_PARAM (shader, index)->type = type;
    return index;
  }

  const Param param = {
    .name = g_utf8_make_valid (name, -1),
    .type = type,
    .first = shader->initial->len,
    .count = count,
    .fact = count == 1 ? stream_fact_for_param (name) : -1,
  };
  g_array_append_val (shader->params, param);
  g_array_set_size (shader->initial, param.first + count);
  return (gint) shader->params->len - 1;
}

gboolean
shader_declare_constant (Shader *shader, PassCode *code, const gchar *name, Scalar type,
    guint target, const Number *initial, GError **error)
{
  const gint index = shader_declare_param (shader, name, type, 1, error);
  if (index < 0)
    return FALSE;

  Param *param = SHADER_PARAM (shader, index);
  /* Filling it in would compile the shader again for every buffer. */
  if (param->fact >= 0 && stream_fact_varies (param->fact))
    param->fact = -1;
  if (initial) {
    param->default_kind = DEFAULT_IN_CODE;
    g_array_index (shader->initial, Number, param->first) = *initial;
  }

  const Placement placement = { .param = index, .type = type, .target = target };
  g_array_append_val (code->constants, placement);
  return TRUE;
}

static gboolean
document (Shader *shader, const Directive *directive, GError **error)
{
  const gchar *name = directive->names[0];
  gint index = shader_find_param (shader, name, strlen (name));

  /* One that the code does not declare serves the expressions in other //gst: lines. */
  if (index < 0) {
    const Scalar type = directive->choices ? (Scalar) { 'u', 4 } : (Scalar) { 'f', 8 };
    const gboolean is_list = directive->formula.text && strchr (directive->formula.text, ',');
    if (is_list)
      return TRUE;
    index = shader_declare_param (shader, name, type, 1, error);
  }

  Param *param = SHADER_PARAM (shader, index);
  g_set_str (&param->description, directive->description);
  g_strfreev (param->choices);
  param->choices = g_strdupv (directive->choices);
  if (!directive->formula.text)
    return TRUE;
  param->default_kind = DEFAULT_IN_COMMENT;
  return value_parse (param, directive->formula.text,
      &g_array_index (shader->initial, Number, param->first), error);
}

gboolean
shader_document_params (Shader *shader, GError **error)
{
  for (guint i = 0; i < shader->directives.params->len; i++) {
    const Directive *directive = &g_array_index (shader->directives.params, Directive, i);
    if (!document (shader, directive, error)) {
      g_prefix_error (error, "%s:%u: ", shader->public.label, directive->formula.line);
      return FALSE;
    }
  }
  return TRUE;
}

GArray *
gst_gpu_shader_list_scalars (const GstGpuShader *shader)
{
  const Shader *self = SHADER (shader);
  GArray *scalars = g_array_new (FALSE, FALSE, sizeof (GstGpuScalarParam));

  for (guint i = 0; i < self->params->len; i++) {
    const Param *param = SHADER_PARAM (self, i);
    if (param->count != 1 || param->fact >= 0)
      continue;

    Number minimum, maximum;
    param_range (param, &minimum, &maximum);
    const Number initial = g_array_index (self->initial, Number, param->first);
    const GstGpuScalarParam scalar = { param->name, param->description, (gdouble) minimum,
      (gdouble) maximum, (gdouble) param_clamp (param, initial) };
    g_array_append_val (scalars, scalar);
  }
  return scalars;
}

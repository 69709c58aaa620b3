#include "shader.h"

#include "../spirv/addressing.h"

#include "facts.h"

GstGpuShader *
shader_new (const gchar *label)
{
  GstGpuShader *self = g_atomic_rc_box_new0 (GstGpuShader);

  self->label = g_strdup (label);
  self->initial = g_array_new (FALSE, TRUE, sizeof (Number));
  return self;
}

static void
shader_clear (gpointer data)
{
  GstGpuShader *self = data;

  for (guint i = 0; i < self->n_bindings; i++) {
    g_strfreev (self->bindings[i].names);
    g_clear_pointer (&self->bindings[i].layout.fields, g_array_unref);
    g_clear_pointer (&self->bindings[i].placements, g_array_unref);
  }
  for (guint i = 0; i < self->n_passes; i++) {
    g_free (self->passes[i].name);
    g_free (self->passes[i].slots);
    g_bytes_unref (self->passes[i].spirv);
    g_bytes_unref (self->passes[i].without_float64);
    g_array_unref (self->passes[i].push);
    g_array_unref (self->passes[i].constants);
  }
  for (guint i = 0; i < self->n_params; i++)
    g_free (self->params[i].name);
  g_free (self->bindings);
  g_free (self->passes);
  g_free (self->params);
  g_free (self->label);
  g_free (self->step);
  g_clear_pointer (&self->next, gst_gpu_shader_unref);
  g_free (self->folder);
  g_free (self->implied_bind);
  g_array_unref (self->initial);
  directives_clear (&self->directives);
  if (self->wgsl)
    self->free_wgsl (self->wgsl);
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

gint
gst_gpu_shader_find_binding (const GstGpuShader *shader, const gchar *name)
{
  gint found = -1;
  guint n_found = 0;

  for (guint i = 0; i < shader->n_bindings; i++) {
    if (g_str_equal (shader->bindings[i].name, name))
      return (gint) i;
    if (g_strv_contains ((const gchar **) shader->bindings[i].names, name)) {
      found = (gint) i;
      n_found++;
    }
  }
  /* Several blocks may call their array "data". */
  return n_found == 1 ? found : -1;
}

VkFormat
gst_gpu_shader_get_temp_format (const GstGpuShader *shader, gint temp)
{
  for (guint i = 0; i < shader->n_bindings; i++) {
    if (shader->bindings[i].temp == temp && shader->bindings[i].format != VK_FORMAT_UNDEFINED)
      return shader->bindings[i].format;
  }
  return VK_FORMAT_UNDEFINED;
}

const GstGpuShader *
gst_gpu_shader_find_step (const GstGpuShader *chain, const gchar *name, const gchar **rest)
{
  for (const GstGpuShader *step = chain; step && step->step; step = step->next) {
    if (g_str_has_prefix (name, step->step) && name[strlen (step->step)] == '.') {
      *rest = name + strlen (step->step) + 1;
      return step;
    }
  }
  return NULL;
}

gchar *
gst_gpu_shader_describe_bindings (const GstGpuShader *shader)
{
  static const gchar *const kinds[] = {
    [VK_DESCRIPTOR_TYPE_SAMPLER] = "sampler",
    [VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER] = "texture",
    [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = "texture",
    [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = "storage image",
    [VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER] = "uniform buffer",
    [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER] = "storage buffer",
  };
  static const gchar *const uses[] = { "", ", read", ", written", ", read and written" };
  GString *text = g_string_new (shader->n_bindings ? NULL : "none");

  for (guint i = 0; i < shader->n_bindings; i++) {
    const GstGpuBinding *binding = &shader->bindings[i];

    g_string_append_printf (text, "%s%s (", i ? ", " : "", binding->name);
    if (binding->set != 0)
      g_string_append_printf (text, "set %u, ", binding->set);
    g_string_append_printf (text, "binding %u, %s", binding->binding, kinds[binding->kind]);
    if (binding->layout.type)
      g_string_append_printf (text, " of %s", binding->layout.type);
    g_string_append_printf (text, "%s)", uses[binding->reads + 2 * binding->writes]);
  }
  return g_string_free (text, FALSE);
}

gboolean
gst_gpu_shader_mismatch (const GstGpuShader *shader, GError **error, const gchar *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree gchar *message = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree gchar *bindings = gst_gpu_shader_describe_bindings (shader);
  return gst_gpu_fail (
      error, SHADER, "%s: %s. The shader's bindings: %s", shader->label, message, bindings);
}

Param *
gst_gpu_shader_find_param (const GstGpuShader *shader, const gchar *name, gssize length)
{
  const gsize n = length < 0 ? strlen (name) : (gsize) length;

  for (guint i = 0; i < shader->n_params; i++) {
    if (strncmp (shader->params[i].name, name, n) == 0 && shader->params[i].name[n] == '\0')
      return &shader->params[i];
  }
  return NULL;
}

gint
shader_declare_param (
    GstGpuShader *shader, const gchar *name, Scalar type, guint count, GError **error)
{
  Param *param = gst_gpu_shader_find_param (shader, name, -1);

  if (!param) {
    shader->params = g_renew (Param, shader->params, shader->n_params + 1);
    param = &shader->params[shader->n_params++];
    *param = (Param) {
      .name = g_utf8_make_valid (name, -1),
      .type = type,
      .first = shader->initial->len,
      .count = count,
      .fact = count == 1 ? facts_find_for_param (name) : -1,
    };
    g_array_set_size (shader->initial, param->first + count);
  } else if (param->count != count) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "two parameters of different sizes are both called '%s'; rename one", name);
    return -1;
  } else if (type.kind == 'f') {
    /* Let the value be a fraction if any of its declarations can hold one. */
    param->type = type;
  }
  return (gint) (param - shader->params);
}

gboolean
shader_declare_constant (GstGpuShader *shader, GstGpuPass *pass, const gchar *name, Scalar type,
    guint target, const Number *initial, GError **error)
{
  const gint index = shader_declare_param (shader, name, type, 1, error);
  if (index < 0)
    return FALSE;

  Param *param = &shader->params[index];
  /* Filling it in would compile the shader again for every buffer. */
  if (param->fact >= 0 && facts_varies (param->fact))
    param->fact = -1;
  if (initial) {
    param->default_kind = DEFAULT_IN_CODE;
    g_array_index (shader->initial, Number, param->first) = *initial;
  }

  const Placement placement = { .param = index, .type = type, .target = target };
  g_array_append_val (pass->constants, placement);
  return TRUE;
}

gboolean
gst_gpu_shader_has_output_size (const GstGpuShader *shader)
{
  return directives_count (&shader->directives, DIRECTIVE_OUTPUT) > 0 ||
      directives_count (&shader->directives, DIRECTIVE_ORIENTS) > 0;
}

static gboolean
has_any_param (const GstGpuShader *shader, const gchar *const *names)
{
  while (*names && !gst_gpu_shader_find_param (shader, *names, -1))
    names++;
  return *names != NULL;
}

gboolean
gst_gpu_shader_may_resize (const GstGpuShader *shader)
{
  static const gchar *const of_input[] = { "gst_width", "gst_height", "gst_resized", NULL };
  static const gchar *const of_output[] = { "gst_out_width", "gst_out_height", NULL };
  const Addressing found = shader->addressing;

  if (shader->stretches || !(found & ADDRESSING_FOLLOWS) || found & ADDRESSING_MEASURES_INPUT ||
      has_any_param (shader, of_input))
    return TRUE;
  if (found & ADDRESSING_MEASURES_OUTPUT || has_any_param (shader, of_output))
    return (found & ADDRESSING_MOVES) != 0;
  /* It scales by a factor of its own, and may rely on caps to give the size that goes with that. */
  return found & ADDRESSING_SCALES && !gst_gpu_shader_has_output_size (shader);
}

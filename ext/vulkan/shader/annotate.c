#include "annotate.h"

static GstGpuBinding *
find_binding (GstGpuShader *shader, const gchar *name, GError **error)
{
  const gint index = gst_gpu_shader_find_binding (shader, name);
  if (index >= 0)
    return &shader->bindings[index];

  g_autofree gchar *known = gst_gpu_shader_describe_bindings (shader);
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
      "no pass uses a binding called '%s'; there are %s", name, known);
  return NULL;
}

static gboolean
apply_temp (GstGpuShader *shader, const Directive *directive, GError **error)
{
  const GstGpuBinding *first = NULL;
  gboolean is_written = FALSE;

  /* A pass that runs alone has nothing to hand on, so its temporaries are inputs and outputs. */
  if (shader->n_passes < directives_count (&shader->directives, DIRECTIVE_PASS))
    return TRUE;
  for (gchar **name = directive->names; *name; name++) {
    GstGpuBinding *binding = find_binding (shader, *name, error);
    if (!binding)
      return FALSE;
    first = first ? first : binding;
    if (binding->temp >= 0 ||
        !(first->is_image ? binding->is_image : binding->layout.type != NULL)) {
      return gst_gpu_fail (error, SHADER,
          "'%s' cannot be this temporary: name only images or only storage buffers, each once",
          *name);
    }
    binding->temp = (gint) shader->n_temps;
    is_written |= binding->writes;
  }
  shader->n_temps++;
  return is_written ||
      gst_gpu_fail (error, SHADER, "no pass writes the temporary '%s'", directive->names[0]);
}

static gboolean
apply_any_type (GstGpuShader *shader, const Directive *directive, GError **error)
{
  GstGpuBinding *binding = find_binding (shader, directive->names[0], error);
  if (!binding)
    return FALSE;
  binding->any_type = TRUE;
  return g_strcmp0 (binding->layout.type, "uint32") == 0 ||
      gst_gpu_fail (
          error, SHADER, "'%s' must be an array of 32-bit unsigned integers", binding->name);
}

static gboolean
apply_sampler (GstGpuShader *shader, const Directive *directive, GError **error)
{
  GstGpuBinding *binding = find_binding (shader, directive->names[0], error);
  if (!binding)
    return FALSE;
  binding->repeats = strstr (directive->text, "repeat") != NULL;
  binding->mirrors = strstr (directive->text, "mirror") != NULL;
  binding->takes_nearest = strstr (directive->text, "nearest") != NULL;
  return binding->kind == VK_DESCRIPTOR_TYPE_SAMPLER ||
      binding->kind == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ||
      gst_gpu_fail (error, SHADER,
          "'%s' is not a sampler. In WGSL, name the sampler and not the texture", binding->name);
}

static gboolean
check_size (GstGpuShader *shader, const Directive *directive, GError **error)
{
  return shader->n_passes < directives_count (&shader->directives, DIRECTIVE_PASS) ||
      find_binding (shader, directive->names[0], error) != NULL;
}

static gboolean
apply_param (GstGpuShader *shader, const Directive *directive, GError **error)
{
  const gchar *name = directive->names[0];
  const gboolean is_list = directive->expr && strchr (directive->expr, ',');

  /* One that the code does not declare serves the expressions in other //gst: lines. */
  if (!is_list && !gst_gpu_shader_find_param (shader, name, -1))
    shader_declare_param (
        shader, name, directive->choices ? (Scalar) { 'u', 4 } : (Scalar) { 'f', 8 }, 1, NULL);

  Param *param = gst_gpu_shader_find_param (shader, name, -1);
  if (!param)
    return TRUE;
  param->description = directive->text;
  param->choices = directive->choices;
  if (!directive->expr)
    return TRUE;
  param->default_kind = DEFAULT_GIVEN;
  return value_parse (
      param, directive->expr, &g_array_index (shader->initial, Number, param->first), error);
}

gboolean
annotate_shader (GstGpuShader *shader, GError **error)
{
  static gboolean (*const apply[]) (GstGpuShader *, const Directive *, GError **) = {
    [DIRECTIVE_PARAM] = apply_param,
    [DIRECTIVE_TEMP] = apply_temp,
    [DIRECTIVE_ANY_TYPE] = apply_any_type,
    [DIRECTIVE_SIZE] = check_size,
    [DIRECTIVE_SAMPLER] = apply_sampler,
  };
  const Directives *all = &shader->directives;
  const Directive *directive;

  for (guint kind = 0; kind < G_N_ELEMENTS (apply); kind++) {
    for (guint i = 0; apply[kind] && (directive = directives_get (all, kind, i)); i++) {
      if (!apply[kind](shader, directive, error)) {
        g_prefix_error (error, "%s:%u: ", shader->label, directive->line);
        return FALSE;
      }
    }
  }
  shader->about = directives_text (all, DIRECTIVE_ABOUT);
  shader->planes = directives_text (all, DIRECTIVE_PLANES);
  shader->bind = directives_text (all, DIRECTIVE_BIND);
  shader->caps = directives_text (all, DIRECTIVE_CAPS);
  shader->reads_mosaic = directives_count (all, DIRECTIVE_MOSAIC) > 0;
  shader->has_total = directives_count (all, DIRECTIVE_TOTAL) > 0;
  shader->has_halo = directives_count (all, DIRECTIVE_HALO) > 0;
  shader->has_repeat = directives_count (all, DIRECTIVE_REPEAT) > 0;
  shader->has_subframes = directives_count (all, DIRECTIVE_SUBFRAMES) > 0;
  shader->takes_any_inputs = directives_count (all, DIRECTIVE_ANY_INPUTS) > 0;
  shader->shades = gst_gpu_shader_find_binding (shader, GST_GPU_SHADE_INPUT "0") >= 0;
  shader->shades_rgb = gst_gpu_shader_find_binding (shader, GST_GPU_SHADE_RGB_INPUT) >= 0;
  shader->takes_wide = gst_gpu_shader_find_param (shader, "gst_wide", -1) != NULL;

  const gboolean has_shade = shader->shades || shader->shades_rgb;
  shader->overwrites = has_shade || directives_count (all, DIRECTIVE_OVERWRITES) > 0;
  shader->keeps_size = has_shade || directives_count (all, DIRECTIVE_KEEPS_SIZE) > 0;
  shader->stretches = shader->keeps_size || directives_count (all, DIRECTIVE_STRETCHES) > 0;
  return TRUE;
}

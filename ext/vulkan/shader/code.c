#include "code.h"

#include "../spirv/constants.h"
#include "../spirv/imageformats.h"
#include "wgsl.h"

#include <math.h>

/* The value of each constant of @code, or NaN where the code's own default stands. */
static Number *
constant_values (const GstGpuParams *params, const GstGpuPass *code, const GstGpuFacts *facts)
{
  Number *values = g_new (Number, code->constants->len);

  for (guint i = 0; i < code->constants->len; i++) {
    const Placement *constant = &g_array_index (code->constants, Placement, i);
    const Param *param = &params->shader->params[constant->param];
    if (param->default_kind == DEFAULT_IN_CODE && param->fact < 0 &&
        !params->is_set[constant->param])
      values[i] = NAN;
    else
      values[i] = scalar_clamp (constant->type, params_value (params, param, 0, facts));
  }
  return values;
}

GBytes *
gst_gpu_code_key (const GstGpuParams *params, guint pass, const GstGpuFacts *facts)
{
  const GstGpuPass *code = &params->shader->passes[pass];
  g_autofree Number *values = constant_values (params, code, facts);
  /* Two words for each, because a Number has padding and more digits than a double. */
  gdouble *key = g_new (gdouble, 2 * (gsize) code->constants->len);

  for (gsize i = 0; i < code->constants->len; i++) {
    key[2 * i] = (gdouble) values[i];
    key[2 * i + 1] = (gdouble) (values[i] - key[2 * i]);
  }
  return g_bytes_new_take (key, 2 * sizeof *key * code->constants->len);
}

static Module *
specialise (const GstGpuParams *params, guint pass, const GstGpuFacts *facts, GstGpuCodeFlags flags,
    GError **error)
{
  const GstGpuShader *shader = params->shader;
  const GstGpuPass *code = &shader->passes[pass];
  g_autofree Number *values = constant_values (params, code, facts);

  if (shader->wgsl && code->constants->len > 0) {
    g_autoptr (GBytes) spirv = wgsl_compile (shader, code, values, error);
    return spirv ? module_new (spirv) : NULL;
  }

  const gboolean avoids_float64 = flags & GST_GPU_CODE_NO_FLOAT64 && code->without_float64;
  Module *module = module_new (avoids_float64 ? code->without_float64 : code->spirv);
  for (guint i = 0; i < code->constants->len; i++) {
    if (!isnan (values[i]))
      constants_set (module, g_array_index (code->constants, Placement, i).target, values[i]);
  }
  return module;
}

/* A module starts with its capabilities. */
static GArray *
list_capabilities (GBytes *spirv)
{
  GArray *capabilities = g_array_new (FALSE, FALSE, sizeof (guint32));
  const guint32 *word = (const guint32 *) g_bytes_get_data (spirv, NULL) + HEADER_WORDS;

  for (; (word[0] & SpvOpCodeMask) == SpvOpCapability; word += 2)
    g_array_append_val (capabilities, word[1]);
  return capabilities;
}

GstGpuCode *
gst_gpu_code_new (const GstGpuParams *params, guint pass, const GstGpuFacts *facts,
    GstGpuCodeFlags flags, GError **error)
{
  g_autoptr (Module) module = specialise (params, pass, facts, flags, error);
  if (!module)
    return NULL;

  g_autoptr (GstGpuCode) kernel = g_new0 (GstGpuCode, 1);
  kernel->entry_point = g_strdup (params->shader->passes[pass].entry_point);
  if (!constants_measure (
          module, kernel->entry_point, kernel->workgroup_size, &kernel->shared_size, error)) {
    g_prefix_error (error, "%s: ", params->shader->label);
    return NULL;
  }

  kernel->spirv = flags & GST_GPU_CODE_ANY_FORMAT ? imageformats_drop (module)
                                                  : g_bytes_new (module->words, module->size);
  kernel->capabilities = list_capabilities (kernel->spirv);
  return g_steal_pointer (&kernel);
}

void
gst_gpu_code_free (GstGpuCode *kernel)
{
  g_clear_pointer (&kernel->spirv, g_bytes_unref);
  g_clear_pointer (&kernel->capabilities, g_array_unref);
  g_free (kernel->entry_point);
  g_free (kernel);
}

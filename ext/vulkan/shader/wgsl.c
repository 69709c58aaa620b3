#include "config.h"

#include "wgsl.h"

#include "../spirv/module.h"
#include "../spirv/spareoffsets.h"
#include "../spirv/zeroreads.h"

#include <ext/wgsl/wgsl.h>
#include <math.h>

#ifdef HAVE_WGSL

static void
append_to_string (void *string, const void *data, size_t size)
{
  g_string_append_len (string, data, (gssize) size);
}

gchar **
wgsl_parse (GstGpuShader *shader, const gchar *text, GError **error)
{
  g_autoptr (GString) message = g_string_new (NULL);
  shader->wgsl = gst_wgsl_parse (text, shader->label, append_to_string, message);
  shader->free_wgsl = (GDestroyNotify) gst_wgsl_free;
  if (!shader->wgsl) {
    g_set_error_literal (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, message->str);
    return NULL;
  }

  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  const gchar *name;
  for (guint i = 0; (name = gst_wgsl_entry_point (shader->wgsl, i)); i++)
    g_strv_builder_add (names, name);
  return g_strv_builder_end (names);
}

GBytes *
wgsl_compile (
    const GstGpuShader *shader, const GstGpuPass *pass, const Number *values, GError **error)
{
  g_autofree gdouble *doubles = g_new (gdouble, pass->constants->len);
  for (guint i = 0; i < pass->constants->len; i++)
    doubles[i] = (gdouble) values[i];

  g_autoptr (GString) result = g_string_new (NULL);
  if (!gst_wgsl_compile (shader->wgsl, pass->entry_point, doubles, append_to_string, result)) {
    g_set_error_literal (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER, result->str);
    return NULL;
  }
  g_autoptr (GBytes) raw = g_string_free_to_bytes (g_steal_pointer (&result));
  g_autoptr (GBytes) spirv = spareoffsets_drop (raw);
  return module_validate (spirv, shader->label, error) ? zeroreads_apply (spirv) : NULL;
}

GBytes *
wgsl_add_pass (GstGpuShader *shader, GstGpuPass *pass, GError **error)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (Number));
  const GstWgslOverride *item;

  for (guint i = 0; (item = gst_wgsl_override (shader->wgsl, i)); i++) {
    const Number initial = isnan (item->initial) ? 0 : item->initial;
    if (!shader_declare_constant (shader, pass, item->name, (Scalar) { item->kind, item->size }, i,
            item->has_default ? &initial : NULL, error))
      return NULL;
    /* This code is only reflected, and 1 also suits a size or a divisor. */
    const Number value = item->has_default ? NAN : 1;
    g_array_append_val (values, value);
  }
  return wgsl_compile (shader, pass, (const Number *) values->data, error);
}

#else

gchar **
wgsl_parse (GstGpuShader *shader, const gchar *text, GError **error)
{
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNSUPPORTED,
      "%s: is WGSL, which this build lacks because it was made without Rust; install Rust 1.87 or "
      "later and build with -Dwgsl=enabled, or convert the shader to SPIR-V",
      shader->label);
  return NULL;
}

GBytes *
wgsl_compile (
    const GstGpuShader *shader, const GstGpuPass *pass, const Number *values, GError **error)
{
  g_return_val_if_reached (NULL);
}

GBytes *
wgsl_add_pass (GstGpuShader *shader, GstGpuPass *pass, GError **error)
{
  g_return_val_if_reached (NULL);
}

#endif

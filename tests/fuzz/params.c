/* The `params` string, against a shader with a parameter of each kind. */
#include "fuzz.h"

#include <ext/vulkan/shader/params.h>
#include <ext/vulkan/shader/load.h>

static const gchar code[] =
    "#version 450\n"
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    "layout(local_size_x = 8) in;\n"
    "layout(constant_id = 0) const int taps = 3;\n"
    "struct Light { vec2 at; float power; };\n"
    "layout(binding = 1) uniform U { mat3 m; float weights[4]; Light lights[2]; };\n"
    "layout(push_constant) uniform P {\n"
    "  vec3 tint; float gain; int64_t big; double fine; uint n; bool on;\n"
    "  float16_t small; int8_t tiny;\n"
    "};\n"
    "layout(binding = 0) buffer B { float b; };\n"
    "void main() { b = gain * m[0][0] * taps; }\n";

static void
write_values (const GstGpuShader *shader, const GstGpuParams *params)
{
  static const GstGpuFacts facts;
  g_autofree guint8 *push = g_malloc (shader->passes[0].push_size);
  gst_gpu_params_write_push (params, 0, &facts, push);

  const gint uniform = gst_gpu_shader_find_binding (shader, "U");
  g_assert_true (uniform >= 0);
  g_autofree guint8 *block = g_malloc (shader->bindings[uniform].size);
  gst_gpu_params_write_uniform (params, uniform, &facts, block);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static GstGpuShader *shader;
  fuzz_init ();
  if (!shader)
    shader = gst_gpu_load_shader (&(GstGpuShaderOrigin) { .code = code }, NULL);
  g_assert_nonnull (shader);

  g_autofree gchar *text = g_strndup ((const gchar *) data, size);
  g_autofree gchar *merged = gst_gpu_params_merge_text ("gain=1", text, NULL);
  g_autoptr (GstGpuParams) params = gst_gpu_params_new (shader);
  g_autoptr (GError) error = NULL;
  const gboolean updated = gst_gpu_params_update (params, text, &error);
  fuzz_check_outcome (updated, error);
  if (!updated)
    return 0;
  write_values (shader, params);

  /* Both of the texts that we derive from it are read back. */
  g_autofree gchar *printed = gst_gpu_params_to_string (params);
  g_autoptr (GstGpuParams) copy = gst_gpu_params_new (shader);
  g_assert_true (gst_gpu_params_update (copy, printed, NULL));
  g_autofree gchar *printed_again = gst_gpu_params_to_string (copy);
  g_assert_cmpstr (printed, ==, printed_again);
  g_assert_true (merged && gst_gpu_params_update (copy, merged, NULL));
  return 0;
}

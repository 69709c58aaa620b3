/* What the suites of the shader front end share. */
#pragma once

#include "config.h"
#include "gputest.h"

#include <ext/vulkan/shader/code.h>
#include <ext/vulkan/shader/load.h>

#define GLSL "#version 450\nlayout(local_size_x = 8) in;\n"

static inline GstGpuShader *
load (GstGpuShaderOrigin origin)
{
  g_autoptr (GError) error = NULL;
  GstGpuShader *shader = gst_gpu_load_shader (&origin, &error);
  fail_unless (shader, "%.1000s", error->message);
  return shader;
}

static inline GstGpuShader *
load_code (const gchar *code)
{
  return load ((GstGpuShaderOrigin) { .code = code });
}

/* Checks that @error is set and matches @pattern, and clears it. */
static inline void
assert_error (GError **error, const gchar *pattern)
{
  fail_unless (*error, "no error for '%s'", pattern);
  fail_unless (g_regex_match_simple (pattern, (*error)->message, G_REGEX_DOTALL, 0),
      "'%.1000s' does not match '%s'", (*error)->message, pattern);
  g_clear_error (error);
}

static inline void
assert_refused (GstGpuShaderOrigin origin, const gchar *pattern)
{
  GError *error = NULL;
  fail_if (gst_gpu_load_shader (&origin, &error), "it loaded; expected '%s'", pattern);
  assert_error (&error, pattern);
}

static inline void
assert_code_refused (const gchar *code, const gchar *pattern)
{
  assert_refused ((GstGpuShaderOrigin) { .code = code }, pattern);
}

static inline GstGpuParams *
params_for (GstGpuShader *shader, const gchar *text)
{
  g_autoptr (GError) error = NULL;
  GstGpuParams *params = gst_gpu_params_new (shader);
  const gboolean ok = gst_gpu_params_update (params, text, &error);
  fail_unless (ok, "%s", error->message);
  return params;
}

static inline GstGpuCode *
kernel_for (GstGpuShader *shader, const gchar *text, GstGpuCodeFlags flags)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstGpuParams) params = params_for (shader, text);
  GstGpuCode *kernel = gst_gpu_code_new (params, 0, &(GstGpuFacts) { 0 }, flags, &error);
  fail_unless (kernel, "%s", error->message);
  return kernel;
}

static inline const gchar *
save_spirv (const gchar *name, const GstGpuCode *kernel)
{
  return gpu_test_temp_file (
      name, g_bytes_get_data (kernel->spirv, NULL), g_bytes_get_size (kernel->spirv));
}

static inline void
assert_taken_string (gchar *actual, const gchar *expected)
{
  fail_unless_equals_string (actual, expected);
  g_free (actual);
}

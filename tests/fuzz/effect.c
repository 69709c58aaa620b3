/* A shader's text up to the compiler: the dialects, ISF's header and the //gst: lines. */
#include "fuzz.h"

#include <ext/vulkan/shader/dialect.h>

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  fuzz_init ();
  g_autofree gchar *code = g_strndup ((const gchar *) data, size);
  /* A fuzzer must not choose files to open. */
  if (strstr (code, "include"))
    return 0;

  g_autoptr (GError) error = NULL;
  g_autoptr (Source) source = source_open (&(GstGpuShaderOrigin) { .code = code }, &error);
  fuzz_check_outcome (source != NULL, error);
  if (!source || !source->text)
    return 0;

  g_autofree gchar *own_text = g_strdup (source->text);
  g_autoptr (Fragment) fragment = NULL;
  Directives directives = { 0 };
  const gboolean read = dialect_translate (source, &directives, &fragment, &error) &&
      directives_parse (&directives, own_text, "shader", &error);
  fuzz_check_outcome (read, error);
  directives_clear (&directives);
  return 0;
}

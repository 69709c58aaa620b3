/* Colour tables, from the file's bytes on. */
#include "fuzz.h"

#include <ext/vulkan/shader/cube.h>
#include <gst/gpubridge/internal/util/text.h>

/* The rows before the tables. */
#define N_HEADER_ROWS 5

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  fuzz_init ();
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autofree gchar *text = gst_gpu_text_decode (bytes, "table", NULL);
  if (!text)
    return 0;

  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) rows = cube_parse (text, "table", &error);
  fuzz_check_outcome (rows != NULL, error);
  if (!rows)
    return 0;

  /* A shader indexes the tables by the sizes in the first row. */
  const gfloat *values = g_bytes_get_data (rows, NULL);
  const gsize edge = (gsize) values[1];
  const gsize n_rows = N_HEADER_ROWS + (gsize) values[0] + edge * edge * edge;
  g_assert_true (g_bytes_get_size (rows) == n_rows * 3 * sizeof (gfloat));
  return 0;
}

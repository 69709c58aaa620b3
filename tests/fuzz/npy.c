/* The .npy header, and the reordering that it asks for. */
#include "fuzz.h"

#include <gst/gpubridge/internal/format/npy.h>

#define MAX_DATA (1 << 16)

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  fuzz_init ();
  GstGpuNpyHeader header;
  g_autoptr (GError) error = NULL;

  if (!gst_gpu_npy_parse_header (&header, data, size, &error)) {
    g_assert_true (error || header.offset > size);
    return 0;
  }
  g_assert_true (!error && header.offset <= size);

  if (header.size <= MAX_DATA) {
    g_autofree guint8 *values = g_malloc0 (header.size);
    gst_gpu_npy_normalize (&header, values, header.size);
  }

  /* What we write for that shape reads back as the same amount of data. */
  g_autoptr (GBytes) written = gst_gpu_npy_make_header (&header.info);
  GstGpuNpyHeader again;
  g_assert_true (gst_gpu_npy_parse_header (
      &again, g_bytes_get_data (written, NULL), g_bytes_get_size (written), NULL));
  g_assert_true (again.size == header.size);
  return 0;
}

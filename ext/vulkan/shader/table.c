#include "table.h"

#include "cube.h"

#include <gst/gpubridge/internal/npy.h>
#include <gst/gpubridge/internal/util/text.h>
#include <stdio.h>

/* A 3D table of the largest size that the format allows, with ten decimals. */
#define MAX_CUBE_SIZE (768 << 20)

static gboolean
is_npy (const gchar *path)
{
  guint8 start[GST_GPU_NPY_MAGIC_SIZE];
  FILE *file = fopen (path, "rbe");
  if (!file)
    return FALSE;

  const gsize size = fread (start, 1, sizeof start, file);
  fclose (file);
  return gst_gpu_npy_has_magic (start, size);
}

static GBytes *
load_cube (const gchar *path, GstGpuArrayInfo *info, GError **error)
{
  g_autoptr (GBytes) bytes = gst_gpu_text_read_file (path, MAX_CUBE_SIZE, error);
  if (!bytes)
    return NULL;

  g_autofree gchar *text = gst_gpu_text_decode (bytes, path, error);
  if (!text)
    return NULL;

  GBytes *rows = cube_parse (text, path, error);
  if (rows) {
    const gsize dims[] = { g_bytes_get_size (rows) / (3 * sizeof (gfloat)), 3 };
    gst_gpu_array_info_init (info, GST_GPU_ARRAY_TYPE_FLOAT32, G_N_ELEMENTS (dims), dims);
  }
  return rows;
}

static GBytes *
load_npy (const gchar *path, GstGpuArrayInfo *info, GError **error)
{
  if (!gst_gpu_text_file_exceeds (path, G_MAXUINT32))
    return gst_gpu_npy_load (path, info, error);
  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNSUPPORTED,
      "%s: is larger than 4 GiB, which no GPU binds; stream it through arrayparse", path);
  return NULL;
}

GstGpuTable *
gst_gpu_table_load (const gchar *path, GError **error)
{
  GstGpuArrayInfo info;
  GBytes *data = (is_npy (path) ? load_npy : load_cube) (path, &info, error);
  if (!data)
    return NULL;

  GstGpuTable *table = g_new (GstGpuTable, 1);
  *table = (GstGpuTable) { info, data };
  return table;
}

void
gst_gpu_table_free (GstGpuTable *table)
{
  g_bytes_unref (table->data);
  g_free (table);
}

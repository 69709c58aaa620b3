#include "table.h"

#include "cube.h"

#include <gst/gpubridge/internal/format/npy.h>
#include <gst/gpubridge/internal/util/text.h>
#include <math.h>

/* A 3D table of the largest size that the format allows, with ten decimals. */
#define MAX_CUBE_SIZE (768 << 20)
/* No GPU binds more. */
#define MAX_NPY_SIZE ((gsize) 4 << 30)

static GBytes *
load_cube (FILE *file, const gchar *path, GstGpuArrayInfo *info, GError **error)
{
  g_autoptr (GBytes) bytes = gst_gpu_text_read (file, path, MAX_CUBE_SIZE, error);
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
load_npy (FILE *file, const gchar *path, GstGpuArrayInfo *info, GError **error)
{
  GBytes *bytes = gst_gpu_text_read (file, path, MAX_NPY_SIZE, error);
  if (!bytes)
    return NULL;

  gsize size;
  guint8 *data = g_bytes_unref_to_data (bytes, &size);
  g_autoptr (GBytes) whole = g_bytes_new_take (data, size);
  GError *cause = NULL;
  GstGpuNpyHeader header;
  if (!gst_gpu_npy_parse_header (&header, data, size, &cause) ||
      size - header.offset < header.size) {
    if (!cause)
      cause = g_error_new_literal (GST_GPU_ERROR, GST_GPU_ERROR_INVALID, "The .npy is cut short");
    g_propagate_prefixed_error (error, cause, "%s: ", path);
    return NULL;
  }

  gst_gpu_npy_normalize (&header, data + header.offset, header.size);
  *info = header.info;
  return g_bytes_new_from_bytes (whole, header.offset, header.size);
}

GstGpuTable *
gst_gpu_table_load (const gchar *path, GError **error)
{
  g_autoptr (FILE) file = gst_gpu_text_open (path, error);
  if (!file)
    return NULL;

  /* The first byte of a .npy starts no UTF-8 text, and one byte can be put back even into a pipe.
   */
  const guint8 first = ungetc (getc (file), file);
  GstGpuArrayInfo info;
  GBytes *data =
      (gst_gpu_npy_has_magic (&first, 1) ? load_npy : load_cube) (file, path, &info, error);
  if (!data)
    return NULL;

  GstGpuTable *table = g_new (GstGpuTable, 1);
  *table = (GstGpuTable) { info, data };
  return table;
}

void
gst_gpu_table_pad_rows (GstGpuTable *table)
{
  GstGpuArrayInfo *info = &table->info;

  if (info->n_dims < 2 || info->dims[info->n_dims - 1] != 3 ||
      info->type == GST_GPU_ARRAY_TYPE_STRUCT)
    return;

  g_autoptr (GBytes) packed = table->data;
  const guint8 *from = g_bytes_get_data (packed, NULL);
  const gsize row = 3 * info->stride, padded = 4 * info->stride,
              n_rows = g_bytes_get_size (packed) / row;
  guint8 *to = g_malloc0_n (n_rows, padded);

  for (gsize i = 0; i < n_rows; i++)
    memcpy (to + i * padded, from + i * row, row);
  table->data = g_bytes_new_take (to, n_rows * padded);
  info->dims[info->n_dims - 1] = 4;
}

GstGpuCubeShape
gst_gpu_table_get_cube_shape (const GstGpuTable *table)
{
  const GstGpuArrayInfo *info = table ? &table->info : NULL;
  GstGpuCubeShape shape = { 0 };

  if (!info || info->type != GST_GPU_ARRAY_TYPE_FLOAT32 || info->n_dims != 2 ||
      info->dims[0] < CUBE_HEADER_ROWS || info->dims[1] < 3)
    return shape;

  const gfloat *values = g_bytes_get_data (table->data, NULL);
  const gdouble length = floor (values[0]), edge = floor (values[1]);
  const gdouble n_rows = (gdouble) (info->dims[0] - CUBE_HEADER_ROWS);

  shape.sizes[0] = length >= 2 && length <= n_rows ? (guint) length : 0;
  shape.sizes[1] = edge >= 2 && shape.sizes[0] + edge * edge * edge <= n_rows ? (guint) edge : 0;
  for (gsize row = 1; row < CUBE_HEADER_ROWS; row++) {
    for (gsize i = 0; i < 3; i++)
      shape.has_domain |= values[row * info->dims[1] + i] != (row % 2 ? 0.F : 1.F);
  }
  return shape;
}

void
gst_gpu_table_free (GstGpuTable *table)
{
  g_bytes_unref (table->data);
  g_free (table);
}

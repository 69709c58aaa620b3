#include "batchmeta.h"

/* With no tags, it stays on a buffer through shaders and inference elements. */
GType
gst_gpu_batch_meta_api (void)
{
  static GType type;
  static const gchar *tags[] = { NULL };

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_meta_api_type_register ("GstGpuBatchMetaAPI", tags));
  return type;
}

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  const GstGpuBatchMeta *given = params;
  GstGpuBatchMeta *batch = (GstGpuBatchMeta *) meta;

  g_return_val_if_fail (given != NULL, FALSE);

  batch->rows = g_memdup2 (given->rows, given->n_rows * sizeof (GstGpuBatchRow));
  batch->n_rows = given->n_rows;
  return TRUE;
}

static void
free_meta (GstMeta *meta, GstBuffer *buffer)
{
  g_free (((GstGpuBatchMeta *) meta)->rows);
}

static gboolean
transform_meta (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  return GST_META_TRANSFORM_IS_COPY (type) && gst_buffer_add_meta (to, meta->info, meta);
}

void
gst_gpu_batch_meta_add (GstBuffer *buffer, const GstGpuBatchRow *rows, guint n_rows)
{
  static const GstMetaInfo *info;

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        gst_meta_register (gst_gpu_batch_meta_api (), "GstGpuBatchMeta", sizeof (GstGpuBatchMeta),
            init_meta, free_meta, transform_meta));
  gst_buffer_add_meta (
      buffer, info, &(GstGpuBatchMeta) { .rows = (GstGpuBatchRow *) rows, .n_rows = n_rows });
}

#include "syncmeta.h"

GType
gst_gpu_sync_meta_api (void)
{
  static GType type;
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_meta_api_type_register ("GstGpuSyncMetaAPI", tags));
  return type;
}

static gboolean
sync_meta_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  const GstGpuPoint *point = params;
  GstGpuSyncMeta *sync = (GstGpuSyncMeta *) meta;

  g_return_val_if_fail (point != NULL, FALSE);

  sync->timeline = gst_gpu_timeline_ref (point->timeline);
  sync->semaphore = point->timeline->semaphore;
  sync->api = point->timeline->api;
  sync->value = point->value;
  return TRUE;
}

static void
sync_meta_free (GstMeta *meta, GstBuffer *buffer)
{
  gst_gpu_timeline_unref (((GstGpuSyncMeta *) meta)->timeline);
}

static gboolean
sync_meta_transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  const GstGpuSyncMeta *sync = (GstGpuSyncMeta *) meta;

  if (!GST_META_TRANSFORM_IS_COPY (type))
    return FALSE;
  /* A deep copy is ready at another time. */
  if (gst_buffer_n_memory (to) > 0 && gst_buffer_n_memory (from) > 0 &&
      gst_buffer_peek_memory (to, 0) == gst_buffer_peek_memory (from, 0))
    gst_gpu_sync_meta_add (to, &(GstGpuPoint) { sync->timeline, sync->value });
  return TRUE;
}

void
gst_gpu_sync_meta_add (GstBuffer *buffer, const GstGpuPoint *point)
{
  static const GstMetaInfo *info;

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        gst_meta_register (gst_gpu_sync_meta_api (), "GstGpuSyncMeta", sizeof (GstGpuSyncMeta),
            sync_meta_init, sync_meta_free, sync_meta_transform));

  if (point->timeline)
    gst_buffer_add_meta (buffer, info, (gpointer) point);
}

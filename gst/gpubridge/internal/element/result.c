#include "result.h"

typedef struct {
  GstMeta meta;
  GstGpuResult result;
} ResultMeta;

static GType
api_type (void)
{
  static GType type;
  static const gchar *tags[] = { NULL };

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_meta_api_type_register ("GstGpuResultMetaAPI", tags));
  return type;
}

static gboolean
init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  const GstGpuResult *result = params;

  g_return_val_if_fail (result != NULL, FALSE);
  ((ResultMeta *) meta)->result = *result;
  gst_gpu_allocation_ref (result->data.allocation);
  return TRUE;
}

static void
clear (GstMeta *meta, GstBuffer *buffer)
{
  gst_gpu_data_clear (&((ResultMeta *) meta)->result.data);
}

static gboolean
transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  if (GST_META_TRANSFORM_IS_COPY (type))
    gst_gpu_result_attach (to, &((ResultMeta *) meta)->result);
  return GST_META_TRANSFORM_IS_COPY (type);
}

static gboolean
remove_namesake (GstBuffer *buffer, GstMeta **meta, gpointer name)
{
  if ((*meta)->info->api == api_type () && ((ResultMeta *) *meta)->result.name == name)
    *meta = NULL;
  return TRUE;
}

void
gst_gpu_result_attach (GstBuffer *buffer, const GstGpuResult *result)
{
  static const GstMetaInfo *info;

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        gst_meta_register (
            api_type (), "GstGpuResultMeta", sizeof (ResultMeta), init, clear, transform));
  gst_buffer_foreach_meta (buffer, remove_namesake, (gpointer) result->name);
  gst_buffer_add_meta (buffer, info, (gpointer) result);
}

const GstGpuResult *
gst_gpu_result_iterate (GstBuffer *buffer, gpointer *state)
{
  ResultMeta *meta = (ResultMeta *) gst_buffer_iterate_meta_filtered (buffer, state, api_type ());

  return meta ? &meta->result : NULL;
}

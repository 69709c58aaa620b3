/* The functions of the headers whose types the private library uses too. */
#include "internal/format/arrayinfo.h"
#include "internal/vk/syncmeta.h"

GType
gst_gpu_array_type_get_type (void)
{
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, g_enum_register_static ("GstGpuArrayType", gst_gpu_array_types));
  return type;
}

void
gst_gpu_array_info_init (
    GstGpuArrayInfo *info, GstGpuArrayType type, guint n_dims, const gsize *dims)
{
  g_return_if_fail (info != NULL);
  *info = (GstGpuArrayInfo) { .type = type, .stride = gst_gpu_array_type_size (type), .n_dims = 1 };
  g_return_if_fail (n_dims <= GST_GPU_ARRAY_MAX_DIMS);

  if (dims) {
    info->n_dims = n_dims;
    memcpy (info->dims, dims, n_dims * sizeof *dims);
  }
}

gboolean
gst_gpu_array_info_from_caps (GstGpuArrayInfo *info, const GstCaps *caps, GError **error)
{
  g_return_val_if_fail (info != NULL, FALSE);
  g_return_val_if_fail (GST_IS_CAPS (caps), FALSE);

  return gst_gpu_array_info_read_caps (info, caps, error);
}

GstCaps *
gst_gpu_array_info_to_caps (const GstGpuArrayInfo *info)
{
  g_return_val_if_fail (info != NULL && gst_gpu_array_info_validate (info, NULL), NULL);

  GValue dims = G_VALUE_INIT;
  gst_value_array_init (&dims, info->n_dims);
  for (guint i = 0; i < info->n_dims; i++) {
    GValue dim = G_VALUE_INIT;
    g_value_init (&dim, G_TYPE_INT);
    g_value_set_int (&dim, info->dims[i] <= G_MAXINT ? (gint) info->dims[i] : 0);
    gst_value_array_append_and_take_value (&dims, &dim);
  }

  GstStructure *s = gst_structure_new (
      GST_GPU_ARRAY_CAPS, "type", G_TYPE_STRING, gst_gpu_array_type_name (info->type), NULL);
  if (info->type == GST_GPU_ARRAY_TYPE_STRUCT)
    gst_structure_set (s, "stride", G_TYPE_INT, (gint) info->stride, NULL);
  if (info->descr)
    gst_structure_set (s, "descr", G_TYPE_STRING, info->descr, NULL);
  gst_structure_take_value (s, "dims", &dims);
  gst_structure_set (s, "dims-order", G_TYPE_STRING, "row-major", NULL);
  return gst_caps_new_full (s, NULL);
}

GType
gst_gpu_sync_meta_api_get_type (void)
{
  return gst_gpu_sync_meta_api ();
}

GstGpuSyncMeta *
gst_buffer_get_gpu_sync_meta (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), NULL);

  return (GstGpuSyncMeta *) gst_buffer_get_meta (buffer, GST_GPU_SYNC_META_API_TYPE);
}

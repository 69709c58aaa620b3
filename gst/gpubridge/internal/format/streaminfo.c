#include "streaminfo.h"

#include "colorimetry.h"

gboolean
gst_gpu_stream_info_from_caps (GstGpuStreamInfo *info, const GstCaps *caps, GError **error)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);

  *info = (GstGpuStreamInfo) {
    .is_video = gst_structure_has_name (s, "video/x-raw"),
    .array = { .type = GST_GPU_ARRAY_TYPE_UINT8, .stride = 1, .n_dims = 1 },
  };
  if (gst_structure_has_name (s, GST_GPU_ARRAY_CAPS))
    return gst_gpu_array_info_read_caps (&info->array, caps, error);
  if (!info->is_video || gst_gpu_colorimetry_read_caps (&info->video, caps))
    return TRUE;

  g_autofree gchar *text = gst_caps_to_string (caps);
  return gst_gpu_invalid (error,
      "The caps %s do not describe a frame of under 4 GiB. Give a format, a width and a height.",
      text);
}

gsize
gst_gpu_stream_info_size (const GstGpuStreamInfo *info)
{
  return info->is_video ? info->video.size : gst_gpu_array_info_size (&info->array);
}

gchar *
gst_gpu_stream_info_describe (const GstGpuStreamInfo *info)
{
  if (info->is_video) {
    const guint n = GST_VIDEO_INFO_N_PLANES (&info->video);
    return g_strdup_printf (
        "%s video (%u plane%s)", GST_VIDEO_INFO_NAME (&info->video), n, n == 1 ? "" : "s");
  }
  g_autofree gchar *array = gst_gpu_array_info_describe (&info->array);
  return g_strconcat ("an array of ", array, NULL);
}

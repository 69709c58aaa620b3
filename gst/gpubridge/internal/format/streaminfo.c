#include "streaminfo.h"

#include "colorimetry.h"

/* HLG is relative to its display, and BT.2100's reference has this peak. So has most PQ video. */
#define USUAL_PEAK 1000

static gdouble
read_peak (const GstVideoInfo *video, const GstCaps *caps)
{
  GstVideoContentLightLevel content;
  GstVideoMasteringDisplayInfo display;

  if (video->colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    return USUAL_PEAK;
  if (gst_video_content_light_level_from_caps (&content, caps) && content.max_content_light_level)
    return content.max_content_light_level;
  if (gst_video_mastering_display_info_from_caps (&display, caps) &&
      display.max_display_mastering_luminance >= 100 * 10000)
    return display.max_display_mastering_luminance / 10000.0;
  return USUAL_PEAK;
}

gboolean
gst_gpu_stream_info_from_caps (GstGpuStreamInfo *info, const GstCaps *caps, GError **error)
{
  const GstStructure *s = gst_caps_get_structure (caps, 0);
  const gboolean is_mosaic = gst_structure_has_name (s, GST_GPU_MOSAIC_CAPS);

  *info = (GstGpuStreamInfo) {
    .is_video = is_mosaic || gst_structure_has_name (s, "video/x-raw"),
    .array = { .type = GST_GPU_ARRAY_TYPE_UINT8, .stride = 1, .n_dims = 1 },
  };
  if (gst_structure_has_name (s, GST_GPU_ARRAY_CAPS))
    return gst_gpu_array_info_read_caps (&info->array, caps, error);
  if (!info->is_video)
    return TRUE;
  if (is_mosaic ? gst_gpu_mosaic_read_caps (&info->mosaic, &info->video, caps)
                : gst_gpu_colorimetry_read_caps (&info->video, caps)) {
    info->peak = read_peak (&info->video, caps);
    return TRUE;
  }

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
  if (info->mosaic.depth > 0)
    return g_strdup ("a Bayer mosaic");
  if (info->is_video) {
    const guint n = gst_gpu_pixel_format_unpack (info->video.finfo)->n_planes;
    return g_strdup_printf (
        "%s video (%u plane%s)", GST_VIDEO_INFO_NAME (&info->video), n, n == 1 ? "" : "s");
  }
  g_autofree gchar *array = gst_gpu_array_info_describe (&info->array);
  return g_strconcat ("an array of ", array, NULL);
}

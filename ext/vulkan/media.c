#include "media.h"

#include <gst/gpubridge/internal/format.h>

/* Divisible by the number of scalars in any vector or matrix. */
#define SAMPLE_ROWS 144

gboolean
gst_gpu_media_from_caps (GstGpuMedia *media, const GstCaps *caps, GError **error)
{
  GstGpuFormat format;
  if (!gst_gpu_format_from_caps (&format, caps, error))
    return FALSE;

  *media = (GstGpuMedia) { .is_video = format.is_video, .video = format.video };
  return media->is_video || gst_gpu_array_info_from_caps (&media->array, caps, error);
}

gchar *
gst_gpu_media_describe (const GstGpuMedia *media)
{
  if (media->is_video) {
    const guint n = GST_VIDEO_INFO_N_PLANES (&media->video);
    return g_strdup_printf (
        "%s video (%u plane%s)", GST_VIDEO_INFO_NAME (&media->video), n, n == 1 ? "" : "s");
  }
  g_autofree gchar *array = gst_gpu_array_info_describe (&media->array);
  return g_strconcat ("an array of ", array, NULL);
}

GstGpuFactsSide
gst_gpu_media_facts (const GstGpuMedia *media, gsize size)
{
  if (media->is_video)
    return (GstGpuFactsSide) { .video = &media->video };

  const GstGpuArrayInfo *array = &media->array;
  const guint64 count = size / array->stride;
  return (GstGpuFactsSide) {
    .type = gst_gpu_array_type_name (array->type),
    .count = count,
    .columns = array->n_dims > 1 ? array->dims[array->n_dims - 1] : count,
  };
}

gsize
gst_gpu_media_sample_size (const GstGpuMedia *media)
{
  if (media->is_video)
    return 0;
  if (gst_gpu_array_info_varies (&media->array))
    return SAMPLE_ROWS * gst_gpu_array_info_row_size (&media->array);
  return gst_gpu_array_info_size (&media->array);
}

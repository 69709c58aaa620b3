#include "mosaic.h"

#include "colorimetry.h"

/* By the place of red. A format's name is one of these and then one of those. */
static const gchar *const orders[] = { "rggb", "grbg", "gbrg", "bggr" };
static const struct {
  const gchar *suffix;
  guint depth;
} depths[] = { { "", 8 }, { "10le", 10 }, { "12le", 12 }, { "14le", 14 }, { "16le", 16 } };

#define N_FORMATS (G_N_ELEMENTS (orders) * G_N_ELEMENTS (depths))

static gchar *
describe_format (guint index, GstGpuMosaic *mosaic)
{
  const guint order = index % G_N_ELEMENTS (orders), depth = index / G_N_ELEMENTS (orders);

  *mosaic = (GstGpuMosaic) { depths[depth].depth, order % 2, order / 2 };
  return g_strconcat (orders[order], depths[depth].suffix, NULL);
}

GstCaps *
gst_gpu_mosaic_caps (void)
{
  g_autoptr (GString) text = g_string_new (
      GST_GPU_MOSAIC_CAPS ",width=" GST_VIDEO_SIZE_RANGE ",height=" GST_VIDEO_SIZE_RANGE
                          ",framerate=" GST_VIDEO_FPS_RANGE);
  GstGpuMosaic mosaic;

  for (guint i = 0; i < N_FORMATS; i++) {
    g_autofree gchar *name = describe_format (i, &mosaic);
    g_string_append_printf (text, "%s%s", i == 0 ? ",format={" : ",", name);
  }
  return gst_caps_from_string (g_string_append_c (text, '}')->str);
}

static gboolean
find_format (const gchar *format, GstGpuMosaic *mosaic)
{
  for (guint i = 0; i < N_FORMATS; i++) {
    g_autofree gchar *name = describe_format (i, mosaic);
    if (g_strcmp0 (name, format) == 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_gpu_mosaic_read_caps (GstGpuMosaic *mosaic, GstVideoInfo *grey, const GstCaps *caps)
{
  g_autoptr (GstCaps) raw = gst_caps_copy_nth (caps, 0);
  GstStructure *s = gst_caps_get_structure (raw, 0);

  if (!find_format (gst_structure_get_string (s, "format"), mosaic))
    return FALSE;
  gst_structure_set_name (s, "video/x-raw");
  gst_structure_set (s, "format", G_TYPE_STRING, mosaic->depth > 8 ? "GRAY16_LE" : "GRAY8", NULL);
  gst_structure_remove_fields (s, "colorimetry", "chroma-site", NULL);
  if (!gst_video_info_from_caps (grey, raw))
    return FALSE;

  /* Rows are padded to four samples, where those of grey frames are padded to four bytes. */
  grey->stride[0] = GST_ROUND_UP_4 (grey->width) * GST_VIDEO_INFO_COMP_PSTRIDE (grey, 0);
  grey->size = (gsize) grey->stride[0] * grey->height;
  return TRUE;
}

void
gst_gpu_mosaic_describe_as_rgb (
    const GstGpuMosaic *mosaic, GstStructure *fields, GstVideoInfo *video)
{
  video->finfo = gst_video_format_get_info (
      mosaic->depth > 8 ? GST_VIDEO_FORMAT_RGBA64_LE : GST_VIDEO_FORMAT_RGBx);
  video->colorimetry =
      gst_gpu_colorimetry_read (gst_structure_get_string (fields, "colorimetry"), video);
  video->colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;

  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&video->colorimetry);
  gst_structure_set (fields, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  gst_structure_remove_field (fields, "chroma-site");
}

gboolean
gst_gpu_mosaic_find_rows (const GstVideoInfo *grey, GstBuffer *buffer, gsize *offset, gsize *stride)
{
  /* Its format is not looked at, since GstVideoFormat has no name for a mosaic. */
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const gsize size = gst_buffer_get_size (buffer), height = grey->height;
  const gsize row = (gsize) grey->width * GST_VIDEO_INFO_COMP_PSTRIDE (grey, 0);

  *offset = meta ? meta->offset[0] : 0;
  *stride = grey->stride[0];
  if (meta && meta->stride[0] > 0)
    *stride = meta->stride[0];
  else if (size == row * height || size == GST_ROUND_UP_4 (row) * height)
    *stride = size / height;
  return *stride >= row && *offset <= size && *stride * (height - 1) + row <= size - *offset;
}

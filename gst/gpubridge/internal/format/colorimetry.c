#include "colorimetry.h"

static GstVideoColorimetry
default_for (const GstVideoInfo *frame)
{
  GstVideoInfo info;

  /* Only the height counts, and a real size could overflow. */
  gst_video_info_set_format (&info, GST_VIDEO_INFO_FORMAT (frame), 1, MIN (frame->height, 1080));
  return info.colorimetry;
}

static GstVideoColorMatrix
guess_matrix (GstVideoColorPrimaries primaries, const GstVideoInfo *frame)
{
  return primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 && !GST_VIDEO_INFO_IS_RGB (frame)
      ? GST_VIDEO_COLOR_MATRIX_BT2020
      : default_for (frame).matrix;
}

GstVideoColorimetry
gst_gpu_colorimetry_read (const gchar *label, const GstVideoInfo *frame)
{
  const GstVideoColorimetry usual = default_for (frame);
  GstVideoColorimetry read;

  if (!label || !gst_video_colorimetry_from_string (&read, label))
    return usual;
  if (GST_VIDEO_INFO_IS_RGB (frame)) {
    read.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
    return read;
  }
  /* No label for these frames. Converters that are asked for it write the default. */
  if (read.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    return usual;
  if (read.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN)
    return read;
  return (GstVideoColorimetry) {
    .range = read.range ?: usual.range,
    .matrix = guess_matrix (read.primaries, frame),
    .transfer = read.transfer ?: usual.transfer,
    .primaries = read.primaries ?: usual.primaries,
  };
}

/* GStreamer 1.24 ignores the siting in caps without a colorimetry, and guesses none in those with.
 */
static GstVideoChromaSite
read_siting (const gchar *text, gint height)
{
  const GstVideoChromaSite site =
      text ? gst_video_chroma_site_from_string (text) : GST_VIDEO_CHROMA_SITE_UNKNOWN;

  if (site != GST_VIDEO_CHROMA_SITE_UNKNOWN)
    return site;
  return height > 576 ? GST_VIDEO_CHROMA_SITE_MPEG2 : GST_VIDEO_CHROMA_SITE_JPEG;
}

gboolean
gst_gpu_colorimetry_read_caps (GstVideoInfo *info, const GstCaps *caps)
{
  if (!gst_video_info_from_caps (info, caps))
    return FALSE;

  const GstStructure *s = gst_caps_get_structure (caps, 0);
  info->colorimetry = gst_gpu_colorimetry_read (gst_structure_get_string (s, "colorimetry"), info);
  if (GST_VIDEO_INFO_IS_YUV (info))
    info->chroma_site = read_siting (gst_structure_get_string (s, "chroma-site"), info->height);
  return TRUE;
}

GstVideoColorimetry
gst_gpu_colorimetry_carry (const GstVideoColorimetry *colorimetry, const GstVideoInfo *frame)
{
  GstVideoColorimetry carried = *colorimetry;

  if ((carried.matrix == GST_VIDEO_COLOR_MATRIX_RGB) != GST_VIDEO_INFO_IS_RGB (frame)) {
    carried.matrix = guess_matrix (carried.primaries, frame);
    carried.range = default_for (frame).range;
  }
  return carried;
}

static GstVideoTransferFunction
kind_of_transfer (GstVideoTransferFunction transfer)
{
  switch (transfer) {
    case GST_VIDEO_TRANSFER_UNKNOWN:
    case GST_VIDEO_TRANSFER_BT601:
    case GST_VIDEO_TRANSFER_BT2020_10:
    case GST_VIDEO_TRANSFER_BT2020_12:
    case GST_VIDEO_TRANSFER_SMPTE240M:
    case GST_VIDEO_TRANSFER_SRGB:
    case GST_VIDEO_TRANSFER_ADOBERGB:
    /* Streams give these two numbers to NTSC and PAL. */
    case GST_VIDEO_TRANSFER_GAMMA22:
    case GST_VIDEO_TRANSFER_GAMMA28:
      return GST_VIDEO_TRANSFER_BT709;
    default:
      return transfer;
  }
}

static GstVideoColorPrimaries
kind_of_primaries (GstVideoColorPrimaries primaries)
{
  switch (primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_UNKNOWN:
    case GST_VIDEO_COLOR_PRIMARIES_BT470M:
    case GST_VIDEO_COLOR_PRIMARIES_BT470BG:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE170M:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE240M:
    case GST_VIDEO_COLOR_PRIMARIES_EBU3213:
      return GST_VIDEO_COLOR_PRIMARIES_BT709;
    default:
      return primaries;
  }
}

gboolean
gst_gpu_colorimetry_keeps_light (const GstVideoColorimetry *from, const GstVideoColorimetry *to)
{
  return (from->transfer == GST_VIDEO_TRANSFER_UNKNOWN ||
             kind_of_transfer (from->transfer) == kind_of_transfer (to->transfer)) &&
      (from->primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN ||
          kind_of_primaries (from->primaries) == kind_of_primaries (to->primaries));
}

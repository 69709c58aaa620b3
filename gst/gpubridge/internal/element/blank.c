#include "blank.h"

GstBuffer *
gst_gpu_blank_frame_new (const GstVideoInfo *info)
{
  const GstVideoFormatInfo *format = info->finfo;
  const GstVideoFormatInfo *unpacked = gst_video_format_get_info (format->unpack_format);
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (info->size), info->size);
  gint black[GST_VIDEO_MAX_COMPONENTS], scale[GST_VIDEO_MAX_COMPONENTS];
  GstVideoFrame frame;

  /* A line has alpha and three components for each pixel, in 8 or 16 bits. */
  g_autofree gpointer line = g_new0 (guint64, GST_ROUND_UP_8 (info->width));
  gst_video_color_range_offsets (info->colorimetry.range, unpacked, black, scale);
  for (gint i = 0; i < 4 * info->width; i++) {
    const gint value = i % 4 == 0 ? 0 : black[i % 4 - 1];

    if (unpacked->bits == 8)
      ((guint8 *) line)[i] = value;
    else
      ((guint16 *) line)[i] = value;
  }

  if (!gst_video_frame_map (&frame, info, buffer, GST_MAP_WRITE))
    g_return_val_if_reached (buffer);
  for (gint y = 0; y < info->height; y++)
    format->pack_func (format, GST_VIDEO_PACK_FLAG_NONE, line, 0, frame.data, frame.info.stride,
        info->chroma_site, y, info->width);
  gst_video_frame_unmap (&frame);
  return buffer;
}

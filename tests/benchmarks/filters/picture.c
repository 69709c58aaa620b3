#include "picture.h"

#include <math.h>

BenchPicture *
bench_picture_new (GstVideoFormat format, BenchSize size, const gchar *colorimetry)
{
  BenchPicture *picture = g_new0 (BenchPicture, 1);

  gst_video_info_set_format (&picture->info, format, size.width, size.height);
  gst_video_colorimetry_from_string (&picture->info.colorimetry, colorimetry);
  picture->info.chroma_site = GST_VIDEO_CHROMA_SITE_MPEG2;
  picture->info.fps_n = 30;
  picture->bytes = g_malloc0 (picture->info.size);
  return picture;
}

void
bench_picture_free (BenchPicture *picture)
{
  g_free (picture->bytes);
  g_free (picture);
}

static gpointer
locate (const BenchPicture *picture, guint component, gssize x, gssize y)
{
  const GstVideoInfo *info = &picture->info;

  /* GStreamer gives the offset of P010's V in samples. */
  const gsize within = component == 2 ? GST_VIDEO_INFO_COMP_PSTRIDE (info, 0) : 0;

  return picture->bytes + info->offset[component > 0] + within +
      y * GST_VIDEO_INFO_COMP_STRIDE (info, component) +
      x * GST_VIDEO_INFO_COMP_PSTRIDE (info, component);
}

gint
bench_picture_get (const BenchPicture *picture, guint component, gint x, gint y)
{
  gconstpointer sample = locate (picture, component, x, y);

  return picture->info.finfo->depth[0] == 8 ? *(const guint8 *) sample
                                            : *(const guint16 *) sample >> 6;
}

/* In 8-bit code values. HDR stays under about 1,000 cd/m2, and has less chroma, as real HDR has. */
static void
draw_component (BenchPicture *picture, guint component, GRand *random)
{
  const gboolean deep = picture->info.finfo->depth[0] > 8;
  const gint width = GST_VIDEO_INFO_COMP_WIDTH (&picture->info, component);
  const gdouble middle = component == 0 && deep ? 110 : 128, noise = component == 0 ? 6 : 1;
  const gdouble swing = component == 0 ? (deep ? 60 : 90) : (deep ? 12 : 36);
  g_autofree gdouble *across = g_new (gdouble, width);

  for (gint x = 0; x < width; x++)
    across[x] = sin (x / (29.0 + 13 * component) + component);
  for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&picture->info, component); y++) {
    const gdouble down = cos (y / (47.0 - 11 * component));

    for (gint x = 0; x < width; x++) {
      const gdouble value = middle + swing * (across[x] + down) / 2 +
          noise * (gint32) g_rand_int (random) / G_MAXINT32;

      if (deep)
        *(guint16 *) locate (picture, component, x, y) = (guint16) (value * 4) << 6;
      else
        *(guint8 *) locate (picture, component, x, y) = (guint8) value;
    }
  }
}

void
bench_picture_draw (BenchPicture *picture)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint component = 0; component < 3; component++)
    draw_component (picture, component, random);
}

#include "colour.h"

#include "../shader/facts.h"

static gboolean
is_limited (const GstVideoInfo *info)
{
  return gst_gpu_facts_range (info) == GST_VIDEO_COLOR_RANGE_16_235;
}

static gboolean
is_cosited (const GstVideoInfo *info, guint axis)
{
  const guint subsampled = axis == 0 ? info->finfo->w_sub[1] : info->finfo->h_sub[1];
  return subsampled &&
      (info->chroma_site &
          (axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_V_COSITED));
}

gboolean
gst_gpu_colour_is_rgb (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_IS_RGB (info) && GST_VIDEO_INFO_N_PLANES (info) == 1 && !is_limited (info);
}

gboolean
gst_gpu_colour_is_same (const GstVideoInfo *a, const GstVideoInfo *b)
{
  return a->finfo == b->finfo && is_limited (a) == is_limited (b) &&
      (GST_VIDEO_INFO_IS_RGB (a) || a->colorimetry.matrix == b->colorimetry.matrix) &&
      is_cosited (a, 0) == is_cosited (b, 0) && is_cosited (a, 1) == is_cosited (b, 1);
}

void
gst_gpu_colour_info_rgb (GstVideoInfo *info, gint width, gint height)
{
  gst_video_info_set_format (info, GST_VIDEO_FORMAT_RGBA64_LE, width, height);
}

void
gst_gpu_colour_info_like (GstVideoInfo *info, const GstVideoInfo *model, gint width, gint height)
{
  gst_video_info_set_format (info, GST_VIDEO_INFO_FORMAT (model), width, height);
  info->colorimetry = model->colorimetry;
  info->chroma_site = model->chroma_site;
}

/* Sample value = offset + scale * (matrix * RGB). */
typedef struct {
  gdouble matrix[3][3];
  gint offset[GST_VIDEO_MAX_COMPONENTS];
  gint scale[GST_VIDEO_MAX_COMPONENTS];
} Encoding;

static Encoding
encoding_of (const GstVideoInfo *info)
{
  Encoding encoding = { .matrix = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };

  if (GST_VIDEO_INFO_IS_YUV (info)) {
    gdouble kr, kb;
    if (!gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb))
      gst_video_color_matrix_get_Kr_Kb (GST_VIDEO_COLOR_MATRIX_BT709, &kr, &kb);
    const gdouble kg = 1 - kr - kb, u = 0.5 / (1 - kb), v = 0.5 / (1 - kr);
    encoding = (Encoding) {
      .matrix = { { kr, kg, kb }, { -kr * u, -kg * u, 0.5 }, { 0.5, -kg * v, -kb * v } },
    };
  } else if (GST_VIDEO_INFO_N_PLANES (info) > 1) {
    encoding = (Encoding) { 0 };
    for (guint component = 0; component < 3; component++)
      encoding.matrix[GST_VIDEO_INFO_COMP_PLANE (info, component)][component] = 1;
  }
  gst_video_color_range_offsets (
      gst_gpu_facts_range (info), info->finfo, encoding.offset, encoding.scale);
  return encoding;
}

static GstGpuColourConstants
layout_of (const GstVideoInfo *info)
{
  const GstVideoFormatInfo *format = info->finfo;
  const guint depth = format->depth[0];

  return (GstGpuColourConstants) {
    .subsampling = { 1 << format->w_sub[1], 1 << format->h_sub[1] },
    .cosited = { is_cosited (info, 0), is_cosited (info, 1) },
    .n_planes = (gint32) format->n_planes,
    .has_alpha = GST_VIDEO_INFO_HAS_ALPHA (info),
    .highest = (gfloat) ((1 << depth) - 1),
    .step = (gfloat) (1 << format->shift[0]) / (depth > 8 ? 65535.0F : 255.0F),
  };
}

GstGpuColourConstants
gst_gpu_colour_from_rgb (const GstVideoInfo *info)
{
  const Encoding encoding = encoding_of (info);
  GstGpuColourConstants constants = layout_of (info);

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 3; column++)
      constants.rows[row][column] = (gfloat) (encoding.matrix[row][column] * encoding.scale[row]);
    constants.rows[row][3] = (gfloat) encoding.offset[row];
  }
  return constants;
}

static gdouble
cofactor (const gdouble m[3][3], guint row, guint column)
{
  const guint r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3, c2 = (column + 2) % 3;
  return m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
}

GstGpuColourConstants
gst_gpu_colour_to_rgb (const GstVideoInfo *info)
{
  const Encoding encoding = encoding_of (info);
  GstGpuColourConstants constants = layout_of (info);
  gdouble determinant = 0;

  for (guint column = 0; column < 3; column++)
    determinant += encoding.matrix[0][column] * cofactor (encoding.matrix, 0, column);

  for (guint colour = 0; colour < 3; colour++) {
    gdouble offset = 0;
    for (guint sample = 0; sample < 3; sample++) {
      const gdouble weight =
          cofactor (encoding.matrix, sample, colour) / determinant / encoding.scale[sample];
      constants.rows[colour][sample] = (gfloat) (weight / constants.step);
      offset -= weight * encoding.offset[sample];
    }
    constants.rows[colour][3] = (gfloat) offset;
  }
  return constants;
}

#include "colour.h"

#include "../shader/facts.h"
#include <gst/gpubridge/internal/format/colorimetry.h>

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
  return GST_VIDEO_INFO_IS_RGB (info) && GST_VIDEO_INFO_N_PLANES (info) == 1 &&
      GST_VIDEO_INFO_HAS_ALPHA (info) && !is_limited (info) &&
      gst_gpu_pixel_format_unpack (info->finfo) == info->finfo;
}

gboolean
gst_gpu_colour_is_same (const GstVideoInfo *a, const GstVideoInfo *b)
{
  return a->finfo == b->finfo && is_limited (a) == is_limited (b) &&
      (!GST_VIDEO_INFO_IS_YUV (a) || a->colorimetry.matrix == b->colorimetry.matrix) &&
      gst_gpu_colorimetry_keeps_light (&a->colorimetry, &b->colorimetry) &&
      is_cosited (a, 0) == is_cosited (b, 0) && is_cosited (a, 1) == is_cosited (b, 1);
}

gboolean
gst_gpu_colour_fits_rgba8 (const GstVideoInfo *info, const GstVideoInfo *seen)
{
  return !GST_VIDEO_INFO_IS_YUV (info) && info->finfo->depth[0] == 8 && !is_limited (info) &&
      gst_gpu_colorimetry_keeps_light (&info->colorimetry, &seen->colorimetry);
}

void
gst_gpu_colour_set_rgb (GstVideoInfo *info)
{
  info->finfo = gst_video_format_get_info (GST_VIDEO_FORMAT_RGBA64_LE);
  info->colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  info->colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
}

void
gst_gpu_colour_set_planes (GstVideoInfo *info, const GstVideoInfo *model)
{
  info->finfo = gst_gpu_pixel_format_unpack (model->finfo);
  info->colorimetry = model->colorimetry;
  info->chroma_site = model->chroma_site;
}

void
gst_gpu_colour_take_light (GstVideoInfo *info, const GstVideoInfo *model)
{
  info->colorimetry.transfer = model->colorimetry.transfer;
  info->colorimetry.primaries = model->colorimetry.primaries;
}

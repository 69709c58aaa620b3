#include "factsource.h"

const GstVideoInfo *
facts_video (const GstGpuFactsSide *side)
{
  return side->info && side->info->is_video ? &side->info->video : NULL;
}

GstVideoColorRange
gst_gpu_facts_range (const GstVideoInfo *video)
{
  if (video->colorimetry.range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    return video->colorimetry.range;
  return GST_VIDEO_INFO_IS_YUV (video) ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255;
}

gdouble
facts_pixel_aspect (const GstGpuFactsSide *side)
{
  const GstVideoInfo *video = facts_video (side);

  return video && video->par_n > 0 && video->par_d > 0 ? (gdouble) video->par_n / video->par_d : 1;
}

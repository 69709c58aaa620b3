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

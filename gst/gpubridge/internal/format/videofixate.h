/* Chooses the caps of output video: of those that the peer downstream takes and that would be true
 * of the pixels, the ones that lose least. */
#pragma once

#include "videosize.h"

#include <gst/video/video.h>

/* The output that would be made if downstream took anything. Its format, matrix, range and chroma
 * siting can be converted to any other. */
typedef struct {
  /* The caps and info of the input, if it is video. The output has its other fields. */
  const GstStructure *input_caps;
  const GstVideoInfo *input;
  /* Optional: fixed fields that go before the input's. */
  const GstStructure *declared;
  const GstVideoFormatInfo *format;
  GstGpuVideoSize size;
  /* The transfer function and the primaries can be converted too. */
  gboolean converts_light;
} GstGpuVideoTarget;

/* Fixed caps from @offers, which have no features and list their formats and sizes. If none will
 * do, @error says what stands in the way of the nearest, unless @offers are empty. */
GstCaps *gst_gpu_video_fixate (
    const GstGpuVideoTarget *target, const GstCaps *offers, GError **error);

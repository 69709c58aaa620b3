/* Chooses the caps of output video: the nearest to a target that the peer downstream takes. */
#pragma once

#include <gst/video/video.h>

/* The output that would be made if downstream took anything. */
typedef struct {
  /* The caps and info of the input, if it is video. The output has its other fields. */
  const GstStructure *input_caps;
  const GstVideoInfo *input;
  /* Optional: fields that go before the input's. */
  const GstStructure *preferred;
  const GstVideoFormatInfo *format;
  /* 0 if nothing tells. */
  gint width;
  gint height;
  /* The picture is stretched to the output's size, so the pixels' shape makes up for a new one. */
  gboolean stretches;
} GstGpuVideoTarget;

/* Fixed caps from @offers, which have no features and list their formats. NULL if there are none,
 * or if neither they nor @target tell a size. */
GstCaps *gst_gpu_video_fixate (const GstGpuVideoTarget *target, const GstCaps *offers);

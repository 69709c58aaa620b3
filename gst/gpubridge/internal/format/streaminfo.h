/* What a pad carries, in whichever memory: video or arrays. */
#pragma once

#include "arrayinfo.h"
#include "mosaic.h"
#include "orientation.h"
#include "pixelformat.h"

typedef struct {
  gboolean is_video;
  GstVideoInfo video;
  /* The brightest light of HDR video in cd/m2, as far as the caps tell. */
  gdouble peak;
  /* With a depth, the video is a mosaic, which @video describes as grey. */
  GstGpuMosaic mosaic;
  GstGpuArrayInfo array;
  /* What the stream's tag asks for. Caps do not say, so it is set by whoever follows the tags. */
  GstGpuOrientation orientation;
} GstGpuStreamInfo;

/* Caps of anything else, such as a decompressor's, describe arrays of bytes. */
gboolean gst_gpu_stream_info_from_caps (
    GstGpuStreamInfo *info, const GstCaps *caps, GError **error);

/* The bytes in each buffer, or 0 if that varies. */
gsize gst_gpu_stream_info_size (const GstGpuStreamInfo *info);

/* For messages: "NV12 video (2 planes)" or "an array of float32 [0,28,28]". */
gchar *gst_gpu_stream_info_describe (const GstGpuStreamInfo *info);

/* What a pad carries, as far as a shader cares: frames or arrays, in whichever memory. */
#pragma once

#include "shader/facts.h"
#include "shader/role.h"

#include <gst/gpubridge/internal/arrayinfo.h>

typedef struct {
  gboolean is_video;
  GstVideoInfo video;
  GstGpuArrayInfo array;
} GstGpuMedia;

gboolean gst_gpu_media_from_caps (GstGpuMedia *media, const GstCaps *caps, GError **error);

/* For messages: "NV12 video (2 planes)" or "an array of float32 [0,28,28]". */
gchar *gst_gpu_media_describe (const GstGpuMedia *media);

/* The facts of one buffer, which has @size bytes if it is an array. They point into @media. */
GstGpuFactsSide gst_gpu_media_facts (const GstGpuMedia *media, gsize size);

/* Bytes in a buffer that stands for all, where no real one is at hand yet. */
gsize gst_gpu_media_sample_size (const GstGpuMedia *media);

/* The plugin's debug category, "vulkancompute". */
GST_DEBUG_CATEGORY_EXTERN (gst_gpu_compute_debug);

/* GstGpuSyncMeta: a point of a timeline, for others to read. */
#pragma once

#include "point.h"

/* GST_GPU_SYNC_META_API_TYPE, for the library beneath the public one. */
GType gst_gpu_sync_meta_api (void);
/* Adds a GstGpuSyncMeta that tells of @point, unless it is the zeroed point. */
void gst_gpu_sync_meta_add (GstBuffer *buffer, const GstGpuPoint *point);

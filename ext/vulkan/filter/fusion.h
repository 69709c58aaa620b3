/* Runs neighbouring layouts that work pixel by pixel, and the conversions around them, as one
 * dispatch. One thread at a time. */
#pragma once

#include "iolayout.h"
#include "program.h"

typedef struct _GstGpuFusion GstGpuFusion;

/* How many layouts from @io on can share a dispatch; 0 if that would gain nothing. */
guint gst_gpu_fusion_count_steps (const GstGpuIoLayout *io);

/* For that many. All arguments must outlive the result. */
GstGpuFusion *gst_gpu_fusion_new (
    GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io);
/* The GPU must be done with it. */
void gst_gpu_fusion_free (GstGpuFusion *fusion);

/* To call, with an empty list, once the steps' variants have been dropped. */
void gst_gpu_fusion_trim (GstGpuFusion *fusion);

/* Compiles the steps together, unless it has. @steps has a launch for each, of which only the
 * variant counts. If this returns FALSE, they must run apart. */
gboolean gst_gpu_fusion_prepare (GstGpuFusion *fusion, const GstGpuLaunch *steps);

/* After that, adds the dispatch to the list and appends its frame to @outputs. The images and
 * groups of @steps are not needed. */
gboolean gst_gpu_fusion_launch (GstGpuFusion *fusion, const GstGpuLaunch *steps,
    GstGpuAllocation *input, gboolean interlaced, GstGpuDataList *outputs, GError **error);

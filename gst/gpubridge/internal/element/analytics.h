/* Moves the results in a GstAnalyticsRelationMeta with the picture. GStreamer only scales them. */
#pragma once

#include <gst/gpubridge/internal/format/orientation.h>

gboolean gst_gpu_analytics_is_meta (const GstMeta *meta);

/* Applies @orientation to the boxes and masks in @meta, whose picture was @width by @height.
 * Nothing else may be using @meta. Ids and relations stay as they are. */
void gst_gpu_analytics_orient (
    GstMeta *meta, GstGpuOrientation orientation, gint width, gint height);

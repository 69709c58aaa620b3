/* Posts small results on the bus. */
#pragma once

#include <gst/gpubridge/internal/element/result.h>
#include <gst/gpubridge/internal/util/stats.h>
#include <gst/gpubridge/internal/vk/allocationcache.h>

/* Posts those of @results, an array of GstGpuResult, that are small, if any are, with the time of
 * @buffer. It waits for them, through @staging. */
gboolean gst_gpu_messages_post (GstElement *element, GstBuffer *buffer, const GArray *results,
    GstGpuAllocationCache *staging, GstGpuStats *stats, GError **error);

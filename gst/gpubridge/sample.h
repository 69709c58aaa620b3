/* Reading the samples and buffers that an application passes in. */
#pragma once

#include "internal/format/arrayinfo.h"
#include "internal/vk/allocation.h"

/* Reads the caps of @array, and sets @count to the elements in its buffer. */
gboolean gst_gpu_sample_inspect (
    GstSample *array, GstGpuArrayInfo *info, gsize *count, GError **error);

/* Borrowed. Fails, with the remedy, unless @buffer is in Vulkan memory of ours. */
GstGpuAllocation *gst_gpu_sample_get_allocation (GstBuffer *buffer, GError **error);

/* The contents of @buffer, mapped for as long as the result lives. */
GBytes *gst_gpu_sample_map_bytes (GstBuffer *buffer, GError **error);

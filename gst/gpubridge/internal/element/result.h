/* Results: what a shader writes besides the stream's output. Each rides with the buffer in a meta
 * that has no tags, and stays on the GPU. */
#pragma once

#include <gst/gpubridge/internal/format/streaminfo.h>
#include <gst/gpubridge/internal/format/part.h>
#include <gst/gpubridge/internal/vk/allocation.h>

typedef struct {
  /* Interned. */
  const gchar *name;
  GstGpuStreamInfo info;
  GstGpuData data;
  GstGpuPart part;
} GstGpuResult;

/* Adds a copy of @result to the writable @buffer, in place of any with the same name. */
void gst_gpu_result_attach (GstBuffer *buffer, const GstGpuResult *result);
/* The next result of @buffer, or NULL. @state starts as NULL. */
const GstGpuResult *gst_gpu_result_iterate (GstBuffer *buffer, gpointer *state);

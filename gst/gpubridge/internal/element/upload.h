/* The receiving end of a pad: turns each buffer, whatever its memory, into an allocation.
 *
 * Our own memory costs nothing. System memory is uploaded, and GPU memory that cannot be shared is
 * copied once. Use an upload from one thread at a time. */
#pragma once

#include <gst/gpubridge/internal/memory/methods.h>

/* For @caps at @pad. @cuda is set, and its trial has run, if CUDA will see the allocations. */
GstGpuEndpoint *gst_gpu_upload_new (GstPad *pad, const GstCaps *caps, GstGpuDevice *device,
    GstCudaContext *cuda, GstGpuStats *stats, GError **error);

/* Sets @data to the contents of @buffer on the GPU. Others may be reading it: never write to it. */
gboolean gst_gpu_upload_perform (
    GstGpuEndpoint *upload, GstBuffer *buffer, GstGpuData *data, GError **error);

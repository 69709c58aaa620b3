/* What the calls for applications share. */
#pragma once

#include "arrayinfo.h"
#include "pool.h"

#include <gst/gpubridge/gstgpucontext.h>

struct _GstGpuContext {
  GObject parent;

  GstGpuDevice *device;
  /* NULL unless the context was made for CUDA. */
  struct _GstGpuLane *lane;
  GstGpuPool *arrays;
  GstGpuPool *staging;
  GstGpuStats stats;

  /*< private >*/
  GMutex lock;
  GQueue frame_pools;
};

/* Fails unless @context can make memory at @location. */
gboolean gst_gpu_context_check_location (
    GstGpuContext *context, GstGpuLocation location, GError **error);
/* Fails, with the remedy, if @allocation is on another device. */
gboolean gst_gpu_context_check_device (
    GstGpuContext *context, const GstGpuAllocation *allocation, GError **error);

/* Fails for a format that cannot be on the GPU. */
GstCaps *gst_gpu_frame_caps (const GstVideoInfo *info, GError **error);
GstGpuAllocation *gst_gpu_context_acquire_frame (
    GstGpuContext *context, const GstVideoInfo *info, GstGpuSide writer, GError **error);

/* A sample that shows @data at @location, ready for @access. Takes @caps, of system memory. */
GstSample *gst_gpu_context_present (GstGpuContext *context, const GstGpuData *data, GstCaps *caps,
    GstGpuLocation location, GstGpuAccess access, GError **error);

/* Reads the caps of @array, and sets @count to the elements in its buffer. */
gboolean gst_gpu_array_inspect (
    GstSample *array, GstGpuArrayInfo *info, gsize *count, GError **error);

/* Borrowed. Fails, with the remedy, unless @buffer is in Vulkan memory of ours. */
GstGpuAllocation *gst_gpu_buffer_get_allocation (GstBuffer *buffer, GError **error);

/* The CUDA ordinal of the GPU that @buffer, in CUDA memory, is on. */
gint gst_gpu_buffer_get_cuda_device (GstBuffer *buffer);

/* The contents of @buffer, mapped for as long as the result lives. */
GBytes *gst_gpu_buffer_map_bytes (GstBuffer *buffer, GError **error);

/* What the calls for applications need of a context. */
#pragma once

#include "internal/memory/methods.h"

typedef struct _GstGpuContext GstGpuContext;

struct _GstGpuContext {
  GObject parent;

  GstGpuDevice *device;
  /* By GstGpuLocation. CUDA's is NULL unless the context was made for it. */
  GstGpuEndpoint *endpoints[GST_GPU_LOCATION_CUDA + 1];
  GstGpuAllocationCache *arrays;
  /* That of the CPU's endpoint. */
  GstGpuAllocationCache *staging;
  GstGpuStats stats;

  /*< private >*/
  GMutex lock;
  GQueue frame_caches;
};

/* Fails unless @context can make memory at @location. */
gboolean gst_gpu_context_check_location (
    GstGpuContext *context, GstGpuLocation location, GError **error);
/* Fails, with the remedy, if @allocation is on another device. */
gboolean gst_gpu_context_check_device (
    GstGpuContext *context, const GstGpuAllocation *allocation, GError **error);

/* Fails for a format that cannot be on the GPU. */
GstCaps *gst_gpu_context_frame_caps (
    const GstVideoInfo *info, GstGpuLocation location, GError **error);
GstGpuAllocation *gst_gpu_context_acquire_frame (
    GstGpuContext *context, const GstVideoInfo *info, GstGpuWriter writer, GError **error);

/* A sample that shows @data at @location, ready for @access. Takes @caps, of system memory. */
GstSample *gst_gpu_context_present (GstGpuContext *context, const GstGpuData *data, GstCaps *caps,
    GstGpuLocation location, GstGpuAccess access, GError **error);

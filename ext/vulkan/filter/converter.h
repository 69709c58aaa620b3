/* Copies frames between formats and colorimetries on the GPU. One thread at a time. */
#pragma once

#include "colour.h"

#include <gst/gpubridge/internal/compute/commandlist.h>

/* The conversion shaders, compiled when first needed. @device must outlive it. */
typedef struct _GstGpuConverter GstGpuConverter;

GstGpuConverter *gst_gpu_converter_new (GstGpuDevice *device);
/* The GPU must be done with it. */
void gst_gpu_converter_free (GstGpuConverter *converter);

/* The way from one kind of frame to another of the same size: a plain copy if they are alike. */
typedef struct _GstGpuConversion GstGpuConversion;

/* @converter must outlive the result. */
GstGpuConversion *gst_gpu_converter_new_conversion (
    GstGpuConverter *converter, const GstVideoInfo *from, const GstVideoInfo *to, GError **error);
/* The GPU must be done with it. */
void gst_gpu_converter_free_conversion (GstGpuConversion *conversion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuConversion, gst_gpu_converter_free_conversion)

/* A frame of @info that never leaves the device. */
GstGpuAllocation *gst_gpu_converter_new_scratch (
    GstGpuDevice *device, const GstVideoInfo *info, GError **error);

#define GST_GPU_CONVERSION_STAGES 2

/* Adds the work to @list, from @stage on. */
gboolean gst_gpu_converter_convert (GstGpuConversion *conversion, GstGpuAllocation *from,
    GstGpuAllocation *to, GstGpuCommandList *list, guint stage, GError **error);

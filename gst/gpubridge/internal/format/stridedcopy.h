/* A copy that makes a strided array dense. */
#pragma once

#include "arrayinfo.h"

/* Runs of @run bytes, arranged in up to GST_GPU_ARRAY_MAX_DIMS dimensions. Steps are in bytes. */
typedef struct {
  guintptr start;
  gsize run;
  guint n_dims;
  gsize dims[GST_GPU_ARRAY_MAX_DIMS];
  gint64 steps[GST_GPU_ARRAY_MAX_DIMS];
} GstGpuStridedCopy;

/* The fewest and longest runs that hold an array. @strides, in elements, may be NULL. */
gboolean gst_gpu_strided_copy_init (GstGpuStridedCopy *runs, const GstGpuArrayInfo *info,
    guintptr start, const gint64 *strides, GError **error);

/* Copies runs that are in system memory to @dest, one after the other. */
void gst_gpu_strided_copy_run (const GstGpuStridedCopy *runs, guint8 *dest);

/* A compute pipeline from SPIR-V, for any plugin that runs a shader. One thread at a time. */
#pragma once

#include "descriptors.h"

typedef struct {
  /* Valid for Vulkan 1.2, with no capability that the device lacks. */
  GBytes *spirv;
  const gchar *entry_point;
  guint workgroup_size[3];
  /* Bytes of workgroup memory. */
  guint64 shared_size;
  /* Optional: lets a one-dimensional dispatch have more groups than the device allows along x. It
   * changes the code to see one long row where there are rows of GST_GPU_MAX_GROUPS and a shorter
   * one, whose length is the base along z. */
  GBytes *(*fold) (GBytes *spirv, const guint workgroup_size[3]);
  /* Interned, for the log. */
  const gchar *name;
} GstGpuPipelineCode;

typedef struct _GstGpuPipeline GstGpuPipeline;

/* @descriptors, and what @code points to, must outlive the result. */
GstGpuPipeline *gst_gpu_pipeline_new (
    GstGpuDescriptors *descriptors, const GstGpuPipelineCode *code, GError **error);
/* The GPU must be done with it. */
void gst_gpu_pipeline_free (GstGpuPipeline *pipeline);

/* Adds a dispatch to @list, unless it has no groups. */
gboolean gst_gpu_pipeline_dispatch (GstGpuPipeline *pipeline, GstGpuCommandList *list, guint stage,
    const GstGpuResource *resources, gconstpointer push, const guint64 groups[3], GError **error);

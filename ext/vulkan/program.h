/* A shader on a device: its pipelines, made when first needed and kept until trimmed.
 * One thread at a time. */
#pragma once

#include "descriptors.h"
#include "shader/kernel.h"

typedef struct _GstGpuProgram GstGpuProgram;

/* One pass with one set of specialisation constants. */
typedef struct {
  guint pass;
  GstGpuKernel *kernel;

  /*< private >*/
  GBytes *key;
  VkPipeline plain;
  VkPipeline folded;
} GstGpuPipeline;

/* @device must outlive the program. */
GstGpuProgram *gst_gpu_program_new (GstGpuDevice *device, GstGpuShader *shader, GError **error);
GstGpuProgram *gst_gpu_program_ref (GstGpuProgram *program);
/* Before the last reference goes, the GPU must be done with the program. */
void gst_gpu_program_unref (GstGpuProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuProgram, gst_gpu_program_unref)

/* Borrowed until gst_gpu_program_trim() drops it. */
GstGpuPipeline *gst_gpu_program_get_pipeline (GstGpuProgram *program, const GstGpuParams *params,
    guint pass, const GstGpuFacts *facts, GError **error);

/* Drops the pipelines, and returns TRUE, if changing constants have piled them up. @script must be
 * empty. */
gboolean gst_gpu_program_trim (GstGpuProgram *program, GstGpuScript *script);

/* All that one dispatch is given. */
typedef struct {
  GstGpuPipeline *pipeline;
  /* One for each of the shader's bindings. */
  const GstGpuResource *resources;
  gconstpointer push;
  guint64 groups[3];
} GstGpuLaunch;

/* Sets the groups of @launch to the fewest that make up @invocations. */
void gst_gpu_launch_cover (GstGpuLaunch *launch, const guint64 invocations[3]);

/* Adds the dispatch to @script, unless it has no groups. */
gboolean gst_gpu_program_launch (GstGpuProgram *program, const GstGpuLaunch *launch,
    GstGpuScript *script, guint stage, GError **error);

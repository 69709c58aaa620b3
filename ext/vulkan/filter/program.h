/* A shader on a device: its pipelines, made when first needed and kept until trimmed.
 * One thread at a time. */
#pragma once

#include "../shader/code.h"
#include <gst/gpubridge/internal/compute/pipeline.h>

typedef struct _GstGpuProgram GstGpuProgram;

/* One pass with one set of specialisation constants. */
typedef struct {
  guint pass;
  GstGpuCode *kernel;

  /*< private >*/
  GstGpuProgram *program;
  GBytes *key;
  /* One for each set of formats that its storage images have had to declare. */
  GPtrArray *builds;
} GstGpuVariant;

/* @device must outlive the program. */
GstGpuProgram *gst_gpu_program_new (GstGpuDevice *device, GstGpuShader *shader, GError **error);
GstGpuProgram *gst_gpu_program_ref (GstGpuProgram *program);
/* Before the last reference goes, the GPU must be done with the program. */
void gst_gpu_program_unref (GstGpuProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuProgram, gst_gpu_program_unref)

/* Borrowed until gst_gpu_program_trim() drops it. */
GstGpuVariant *gst_gpu_program_get_variant (GstGpuProgram *program, const GstGpuParams *params,
    guint pass, const GstGpuFacts *facts, GError **error);

/* Drops the pipelines, and returns TRUE, if changing constants have piled them up. @list must be
 * empty. */
gboolean gst_gpu_program_trim (GstGpuProgram *program, GstGpuCommandList *list);

/* All that one dispatch is given. */
typedef struct {
  GstGpuVariant *variant;
  /* One for each of the shader's bindings. */
  const GstGpuResource *resources;
  gconstpointer push;
  guint64 groups[3];
} GstGpuLaunch;

/* Sets the groups of @launch to the fewest that make up @invocations. */
void gst_gpu_program_cover (GstGpuLaunch *launch, const guint64 invocations[3]);

/* Adds the dispatch to @list, unless it has no groups. */
gboolean gst_gpu_program_launch (
    const GstGpuLaunch *launch, GstGpuCommandList *list, guint stage, GError **error);

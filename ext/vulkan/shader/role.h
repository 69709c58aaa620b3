/* What a binding is for: the table of roles, and the `bind` text that gives them out. */
#pragma once

#include "shader.h"
#include "table.h"

#include <gst/gpubridge/internal/vk/allocation.h>

#define GST_GPU_NO_PAD (-1)

typedef enum {
  GST_GPU_ROLE_INPUT,
  GST_GPU_ROLE_OUTPUT,
  GST_GPU_ROLE_PREVIOUS_OUTPUT,
  GST_GPU_ROLE_PREVIOUS_INPUT,
  GST_GPU_ROLE_NEXT_INPUT,
  GST_GPU_ROLE_RESULT,
  GST_GPU_ROLE_STATE,
  GST_GPU_ROLE_ALPHA,
  GST_GPU_ROLE_BUFFER,
  GST_GPU_ROLE_COMPOSITION,
  GST_GPU_ROLE_REGIONS,
  GST_GPU_ROLE_FILE,
  GST_GPU_ROLE_TEMP,
  GST_GPU_ROLE_SAMPLER,
  GST_GPU_ROLE_PARAMS,
} GstGpuRoleKind;

typedef struct {
  /* As `bind` spells it, or NULL if `bind` has no say. One that ends in a colon takes a path
   * or a name. */
  const gchar *name;
  /* Whether the shader may, or must, write the binding. */
  gboolean may_write;
  gboolean must_write;
  /* It binds a frame or array of the stream; and that has the output's format and size. */
  gboolean is_streamed;
  gboolean like_output;
  /* It carries something from one buffer to another, or to the application: none may be dropped. */
  gboolean needs_every_buffer;
  /* It shows something of the frame that another binding has. */
  gboolean has_owner;
} GstGpuRoleInfo;

/* Indexed by GstGpuRoleKind. */
extern const GstGpuRoleInfo gst_gpu_role_infos[];

typedef struct {
  GstGpuRoleKind kind;
  /* Whether `bind` gave it. */
  gboolean is_named;
  /* The sink pad that `bind` names for an input, or GST_GPU_NO_PAD. */
  gint pad;
  /* The binding whose frame it shows, or -1 if there is none of that name. */
  gint owner;
  /* Of a file. */
  gchar *path;
  GstGpuTable *table;
} GstGpuRole;

/* A checked role for each binding of @shader: from @bind, else from its //gst:bind line, else from
 * what its code reads and writes. @bind is for all of @chain, of which @shader is a step. No file
 * is read. */
GstGpuRole *gst_gpu_role_assign_all (
    const GstGpuShader *shader, const GstGpuShader *chain, const gchar *bind, GError **error);
void gst_gpu_role_free_all (GstGpuRole *roles, const GstGpuShader *shader);

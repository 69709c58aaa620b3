/* The insides of blocks: as arrays for storage buffers, and as parameters for the rest. */
#pragma once

#include "../spirv/indexing.h"
#include "shader.h"

/* One pass while it is reflected. */
typedef struct {
  GstGpuShader *shader;
  GstGpuPass *pass;
  spvc_compiler compiler;
  const Module *module;
  /* From access_find(). */
  const guint8 *access;
  /* From indexing_find(). */
  const guint8 *indexed;
} Reflection;

guint layout_block_size (const Reflection *self, guint32 block);

/* @array_name is set to the name of the member that holds the elements, or "". The caller owns the
 * layout's fields. */
GstGpuBufferLayout layout_of_buffer (
    const Reflection *self, guint32 block, const gchar **array_name);

/* Declares the members of @block as parameters, and adds their places to @placements. @name stands
 * in for a member that has none. */
gboolean layout_declare_members (
    const Reflection *self, guint32 block, const gchar *name, GArray *placements, GError **error);

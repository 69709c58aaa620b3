/* A shader with the role of each binding and the element's other settings: all that can be known
 * before there are caps. Immutable, so any thread may use it. */
#pragma once

#include "media.h"
#include "shader/role.h"
#include "shader/watch.h"

typedef enum {
  GST_GPU_PLANES_AUTO,
  GST_GPU_PLANES_RGB,
  GST_GPU_PLANES_EACH,
} GstGpuPlanes;

/* The element's properties of the same names, and a watch that gets the files that are read. */
typedef struct {
  const gchar *bind;
  GstGpuPlanes planes;
  const gchar *output_dims;
  const gchar *workgroups;
  GstGpuWatch *watch;
} GstGpuRecipeOptions;

typedef struct {
  GstGpuShader *shader;
  /* One for each of the shader's bindings. */
  GstGpuRole *roles;
  GstGpuPlanes planes;

  /* The first binding of the output. Only video has more, one a plane. */
  guint output;
  gboolean makes_video;
  /* The pad whose buffer the output starts as, or GST_GPU_NO_PAD. Unless @needs_original, the
   * shader only draws on it, and starts from zeros where the input is of another kind. */
  gint original;
  gboolean needs_original;

  /* The dimensions alone count, and only with @has_output_dims. */
  gboolean has_output_dims;
  GstGpuArrayInfo output_dims;
  /* All 0 unless given. */
  guint64 workgroups[3];
} GstGpuRecipe;

/* Decides the roles and reads the files that `bind` names. */
GstGpuRecipe *gst_gpu_recipe_new (
    GstGpuShader *shader, const GstGpuRecipeOptions *options, GError **error);
GstGpuRecipe *gst_gpu_recipe_ref (GstGpuRecipe *recipe);
void gst_gpu_recipe_unref (GstGpuRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuRecipe, gst_gpu_recipe_unref)

/* How many of the images, or else of the buffers, have the role @kind. */
guint gst_gpu_recipe_count (const GstGpuRecipe *recipe, GstGpuRoleKind kind, gboolean images);

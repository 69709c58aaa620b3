/* A shader with the role of each binding and the element's other settings: all that can be known
 * before there are caps. Immutable, so any thread may use it. */
#pragma once

#include "../shader/role.h"
#include "../shader/watch.h"
#include <gst/gpubridge/internal/format/arrayinfo.h>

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
} GstGpuBindingMapOptions;

typedef struct _GstGpuBindingMap GstGpuBindingMap;

struct _GstGpuBindingMap {
  GstGpuShader *shader;
  /* That of the next step of a chain. */
  GstGpuBindingMap *next;
  /* One for each of the shader's bindings. */
  GstGpuRole *roles;
  GstGpuPlanes planes;

  /* The first binding of the output. Only video has more, one a plane. */
  guint output;
  gboolean makes_video;
  /* The output is a block in which a count says how many of the rows after it are filled. */
  gboolean is_counted;
  /* The pad whose buffer the output starts as, or GST_GPU_NO_PAD. Unless @needs_original, the
   * shader only draws on it, and starts from zeros where the input is of another kind. */
  gint original;
  gboolean needs_original;

  /* It is the one step of its chain that gets `output-dims`, and the size that downstream wants. */
  gboolean sets_size;
  /* The dimensions alone count, and only with @has_output_dims. */
  gboolean has_output_dims;
  GstGpuArrayInfo output_dims;
  /* All 0 unless given. */
  guint64 workgroups[3];
};

/* Decides the roles and reads the files that `bind` names. */
GstGpuBindingMap *gst_gpu_binding_map_new (
    GstGpuShader *shader, const GstGpuBindingMapOptions *options, GError **error);
GstGpuBindingMap *gst_gpu_binding_map_ref (GstGpuBindingMap *map);
void gst_gpu_binding_map_unref (GstGpuBindingMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuBindingMap, gst_gpu_binding_map_unref)

/* How many of the images, or else of the buffers, have the role @kind. */
guint gst_gpu_binding_map_count (const GstGpuBindingMap *map, GstGpuRoleKind kind, gboolean images);

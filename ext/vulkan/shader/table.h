/* The contents of a `file:` input, to be bound as a storage buffer.
 *
 * A .npy file gives its array, row-major and in the host's byte order. A .cube file gives float32
 * values in rows of three, which docs/shaders.md describes. */
#pragma once

#include <gst/gpubridge/gstgpuarrayinfo.h>
#include <gst/gpubridge/gstgpuerror.h>

typedef struct {
  GstGpuArrayInfo info;
  GBytes *data;
} GstGpuTable;

/* What the first rows of a .cube file's table say. */
typedef struct {
  /* The entries of the 1D table and the edge length of the 3D table, or 0 for none. */
  guint sizes[2];
  /* Either has a domain other than 0 to 1. */
  gboolean has_domain;
} GstGpuCubeShape;

/* The format is told by content. Errors name the file and, for a .cube, the line. */
GstGpuTable *gst_gpu_table_load (const gchar *path, GError **error);
/* Gives rows of three a fourth value of 0, as an array of vec3 has room for. */
void gst_gpu_table_pad_rows (GstGpuTable *table);
/* @table may be NULL, or hold anything. The sizes never claim more rows than it has. */
GstGpuCubeShape gst_gpu_table_get_cube_shape (const GstGpuTable *table);
void gst_gpu_table_free (GstGpuTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuTable, gst_gpu_table_free)

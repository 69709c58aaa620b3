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

/* The format is told by content. Errors name the file and, for a .cube, the line. */
GstGpuTable *gst_gpu_table_load (const gchar *path, GError **error);
/* Gives rows of three a fourth value of 0, as an array of vec3 has room for. */
void gst_gpu_table_pad_rows (GstGpuTable *table);
void gst_gpu_table_free (GstGpuTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuTable, gst_gpu_table_free)

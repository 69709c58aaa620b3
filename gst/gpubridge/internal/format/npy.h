/* NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "arrayinfo.h"

#define GST_GPU_NPY_MAGIC_SIZE 6

typedef struct {
  /* Booleans read as uint8, complex numbers as a last dimension of 2 and structured types as
   * records, each with a `descr`. Here a leading 0 means that the array is empty. */
  GstGpuArrayInfo info;
  /* Where the data starts, and its size. */
  gsize offset;
  gsize size;
  /* What gst_gpu_npy_normalize() undoes. Only @fortran_order needs the whole array at once. */
  gboolean swapped;
  gboolean fortran_order;
  gboolean is_complex;
} GstGpuNpyHeader;

/* One scalar of a record. Its kind is NumPy's letter, and the name is interned. */
typedef struct {
  const gchar *name;
  gchar kind;
  gsize size;
  gsize offset;
} GstGpuNpyField;

/* The first 4096 scalars, without padding, of the record that @descr describes; none if it is NULL
 * or no record. A complex number is two floats. */
GArray *gst_gpu_npy_list_fields (const gchar *descr);

/* Whether @data starts as a .npy does, as far as it goes. */
gboolean gst_gpu_npy_has_magic (const guint8 *data, gsize size);

/* Reads the header at the start of @data. If @size is too small to hold it, this fails without
 * setting @error, and @header->offset is the size with which to try again. */
gboolean gst_gpu_npy_parse_header (
    GstGpuNpyHeader *header, const guint8 *data, gsize size, GError **error);

/* Makes whole elements row-major and of the host's byte order, in place. */
void gst_gpu_npy_normalize (const GstGpuNpyHeader *header, guint8 *data, gsize size);

/* The header for an array of exactly the dimensions in @info, not of bfloat16. Its size does not
 * depend on the number of rows, so it can be written again in place. */
GBytes *gst_gpu_npy_make_header (const GstGpuArrayInfo *info);

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * GstGpuArrayType:
 * @GST_GPU_ARRAY_TYPE_UNKNOWN: not set
 * @GST_GPU_ARRAY_TYPE_UINT8: `uint8`
 * @GST_GPU_ARRAY_TYPE_UINT16: `uint16`
 * @GST_GPU_ARRAY_TYPE_UINT32: `uint32`
 * @GST_GPU_ARRAY_TYPE_UINT64: `uint64`
 * @GST_GPU_ARRAY_TYPE_INT8: `int8`
 * @GST_GPU_ARRAY_TYPE_INT16: `int16`
 * @GST_GPU_ARRAY_TYPE_INT32: `int32`
 * @GST_GPU_ARRAY_TYPE_INT64: `int64`
 * @GST_GPU_ARRAY_TYPE_FLOAT16: `float16`
 * @GST_GPU_ARRAY_TYPE_FLOAT32: `float32`
 * @GST_GPU_ARRAY_TYPE_FLOAT64: `float64`
 * @GST_GPU_ARRAY_TYPE_STRUCT: `struct`, records whose size is the caps' `stride`
 * @GST_GPU_ARRAY_TYPE_BFLOAT16: `bfloat16`, the upper half of a `float32`
 *
 * The type of an array's elements, which are in the host's byte order.
 */
typedef enum {
  GST_GPU_ARRAY_TYPE_UNKNOWN,
  GST_GPU_ARRAY_TYPE_UINT8,
  GST_GPU_ARRAY_TYPE_UINT16,
  GST_GPU_ARRAY_TYPE_UINT32,
  GST_GPU_ARRAY_TYPE_UINT64,
  GST_GPU_ARRAY_TYPE_INT8,
  GST_GPU_ARRAY_TYPE_INT16,
  GST_GPU_ARRAY_TYPE_INT32,
  GST_GPU_ARRAY_TYPE_INT64,
  GST_GPU_ARRAY_TYPE_FLOAT16,
  GST_GPU_ARRAY_TYPE_FLOAT32,
  GST_GPU_ARRAY_TYPE_FLOAT64,
  GST_GPU_ARRAY_TYPE_STRUCT,
  GST_GPU_ARRAY_TYPE_BFLOAT16,
} GstGpuArrayType;

#define GST_TYPE_GPU_ARRAY_TYPE (gst_gpu_array_type_get_type ())
GType gst_gpu_array_type_get_type (void);

#define GST_GPU_ARRAY_MAX_DIMS 8

/**
 * GstGpuArrayInfo:
 * @type: the type of the elements
 * @stride: the size of one element in bytes
 * @n_dims: the number of dimensions; 0 for a single value
 * @dims: the dimensions of one buffer, outermost first. A leading 0 means that the number of rows
 *   varies from buffer to buffer.
 * @descr: (nullable): an interned string with NumPy's type as a `.npy` header has it, where @type
 *   does not tell all: `'|b1'` for booleans, `'<c8'` or `'<c16'` for complex numbers, which are
 *   floats with a last dimension of 2, or the list of a record's fields
 *
 * What `tensor/strided` caps say: a dense, row-major array.
 */
typedef struct {
  GstGpuArrayType type;
  gsize stride;
  guint n_dims;
  gsize dims[GST_GPU_ARRAY_MAX_DIMS];
  const gchar *descr;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING - 1];
} GstGpuArrayInfo;

/**
 * gst_gpu_array_info_init:
 * @info: (out caller-allocates): the info to fill in
 * @type: the type of the elements. For records, set the stride afterwards.
 * @n_dims: the length of @dims, at most %GST_GPU_ARRAY_MAX_DIMS
 * @dims: (array length=n_dims) (nullable): the dimensions, or %NULL for one dimension whose length
 *   varies by buffer
 *
 * Describes an array. Any thread may call it.
 */
void gst_gpu_array_info_init (
    GstGpuArrayInfo *info, GstGpuArrayType type, guint n_dims, const gsize *dims);

/**
 * gst_gpu_array_info_from_caps:
 * @info: (out caller-allocates): the info to fill in
 * @caps: fixed `tensor/strided` caps, in any kind of memory
 * @error: (nullable): where to store the cause of a failure
 *
 * Reads the type and shape of an array. Caps without `dims` have one dimension whose length varies
 * by buffer. Any thread may call it.
 *
 * Returns: whether @caps describe an array
 */
gboolean gst_gpu_array_info_from_caps (GstGpuArrayInfo *info, const GstCaps *caps, GError **error);

/**
 * gst_gpu_array_info_to_caps:
 * @info: the array
 *
 * Makes caps for the array in system memory. Any thread may call it.
 *
 * Returns: (transfer full): fixed `tensor/strided` caps
 */
GstCaps *gst_gpu_array_info_to_caps (const GstGpuArrayInfo *info);

G_END_DECLS

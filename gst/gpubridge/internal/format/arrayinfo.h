/* Shapes and caps of arrays, beyond what applications need. A row is one step of the outermost
 * dimension; a single value counts as one row. */
#pragma once

#include <gst/gpubridge/internal/util/error.h>
#include <gst/gpubridge/gstgpuarrayinfo.h>

#define GST_GPU_ARRAY_CAPS "tensor/strided"

/* Values of `descr`. */
#define GST_GPU_DESCR_BOOL "'|b1'"
#define GST_GPU_DESCR_COMPLEX(float_size) \
  (G_BYTE_ORDER == G_LITTLE_ENDIAN ? ((float_size) == 4 ? "'<c8'" : "'<c16'") \
                                   : ((float_size) == 4 ? "'>c8'" : "'>c16'"))

/* In the order of GstGpuArrayType, with a zeroed one last. */
extern const GEnumValue gst_gpu_array_types[];

/* The word that caps use, such as "float32". */
const gchar *gst_gpu_array_type_name (GstGpuArrayType type);
GstGpuArrayType gst_gpu_array_type_from_name (const gchar *name);
/* In bytes; 0 for records. */
gsize gst_gpu_array_type_size (GstGpuArrayType type);
/* 'u', 'i', 'f', 'V' for records, or 'E' for bfloat16: NumPy's letters. */
gchar gst_gpu_array_type_kind (GstGpuArrayType type);
/* The type of @kind whose elements have @size bytes, or unknown. */
GstGpuArrayType gst_gpu_array_type_from_kind (gchar kind, gsize size);

/* Checks type, stride and dimensions, and that the size fits. The functions below that read an
 * info need one that has passed, as those from caps have. */
gboolean gst_gpu_array_info_validate (const GstGpuArrayInfo *info, GError **error);

/* What gst_gpu_array_info_from_caps() does, for the library beneath it. */
gboolean gst_gpu_array_info_read_caps (GstGpuArrayInfo *info, const GstCaps *caps, GError **error);
/* Sets the dimensions from text such as "0,28,28". NULL or "" is "0". */
gboolean gst_gpu_array_info_parse_dims (GstGpuArrayInfo *info, const gchar *text, GError **error);
/* For messages: "float32 [0,28,28]". */
gchar *gst_gpu_array_info_describe (const GstGpuArrayInfo *info);

/* Whether the last dimension holds a real and an imaginary part. */
gboolean gst_gpu_array_info_is_complex (const GstGpuArrayInfo *info);
/* Whether the number of rows varies by buffer. */
gboolean gst_gpu_array_info_varies (const GstGpuArrayInfo *info);
/* Elements and bytes in one row; never 0. */
gsize gst_gpu_array_info_row_length (const GstGpuArrayInfo *info);
gsize gst_gpu_array_info_row_size (const GstGpuArrayInfo *info);
/* Bytes in one buffer, or 0 if that varies. */
gsize gst_gpu_array_info_size (const GstGpuArrayInfo *info);
/* Sets @count to the elements in a buffer of @size bytes. Fails if that is not whole rows, or not
 * the size that the dimensions fix. */
gboolean gst_gpu_array_info_count (
    const GstGpuArrayInfo *info, gsize size, gsize *count, GError **error);

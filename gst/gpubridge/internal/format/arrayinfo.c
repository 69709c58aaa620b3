#include "arrayinfo.h"

const GEnumValue gst_gpu_array_types[] = {
  { GST_GPU_ARRAY_TYPE_UNKNOWN, "Not set", "unknown" },
  { GST_GPU_ARRAY_TYPE_UINT8, "8-bit unsigned integer", "uint8" },
  { GST_GPU_ARRAY_TYPE_UINT16, "16-bit unsigned integer", "uint16" },
  { GST_GPU_ARRAY_TYPE_UINT32, "32-bit unsigned integer", "uint32" },
  { GST_GPU_ARRAY_TYPE_UINT64, "64-bit unsigned integer", "uint64" },
  { GST_GPU_ARRAY_TYPE_INT8, "8-bit signed integer", "int8" },
  { GST_GPU_ARRAY_TYPE_INT16, "16-bit signed integer", "int16" },
  { GST_GPU_ARRAY_TYPE_INT32, "32-bit signed integer", "int32" },
  { GST_GPU_ARRAY_TYPE_INT64, "64-bit signed integer", "int64" },
  { GST_GPU_ARRAY_TYPE_FLOAT16, "16-bit floating point", "float16" },
  { GST_GPU_ARRAY_TYPE_FLOAT32, "32-bit floating point", "float32" },
  { GST_GPU_ARRAY_TYPE_FLOAT64, "64-bit floating point", "float64" },
  { GST_GPU_ARRAY_TYPE_STRUCT, "Records of `stride` bytes", "struct" },
  { GST_GPU_ARRAY_TYPE_BFLOAT16, "16-bit floating point with the range of float32", "bfloat16" },
  { 0 },
};

/* Both in the order of GstGpuArrayType. */
static const gchar type_kinds[] = "?uuuuiiiifffVE";
static const guint8 type_sizes[] = { 0, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 0, 2 };

static GstGpuArrayType
known (GstGpuArrayType type)
{
  return (guint) type <= GST_GPU_ARRAY_TYPE_BFLOAT16 ? type : GST_GPU_ARRAY_TYPE_UNKNOWN;
}

const gchar *
gst_gpu_array_type_name (GstGpuArrayType type)
{
  return gst_gpu_array_types[known (type)].value_nick;
}

GstGpuArrayType
gst_gpu_array_type_from_name (const gchar *name)
{
  for (const GEnumValue *value = gst_gpu_array_types; value->value_nick; value++) {
    if (g_strcmp0 (name, value->value_nick) == 0)
      return value->value;
  }
  return GST_GPU_ARRAY_TYPE_UNKNOWN;
}

gsize
gst_gpu_array_type_size (GstGpuArrayType type)
{
  return type_sizes[known (type)];
}

gchar
gst_gpu_array_type_kind (GstGpuArrayType type)
{
  return type_kinds[known (type)];
}

GstGpuArrayType
gst_gpu_array_type_from_kind (gchar kind, gsize size)
{
  for (guint type = GST_GPU_ARRAY_TYPE_UINT8; type <= GST_GPU_ARRAY_TYPE_BFLOAT16; type++) {
    if (type_kinds[type] == kind && type_sizes[type] == size)
      return type;
  }
  return kind == 'V' ? GST_GPU_ARRAY_TYPE_STRUCT : GST_GPU_ARRAY_TYPE_UNKNOWN;
}

gboolean
gst_gpu_array_info_validate (const GstGpuArrayInfo *info, GError **error)
{
  if (known (info->type) == GST_GPU_ARRAY_TYPE_UNKNOWN)
    return gst_gpu_invalid (error, "The array has no type: give one such as type=float32");
  if (info->type == GST_GPU_ARRAY_TYPE_STRUCT) {
    if (info->stride == 0 || info->stride > G_MAXINT)
      return gst_gpu_invalid (error, "type=struct needs `stride`, the size of a record in bytes");
  } else if (info->stride != gst_gpu_array_type_size (info->type)) {
    return gst_gpu_invalid (error, "Arrays are dense: %s cannot have a stride of %zu bytes",
        gst_gpu_array_type_name (info->type), info->stride);
  }
  if (info->n_dims > GST_GPU_ARRAY_MAX_DIMS)
    return gst_gpu_invalid (error, "An array has at most %d dimensions", GST_GPU_ARRAY_MAX_DIMS);

  gsize size = info->stride;
  for (guint i = 0; i < info->n_dims; i++) {
    /* Caps hold ints. A larger row count is written as varying. */
    if (i > 0 && (info->dims[i] == 0 || info->dims[i] > G_MAXINT))
      return gst_gpu_invalid (error,
          "Dimension %u of the array is %zu, but all after the first must be from 1 to %d", i + 1,
          info->dims[i], G_MAXINT);
    if (!g_size_checked_mul (&size, size, MAX (info->dims[i], 1)) || size > G_MAXSSIZE) {
      g_autofree gchar *text = gst_gpu_array_info_describe (info);
      return gst_gpu_invalid (error, "An array of %s is larger than any memory", text);
    }
  }
  return TRUE;
}

static gboolean
read_dims (GstGpuArrayInfo *info, const GValue *dims, GError **error)
{
  if (!GST_VALUE_HOLDS_ARRAY (dims))
    return gst_gpu_invalid (error, "In caps, `dims` is an array of ints, such as dims=<0,28,28>");

  info->n_dims = gst_value_array_get_size (dims);
  for (guint i = 0; i < MIN (info->n_dims, GST_GPU_ARRAY_MAX_DIMS); i++) {
    const GValue *dim = gst_value_array_get_value (dims, i);
    if (!G_VALUE_HOLDS_INT (dim) || g_value_get_int (dim) < 0)
      return gst_gpu_invalid (error, "Dimension %u in the caps is not an int from 0 up", i + 1);
    info->dims[i] = g_value_get_int (dim);
  }
  return TRUE;
}

gboolean
gst_gpu_array_info_read_caps (GstGpuArrayInfo *info, const GstCaps *caps, GError **error)
{
  const GstStructure *s = gst_caps_get_size (caps) ? gst_caps_get_structure (caps, 0) : NULL;
  if (!s || !gst_structure_has_name (s, GST_GPU_ARRAY_CAPS))
    return gst_gpu_invalid (error,
        "Expected an array (" GST_GPU_ARRAY_CAPS "), but the caps are %s",
        s ? gst_structure_get_name (s) : "not fixed");

  const gchar *type = gst_structure_get_string (s, "type");
  *info = (GstGpuArrayInfo) { .type = gst_gpu_array_type_from_name (type), .n_dims = 1 };
  info->stride = gst_gpu_array_type_size (info->type);
  if (type && info->type == GST_GPU_ARRAY_TYPE_UNKNOWN)
    return gst_gpu_invalid (error,
        "Unknown array type '%s': use uint8 to uint64, int8 to int64, float16 to float64, "
        "bfloat16 or struct",
        type);

  const gchar *order = gst_structure_get_string (s, "dims-order");
  if (order && !g_str_equal (order, "row-major"))
    return gst_gpu_invalid (error, "Arrays must be row-major, but dims-order is '%s'", order);

  info->descr = g_intern_string (gst_structure_get_string (s, "descr"));

  gint stride;
  if (gst_structure_get_int (s, "stride", &stride))
    info->stride = MAX (stride, 0);

  const GValue *dims = gst_structure_get_value (s, "dims");
  return (!dims || read_dims (info, dims, error)) && gst_gpu_array_info_validate (info, error);
}

gboolean
gst_gpu_array_info_parse_dims (GstGpuArrayInfo *info, const gchar *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text && *text ? text : "0", ",", -1);
  GstGpuArrayInfo shape = { .type = GST_GPU_ARRAY_TYPE_UINT8, .stride = 1 };

  shape.n_dims = g_strv_length (parts);
  for (guint i = 0; i < MIN (shape.n_dims, GST_GPU_ARRAY_MAX_DIMS); i++) {
    guint64 dim;
    if (!g_ascii_string_to_unsigned (g_strstrip (parts[i]), 10, 0, G_MAXSSIZE, &dim, NULL))
      return gst_gpu_invalid (
          error, "'%s' is not a list of dimensions, such as 28,28 or 0,28,28", text);
    shape.dims[i] = dim;
  }
  if (!gst_gpu_array_info_validate (&shape, error))
    return FALSE;

  info->n_dims = shape.n_dims;
  memcpy (info->dims, shape.dims, sizeof shape.dims);
  return TRUE;
}

gchar *
gst_gpu_array_info_describe (const GstGpuArrayInfo *info)
{
  GString *text = g_string_new (gst_gpu_array_type_name (info->type));

  if (info->type == GST_GPU_ARRAY_TYPE_STRUCT)
    g_string_append_printf (text, " of %zu bytes", info->stride);
  g_string_append (text, " [");
  for (guint i = 0; i < info->n_dims; i++)
    g_string_append_printf (text, "%s%zu", i ? "," : "", info->dims[i]);
  g_string_append_c (text, ']');
  return g_string_free (text, FALSE);
}

gboolean
gst_gpu_array_info_is_complex (const GstGpuArrayInfo *info)
{
  return info->descr && gst_gpu_array_type_kind (info->type) == 'f' && info->n_dims > 0 &&
      info->dims[info->n_dims - 1] == 2 && strchr (info->descr, 'c');
}

gboolean
gst_gpu_array_info_varies (const GstGpuArrayInfo *info)
{
  return info->n_dims > 0 && info->dims[0] == 0;
}

gsize
gst_gpu_array_info_row_length (const GstGpuArrayInfo *info)
{
  gsize length = 1;

  for (guint i = 1; i < info->n_dims; i++)
    length *= info->dims[i];
  return length;
}

gsize
gst_gpu_array_info_row_size (const GstGpuArrayInfo *info)
{
  return gst_gpu_array_info_row_length (info) * info->stride;
}

gsize
gst_gpu_array_info_size (const GstGpuArrayInfo *info)
{
  return gst_gpu_array_info_row_size (info) * (info->n_dims ? info->dims[0] : 1);
}

gboolean
gst_gpu_array_info_count (const GstGpuArrayInfo *info, gsize size, gsize *count, GError **error)
{
  const gboolean varies = gst_gpu_array_info_varies (info);
  const gsize unit = varies ? gst_gpu_array_info_row_size (info) : gst_gpu_array_info_size (info);

  if (varies ? size % unit != 0 : size != unit) {
    g_autofree gchar *text = gst_gpu_array_info_describe (info);
    return gst_gpu_invalid (error, "A buffer has %zu bytes, but an array of %s takes %s%zu", size,
        text, varies ? "a multiple of " : "", unit);
  }
  *count = size / info->stride;
  return TRUE;
}

#include "messages.h"

#include "../spirv/scalar.h"

#include <gst/gpubridge/internal/vk/staging.h>

#define MAX_ELEMENTS 4096

static void
read_number (GValue *value, const GstGpuArrayInfo *array, const guint8 *data)
{
  const Scalar type = { gst_gpu_array_type_kind (array->type), array->stride };
  const Number number = scalar_load (type, data);

  if (type.kind == 'f')
    g_value_set_double (g_value_init (value, G_TYPE_DOUBLE), (gdouble) number);
  else if (type.kind == 'i')
    g_value_set_int64 (g_value_init (value, G_TYPE_INT64), (gint64) number);
  else
    g_value_set_uint64 (g_value_init (value, G_TYPE_UINT64), (guint64) number);
}

/* A number if there is always just one, the bytes of records, and else a flat array. */
static void
read_value (GValue *value, const GstGpuResult *result, const guint8 *data)
{
  const GstGpuArrayInfo *array = &result->info.array;

  if (array->type == GST_GPU_ARRAY_TYPE_STRUCT) {
    g_value_take_boxed (g_value_init (value, G_TYPE_BYTES), g_bytes_new (data, result->data.size));
  } else if (gst_gpu_array_info_size (array) == array->stride) {
    read_number (value, array, data);
  } else {
    gst_value_array_init (value, result->data.size / array->stride);
    for (gsize at = 0; at < result->data.size; at += array->stride) {
      GValue number = G_VALUE_INIT;

      read_number (&number, array, data + at);
      gst_value_array_append_and_take_value (value, &number);
    }
  }
}

gboolean
gst_gpu_messages_post (GstElement *element, GstBuffer *buffer, const GArray *results,
    GstGpuAllocationCache *staging, GstGpuStats *stats, GError **error)
{
  g_autoptr (GstStructure) fields = gst_structure_new_empty ("gpuresult");

  for (guint i = 0; i < results->len; i++) {
    const GstGpuResult *result = &g_array_index (results, GstGpuResult, i);
    GValue value = G_VALUE_INIT;

    if (result->info.is_video || result->data.size / result->info.array.stride > MAX_ELEMENTS)
      continue;

    g_autoptr (GstGpuAllocation) copy =
        gst_gpu_staging_read (staging, result->data.allocation, result->data.size, error);
    if (!copy)
      return FALSE;
    stats->host_waits++;
    read_value (&value, result, copy->host);
    gst_structure_take_value (fields, result->name, &value);
  }
  if (gst_structure_n_fields (fields) == 0)
    return TRUE;
  if (!gst_structure_has_field (fields, "timestamp"))
    gst_structure_set (fields, "timestamp", GST_TYPE_CLOCK_TIME, GST_BUFFER_PTS (buffer), NULL);
  gst_element_post_message (
      element, gst_message_new_element (GST_OBJECT (element), g_steal_pointer (&fields)));
  return TRUE;
}

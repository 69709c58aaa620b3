/* Bytes in system memory. Whatever must be copied is copied straight into downstream's memory,
 * which a GPU element can read without copying it again. */
#include "bytequeue.h"

#include <gst/base/gstadapter.h>

typedef struct {
  ByteQueue parent;
  GstAdapter *adapter;
  GstAllocator *allocator;
  GstAllocationParams params;
  /* The first buffer has lost its start, so the rest may be misaligned. */
  gboolean begun;
} HostBytes;

static void
push (ByteQueue *queue, GstBuffer *buffer)
{
  gst_adapter_push (((HostBytes *) queue)->adapter, buffer);
}

static gboolean
peek (ByteQueue *queue, guint8 *dest, gsize size, GError **error)
{
  gst_adapter_copy (((HostBytes *) queue)->adapter, dest, 0, size);
  return TRUE;
}

static void
skip (ByteQueue *queue, gsize size)
{
  HostBytes *self = (HostBytes *) queue;

  gst_adapter_flush (self->adapter, size);
  self->begun = gst_adapter_available (self->adapter) > 0;
}

static GstBuffer *
allocate (ByteQueue *queue, gsize size, GError **error)
{
  HostBytes *self = (HostBytes *) queue;
  GstBuffer *buffer = gst_buffer_new_allocate (self->allocator, size, &self->params);

  if (!buffer)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY,
        "Cannot allocate an array of %zu bytes: set part-size to stream it", size);
  return buffer;
}

static GstBuffer *
take (ByteQueue *queue, gsize size, GError **error)
{
  HostBytes *self = (HostBytes *) queue;

  if (size == 0)
    return gst_buffer_new ();
  if (!self->begun && gst_adapter_available_fast (self->adapter) == size)
    return gst_adapter_take_buffer_fast (self->adapter, size);

  g_autoptr (GstBuffer) buffer = allocate (queue, size, error);
  GstMapInfo map;
  if (!buffer)
    return NULL;
  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "Cannot write to downstream's memory");
    return NULL;
  }
  gst_adapter_copy (self->adapter, map.data, 0, size);
  gst_buffer_unmap (buffer, &map);
  skip (queue, size);
  return g_steal_pointer (&buffer);
}

static GstBuffer *
take_records (ByteQueue *queue, gsize size, const RecordFormat *format, GError **error)
{
  g_autoptr (GstBufferList) list =
      gst_adapter_get_buffer_list (((HostBytes *) queue)->adapter, size);
  gsize start = 0, end = 0;
  guint lines = 0;

  for (guint i = 0; i < gst_buffer_list_length (list); i++) {
    GstBuffer *buffer = gst_buffer_list_get (list, i);
    GstMapInfo map;

    if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
      return gst_gpu_fail_null (error, FAILED, "Cannot read the input to find its records");
    for (const guint8 *at = map.data;
        (at = memchr (at, format->delimiter, map.data + map.size - at));) {
      at++;
      if (++lines == format->lines) {
        lines = 0;
        end = start + (at - map.data);
      }
    }
    start += map.size;
    gst_buffer_unmap (buffer, &map);
  }
  return take (queue, end, error);
}

static void
decide_allocation (ByteQueue *queue, GstQuery *query)
{
  HostBytes *self = (HostBytes *) queue;

  gst_clear_object (&self->allocator);
  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &self->allocator, &self->params);
}

static void
free_queue (ByteQueue *queue)
{
  HostBytes *self = (HostBytes *) queue;

  g_object_unref (self->adapter);
  gst_clear_object (&self->allocator);
  g_free (self);
}

ByteQueue *
host_bytes_new (void)
{
  HostBytes *self = g_new0 (HostBytes, 1);

  self->parent = (ByteQueue) { push, peek, skip, take, take_records, decide_allocation, allocate,
    .free = free_queue };
  self->adapter = gst_adapter_new ();
  return &self->parent;
}

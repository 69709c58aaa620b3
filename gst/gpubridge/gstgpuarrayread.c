/* Reads arrays back to the CPU, blocking or not. */
#include "gstgpuarray.h"

#include "gstgpucontext-private.h"
#include "internal/util/parallelcopy.h"
#include "internal/vk/staging.h"
#include "sample.h"

/* How soon a blocking read sees that it was cancelled. */
#define CANCEL_CHECK_TIME (5 * GST_MSECOND)

/* A read is either a copy to @staging that is over at @end, or a mapping of @buffer. */
typedef struct {
  gsize size;
  GstGpuAllocation *staging;
  GstGpuPoint end;
  GstBuffer *buffer;
  /* While an asynchronous read has no result, what tells of its cancellation. */
  GSource *cancellation;
} Read;

static void
read_free (gpointer data)
{
  Read *read = data;

  g_clear_pointer (&read->staging, gst_gpu_allocation_unref);
  gst_gpu_point_clear (&read->end);
  gst_clear_buffer (&read->buffer);
  g_free (read);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Read, read_free)

static gboolean
check_request (GstSample *array, GstGpuArrayType type, gsize count, gsize *size, GError **error)
{
  GstGpuArrayInfo info;
  gsize available;

  if (!gst_gpu_sample_inspect (array, &info, &available, error))
    return FALSE;
  if (info.type != type)
    return gst_gpu_invalid (error, "The array holds %s, but %s was asked for",
        gst_gpu_array_type_name (info.type), gst_gpu_array_type_name (type));
  if (count > available)
    return gst_gpu_invalid (error,
        "The array has %zu elements, but %zu were asked for: count elements, not bytes", available,
        count);
  *size = count * info.stride;
  return TRUE;
}

static Read *
read_start (GstGpuContext *context, GstSample *array, GstGpuArrayType type, gsize count,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (Read) read = g_new0 (Read, 1);
  GstBuffer *buffer = gst_sample_get_buffer (array);
  GstGpuAllocation *source = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !check_request (array, type, count, &read->size, error))
    return NULL;

  const GstGpuMemoryMethod *method = gst_gpu_methods_get (gst_gpu_methods_locate_buffer (buffer));
  if (method->resolve && !method->resolve (buffer, &source, &context->stats, error))
    return NULL;

  if (!source || source->n_planes > 0 || read->size == 0) {
    read->buffer = gst_buffer_ref (buffer);
    return g_steal_pointer (&read);
  }

  if (!gst_gpu_context_check_device (context, source, error))
    return NULL;
  read->staging =
      gst_gpu_allocation_cache_acquire (context->staging, read->size, GST_GPU_WRITER_QUEUE, error);
  if (!read->staging || !gst_gpu_staging_copy (source, read->staging, 0, read->size, NULL, error))
    return NULL;
  context->stats.copies++;
  gst_gpu_allocation_get_writer (read->staging, &read->end);
  return gst_gpu_device_submit (context->device, &read->end, error) ? g_steal_pointer (&read)
                                                                    : NULL;
}

/* Blocks until the elements are there. */
static GBytes *
read_collect (Read *read, GError **error)
{
  if (read->size == 0)
    return g_bytes_new (NULL, 0);

  if (read->buffer) {
    g_autoptr (GBytes) whole = gst_gpu_sample_map_bytes (read->buffer, error);
    return whole ? g_bytes_new_from_bytes (whole, 0, read->size) : NULL;
  }

  if (!gst_gpu_point_wait (&read->end, error))
    return NULL;
  GstGpuAllocation *staging = g_steal_pointer (&read->staging);
  return g_bytes_new_with_free_func (
      staging->host, read->size, (GDestroyNotify) gst_gpu_allocation_unref, staging);
}

GBytes *
gst_gpu_array_read_bytes (GstGpuContext *context, GstSample *array, GstGpuArrayType type,
    gsize count, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);
  g_return_val_if_fail (GST_IS_SAMPLE (array), NULL);

  g_autoptr (Read) read = read_start (context, array, type, count, cancellable, error);
  if (!read)
    return NULL;
  context->stats.host_waits += read->staging != NULL;
  while (cancellable && read->staging && gst_gpu_point_outlasts (&read->end, CANCEL_CHECK_TIME)) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
  }
  return read_collect (read, error);
}

gboolean
gst_gpu_array_read (GstGpuContext *context, GstSample *array, GstGpuArrayType type, gpointer dest,
    gsize count, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (dest != NULL || count == 0, FALSE);

  g_autoptr (GBytes) bytes =
      gst_gpu_array_read_bytes (context, array, type, count, cancellable, error);
  if (bytes && count > 0)
    gst_gpu_parallel_copy (dest, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return bytes != NULL;
}

static void
return_elements (GTask *task, gpointer context, gpointer read, GCancellable *cancellable)
{
  GError *error = NULL;
  GBytes *bytes = read_collect (read, &error);

  if (bytes)
    g_task_return_pointer (task, bytes, (GDestroyNotify) g_bytes_unref);
  else
    g_task_return_error (task, error);
}

/* In the task's main context: the copy is over or the read was cancelled, whichever came first. */
static gboolean
conclude (gpointer task)
{
  Read *read = g_task_get_task_data (task);
  g_autoptr (GSource) cancellation = g_steal_pointer (&read->cancellation);

  if (cancellation) {
    g_source_destroy (cancellation);
    if (!g_task_return_error_if_cancelled (task))
      return_elements (task, NULL, read, NULL);
  }
  return G_SOURCE_REMOVE;
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer task)
{
  return conclude (task);
}

/* Passes its reference on, so that the task, and with it the context, is not freed here. */
static void
on_copied (gpointer task)
{
  g_autoptr (GSource) source = g_idle_source_new ();

  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, conclude, task, g_object_unref);
  g_source_attach (source, g_task_get_context (task));
}

void
gst_gpu_array_read_async (GstGpuContext *context, GstSample *array, GstGpuArrayType type,
    gsize count, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (GST_IS_GPU_CONTEXT (context));
  g_return_if_fail (GST_IS_SAMPLE (array));

  g_autoptr (GTask) task = g_task_new (context, cancellable, callback, user_data);
  GError *error = NULL;
  Read *read = read_start (context, array, type, count, cancellable, &error);

  if (!read) {
    g_task_return_error (task, error);
    return;
  }
  g_task_set_task_data (task, read, read_free);

  if (read->staging) {
    read->cancellation = g_cancellable_source_new (cancellable);
    g_task_attach_source (task, read->cancellation, G_SOURCE_FUNC (on_cancelled));
    gst_gpu_point_notify (&read->end, on_copied, g_steal_pointer (&task));
  } else if (gst_gpu_buffer_get_location (read->buffer) == GST_GPU_LOCATION_CPU) {
    return_elements (task, context, read, cancellable);
  } else {
    g_task_set_return_on_cancel (task, TRUE);
    g_task_run_in_thread (task, return_elements);
  }
}

GBytes *
gst_gpu_array_read_finish (GstGpuContext *context, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, context), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

#include "cudaqueue.h"

#include <gst/gpubridge/internal/util/debug.h>
#include <gst/gpubridge/internal/vk/ownership.h>
#include <unistd.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

#define WATCH_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  /* The highest value that the stream has been made to wait for. */
  GstGpuPoint waited;
  CUexternalSemaphore semaphore;
} TimelineImport;

/* After a kernel's fault CUDA drops all queued work, our signals too. The Vulkan queue, which all
 * pipelines share, would wait for them for ever. */
static gboolean
rescue_if_dead (GstGpuCudaQueue *queue, guint64 value)
{
  if (gst_gpu_point_is_reached (&(GstGpuPoint) { queue->timeline, value }))
    return FALSE;

  GST_GPU_CUDA_SCOPE (queue->context);
  const CUresult state = gst_gpu_cuda.cuStreamQuery (queue->handle);

  /* The list of errors that end a context grows with each driver, so this names the others. Those
   * of stream capture come from an application's graph on another thread. */
  if (state == CUDA_SUCCESS || state == CUDA_ERROR_NOT_READY || state == CUDA_ERROR_OUT_OF_MEMORY ||
      (state >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED &&
          state <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD))
    return FALSE;
  GST_ERROR ("CUDA error %d ended a stream that still owed signals", state);
  queue->device->commands->failed = TRUE;
  queue->device->timeline->spoiled = TRUE;
  gst_gpu_timeline_abandon (queue->timeline);
  return TRUE;
}

/* With the queue's lock held. */
static void
watch (GstGpuCudaQueue *queue)
{
  queue->watched = queue->timeline->submitted;
  gst_gpu_deadline_set (queue->watchdog, g_get_monotonic_time () + WATCH_INTERVAL);
}

static void
on_watchdog (gpointer data)
{
  GstGpuCudaQueue *queue = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  if (rescue_if_dead (queue, queue->watched) ||
      gst_gpu_point_is_reached (&(GstGpuPoint) { queue->timeline, queue->timeline->submitted }))
    queue->watched = 0;
  else
    watch (queue);
}

GstGpuCudaQueue *
gst_gpu_cuda_queue_new (
    GstGpuDevice *device, GstCudaContext *context, GstCudaStream *stream, GError **error)
{
  GstGpuTimeline *timeline = NULL;

  if (!gst_gpu_cuda_import_check_device (device, context, error))
    return NULL;
  if (device->exports_semaphores) {
    timeline = gst_gpu_timeline_new (device->vulkan, GST_GPU_API_CUDA, TRUE, error);
    if (!timeline)
      return NULL;
  }

  GstGpuCudaQueue *queue = g_atomic_rc_box_new0 (GstGpuCudaQueue);
  queue->device = gst_gpu_device_ref (device);
  queue->context = gst_object_ref (context);
  queue->stream = stream ? gst_cuda_stream_ref (stream) : NULL;
  queue->handle = gst_cuda_stream_get_handle (stream);
  queue->timeline = timeline;
  queue->imports = g_array_new (FALSE, FALSE, sizeof (TimelineImport));
  queue->watchdog = gst_gpu_deadline_new (on_watchdog, queue);
  g_mutex_init (&queue->lock);
  return queue;
}

GstGpuCudaQueue *
gst_gpu_cuda_queue_new_with_own_stream (
    GstGpuDevice *device, GstCudaContext *context, GError **error)
{
  GstCudaStream *stream = gst_cuda_stream_new (context);

  if (!stream)
    return gst_gpu_fail_null (
        error, FAILED, "Cannot create a CUDA stream. GST_DEBUG=cuda*:3 shows the driver's reason.");

  GstGpuCudaQueue *queue = gst_gpu_cuda_queue_new (device, context, stream, error);
  gst_cuda_stream_unref (stream);
  return queue;
}

GstGpuCudaQueue *
gst_gpu_cuda_queue_ref (GstGpuCudaQueue *queue)
{
  return g_atomic_rc_box_acquire (queue);
}

static void
destroy_imports (GstGpuCudaQueue *queue)
{
  GST_GPU_CUDA_SCOPE (queue->context);

  if (queue->imports->len > 0)
    gst_gpu_cuda_driver_finish (queue->handle, NULL);
  for (guint i = 0; i < queue->imports->len; i++) {
    TimelineImport *import = &g_array_index (queue->imports, TimelineImport, i);

    gst_gpu_cuda.cuDestroyExternalSemaphore (import->semaphore);
    gst_gpu_point_clear (&import->waited);
  }
  g_array_set_size (queue->imports, 0);
}

static void
queue_finalize (gpointer data)
{
  GstGpuCudaQueue *queue = data;

  gst_gpu_deadline_free (queue->watchdog);
  destroy_imports (queue);
  if (queue->timeline)
    rescue_if_dead (queue, queue->timeline->submitted);
  g_array_unref (queue->imports);
  g_clear_pointer (&queue->timeline, gst_gpu_timeline_unref);
  gst_clear_cuda_stream (&queue->stream);
  gst_object_unref (queue->context);
  gst_gpu_device_unref (queue->device);
  g_mutex_clear (&queue->lock);
}

void
gst_gpu_cuda_queue_unref (GstGpuCudaQueue *queue)
{
  g_atomic_rc_box_release_full (queue, queue_finalize);
}

/* With the queue's lock held and its context current. NULL if the host must wait instead. */
static TimelineImport *
import_timeline (GstGpuCudaQueue *queue, GstGpuTimeline *timeline)
{
  g_autoptr (GError) error = NULL;

  if (!queue->timeline || queue->refuses_semaphores)
    return NULL;
  for (guint i = 0; i < queue->imports->len; i++) {
    TimelineImport *import = &g_array_index (queue->imports, TimelineImport, i);

    if (import->waited.timeline == timeline)
      return import;
  }
  /* A long-lived queue meets the timelines of many that came and went. */
  if (queue->imports->len >= 32)
    destroy_imports (queue);

  const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC description = {
    .type = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD,
    .handle.fd = gst_gpu_timeline_export (timeline, &error),
  };
  TimelineImport import = { 0 };

  if (description.handle.fd < 0 ||
      !GST_GPU_CU (&error, cuImportExternalSemaphore, &import.semaphore, &description)) {
    GST_WARNING ("waiting on the host from now on: %s", error->message);
    queue->refuses_semaphores = TRUE;
    /* Only a successful import consumes the fd. */
    if (description.handle.fd >= 0)
      close (description.handle.fd);
    return NULL;
  }
  gst_gpu_point_set (&import.waited, timeline, 0);
  g_array_append_val (queue->imports, import);
  return &g_array_index (queue->imports, TimelineImport, queue->imports->len - 1);
}

/* Sets @queued to whether the stream can wait for @point, a submitted one, by itself. */
static gboolean
queue_wait (GstGpuCudaQueue *queue, const GstGpuPoint *point, gboolean *queued, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  GST_GPU_CUDA_SCOPE (queue->context);
  TimelineImport *import = import_timeline (queue, point->timeline);
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS params = { .params.fence.value = point->value };

  *queued = import != NULL;
  if (!import || point->value <= import->waited.value)
    return TRUE;
  if (!GST_GPU_CU (
          error, cuWaitExternalSemaphoresAsync, &import->semaphore, &params, 1, queue->handle))
    return FALSE;
  import->waited.value = point->value;
  return TRUE;
}

/* Work queued on the stream from now on runs after @point. */
static gboolean
wait_for (GstGpuCudaQueue *queue, const GstGpuPoint *point, GstGpuStats *stats, GError **error)
{
  gboolean queued = FALSE;

  if (!point->timeline || point->timeline == queue->timeline ||
      point->value <= point->timeline->reached)
    return TRUE;

  if (queue->timeline &&
      (!gst_gpu_device_submit (queue->device, point, error) ||
          !queue_wait (queue, point, &queued, error)))
    return FALSE;
  if (queued)
    return TRUE;
  if (stats)
    stats->host_waits++;
  return gst_gpu_device_wait (queue->device, point, error);
}

gboolean
gst_gpu_cuda_queue_signal (
    GstGpuCudaQueue *queue, GstGpuPoint *point, GstGpuStats *stats, GError **error)
{
  GST_GPU_CUDA_SCOPE (queue->context);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  const TimelineImport *import = import_timeline (queue, queue->timeline);

  if (!import) {
    g_clear_pointer (&locker, g_mutex_locker_free);
    if (stats)
      stats->host_waits++;
    gst_gpu_point_clear (point);
    return gst_gpu_cuda_driver_finish (queue->handle, error);
  }

  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS params = { .params.fence.value =
                                                             queue->timeline->submitted + 1 };
  if (!GST_GPU_CU (
          error, cuSignalExternalSemaphoresAsync, &import->semaphore, &params, 1, queue->handle)) {
    /* No point covers the queued work, so it must end before its memory is freed. */
    gst_gpu_cuda_driver_finish (queue->handle, NULL);
    return FALSE;
  }
  gst_gpu_point_set (point, queue->timeline, ++queue->timeline->submitted);
  if (!queue->watched)
    watch (queue);
  return TRUE;
}

gboolean
gst_gpu_cuda_queue_begin (GstGpuCudaQueue *queue, GstGpuAllocation *allocation, GstGpuAccess access,
    CUdeviceptr *pointer, GstGpuStats *stats, GError **error)
{

  g_auto (GstGpuPoints) hazards = { 0 };

  g_assert (allocation->device == queue->device);
  g_assert (allocation->n_planes == 0 || allocation->kind);

  if (!gst_gpu_cuda_import_get_pointer (allocation, queue->context, pointer, stats, error) ||
      !gst_gpu_ownership_release_external (allocation, error))
    return FALSE;

  gst_gpu_allocation_get_hazards (allocation, access, &hazards);
  for (guint i = 0; i < hazards.len; i++) {
    if (!wait_for (queue, &hazards.points[i], stats, error))
      return FALSE;
  }
  if (allocation->mirror && (access & GST_GPU_WRITE))
    allocation->newer = GST_GPU_NEWER_MIRROR;
  return TRUE;
}

#include "lane.h"

#include "job.h"

#include <unistd.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

#define WATCH_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  /* The highest value that the stream has been made to wait for. */
  GstGpuPoint waited;
  CUexternalSemaphore semaphore;
} TimelineImport;

typedef struct {
  GstCudaContext *context;
  CUexternalMemory memory;
  CUdeviceptr pointer;
} MemoryImport;

gboolean
gst_gpu_lane_check_devices (GstGpuDevice *device, GstCudaContext *context, GError **error)
{
  g_autofree gchar *name = NULL;
  guint8 uuid[VK_UUID_SIZE];

  if (!gst_gpu_cuda_identify (context, uuid, &name, error))
    return FALSE;

  if (memcmp (uuid, device->uuid, VK_UUID_SIZE) != 0) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_DEVICE,
        "CUDA runs on %s but Vulkan on %s, and two GPUs cannot share memory. Set cuda-device-id, "
        "or give the pipeline a Vulkan device on CUDA's GPU.",
        name, device->properties.deviceName);
    return FALSE;
  }
  if (!device->exports_memory) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_UNSUPPORTED,
        "The Vulkan device for %s was made without VK_KHR_external_memory_fd. Enable that, "
        "VK_KHR_external_semaphore_fd, VK_EXT_image_drm_format_modifier and "
        "VK_NV_dedicated_allocation, or link this element before other Vulkan elements start, so "
        "that it makes the device.",
        device->properties.deviceName);
    return FALSE;
  }
  return TRUE;
}

/* After a kernel's fault CUDA drops all queued work, our signals too. The Vulkan queue, which all
 * pipelines share, would wait for them for ever. */
static gboolean
rescue_if_dead (GstGpuLane *lane, guint64 value)
{
  if (gst_gpu_point_is_reached (&(GstGpuPoint) { lane->timeline, value }))
    return FALSE;

  GST_GPU_CUDA_SCOPE (lane->context);
  const CUresult state = gst_gpu_cuda.cuStreamQuery (lane->handle);

  /* The errors that end a context are those from an illegal address to a failed launch. */
  if (state < CUDA_ERROR_ILLEGAL_ADDRESS || state > CUDA_ERROR_LAUNCH_FAILED)
    return FALSE;
  GST_ERROR ("CUDA error %d ended a stream that still owed signals", state);
  lane->device->failed = TRUE;
  lane->device->timeline->spoiled = TRUE;
  gst_gpu_timeline_abandon (lane->timeline);
  return TRUE;
}

/* With the lane's lock held. */
static void
watch (GstGpuLane *lane)
{
  lane->watched = lane->timeline->submitted;
  gst_gpu_idle_timer_set (lane->watchdog, g_get_monotonic_time () + WATCH_INTERVAL);
}

static void
on_watchdog (gpointer data)
{
  GstGpuLane *lane = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lane->lock);

  if (rescue_if_dead (lane, lane->watched) ||
      gst_gpu_point_is_reached (&(GstGpuPoint) { lane->timeline, lane->timeline->submitted }))
    lane->watched = 0;
  else
    watch (lane);
}

GstGpuLane *
gst_gpu_lane_new (
    GstGpuDevice *device, GstCudaContext *context, GstCudaStream *stream, GError **error)
{
  GstGpuTimeline *timeline = NULL;

  if (!gst_gpu_lane_check_devices (device, context, error))
    return NULL;
  if (device->exports_semaphores) {
    timeline = gst_gpu_timeline_new (device->vulkan, GST_GPU_API_CUDA, TRUE, error);
    if (!timeline)
      return NULL;
  }

  GstGpuLane *lane = g_atomic_rc_box_new0 (GstGpuLane);
  lane->device = gst_gpu_device_ref (device);
  lane->context = gst_object_ref (context);
  lane->stream = stream ? gst_cuda_stream_ref (stream) : NULL;
  lane->handle = gst_cuda_stream_get_handle (stream);
  lane->timeline = timeline;
  lane->imports = g_array_new (FALSE, FALSE, sizeof (TimelineImport));
  lane->watchdog = gst_gpu_idle_timer_new (on_watchdog, lane);
  g_mutex_init (&lane->lock);
  return lane;
}

GstGpuLane *
gst_gpu_lane_new_with_own_stream (GstGpuDevice *device, GstCudaContext *context, GError **error)
{
  GstCudaStream *stream = gst_cuda_stream_new (context);

  if (!stream) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED,
        "Cannot create a CUDA stream. GST_DEBUG=cuda*:3 shows the driver's reason.");
    return NULL;
  }

  GstGpuLane *lane = gst_gpu_lane_new (device, context, stream, error);
  gst_cuda_stream_unref (stream);
  return lane;
}

GstGpuLane *
gst_gpu_lane_ref (GstGpuLane *lane)
{
  return g_atomic_rc_box_acquire (lane);
}

static void
destroy_imports (GstGpuLane *lane)
{
  GST_GPU_CUDA_SCOPE (lane->context);

  if (lane->imports->len > 0)
    gst_gpu_cuda_finish (lane->handle, NULL);
  for (guint i = 0; i < lane->imports->len; i++) {
    TimelineImport *import = &g_array_index (lane->imports, TimelineImport, i);

    gst_gpu_cuda.cuDestroyExternalSemaphore (import->semaphore);
    gst_gpu_point_clear (&import->waited);
  }
  g_array_set_size (lane->imports, 0);
}

static void
lane_finalize (gpointer data)
{
  GstGpuLane *lane = data;

  gst_gpu_idle_timer_free (lane->watchdog);
  destroy_imports (lane);
  if (lane->timeline)
    rescue_if_dead (lane, lane->timeline->submitted);
  g_array_unref (lane->imports);
  g_clear_pointer (&lane->timeline, gst_gpu_timeline_unref);
  gst_clear_cuda_stream (&lane->stream);
  gst_object_unref (lane->context);
  gst_gpu_device_unref (lane->device);
  g_mutex_clear (&lane->lock);
}

void
gst_gpu_lane_unref (GstGpuLane *lane)
{
  g_atomic_rc_box_release_full (lane, lane_finalize);
}

/* With the lane's lock held and its context current. */
static TimelineImport *
import_timeline (GstGpuLane *lane, GstGpuTimeline *timeline, GError **error)
{
  for (guint i = 0; i < lane->imports->len; i++) {
    TimelineImport *import = &g_array_index (lane->imports, TimelineImport, i);

    if (import->waited.timeline == timeline)
      return import;
  }
  /* A long-lived lane meets the timelines of many that came and went. */
  if (lane->imports->len >= 32)
    destroy_imports (lane);

  const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC description = {
    .type = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD,
    .handle.fd = gst_gpu_timeline_export (timeline, error),
  };
  TimelineImport import = { 0 };

  if (description.handle.fd < 0)
    return NULL;
  /* Only a successful import consumes the fd. */
  if (!GST_GPU_CU (error, cuImportExternalSemaphore, &import.semaphore, &description)) {
    close (description.handle.fd);
    return NULL;
  }
  gst_gpu_point_set (&import.waited, timeline, 0);
  g_array_append_val (lane->imports, import);
  return &g_array_index (lane->imports, TimelineImport, lane->imports->len - 1);
}

/* Work queued on the stream from now on runs after @point. */
static gboolean
wait_for (GstGpuLane *lane, const GstGpuPoint *point, GstGpuStats *stats, GError **error)
{
  if (!point->timeline || point->timeline == lane->timeline ||
      point->value <= point->timeline->reached)
    return TRUE;

  if (!lane->timeline) {
    if (stats)
      stats->host_waits++;
    return gst_gpu_device_wait (lane->device, point, error);
  }
  if (!gst_gpu_device_submit (lane->device, point, error))
    return FALSE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lane->lock);
  GST_GPU_CUDA_SCOPE (lane->context);
  TimelineImport *import = import_timeline (lane, point->timeline, error);
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS params = { .params.fence.value = point->value };

  if (!import)
    return FALSE;
  if (point->value <= import->waited.value)
    return TRUE;
  if (!GST_GPU_CU (
          error, cuWaitExternalSemaphoresAsync, &import->semaphore, &params, 1, lane->handle))
    return FALSE;
  import->waited.value = point->value;
  return TRUE;
}

gboolean
gst_gpu_lane_signal (GstGpuLane *lane, GstGpuPoint *point, GstGpuStats *stats, GError **error)
{
  GST_GPU_CUDA_SCOPE (lane->context);

  if (!lane->timeline) {
    if (stats)
      stats->host_waits++;
    gst_gpu_point_clear (point);
    return gst_gpu_cuda_finish (lane->handle, error);
  }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lane->lock);
  const TimelineImport *import = import_timeline (lane, lane->timeline, error);
  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS params = {
    .params.fence.value = lane->timeline->submitted + 1,
  };

  if (!import ||
      !GST_GPU_CU (
          error, cuSignalExternalSemaphoresAsync, &import->semaphore, &params, 1, lane->handle)) {
    /* No point covers the queued work, so it must end before its memory is freed. */
    gst_gpu_cuda_finish (lane->handle, NULL);
    return FALSE;
  }
  gst_gpu_point_set (point, lane->timeline, ++lane->timeline->submitted);
  if (!lane->watched)
    watch (lane);
  return TRUE;
}

static void
memory_import_free (gpointer data)
{
  MemoryImport *import = data;

  if (import->memory) {
    GST_GPU_CUDA_SCOPE (import->context);

    gst_gpu_cuda.cuMemFree (import->pointer);
    gst_gpu_cuda.cuDestroyExternalMemory (import->memory);
  }
  gst_object_unref (import->context);
  g_free (import);
}

static MemoryImport *
import_memory (GstCudaContext *context, GstGpuAllocation *allocation, GError **error)
{
  GST_GPU_CUDA_SCOPE (context);
  GstGpuAllocation *shared = allocation->mirror ? allocation->mirror : allocation;
  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC description = {
    .type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
    .handle.fd = gst_gpu_allocation_export (shared, error),
    .size = shared->memory_size,
    .flags = shared->owner ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0,
  };
  const CUDA_EXTERNAL_MEMORY_BUFFER_DESC whole = { .size = shared->memory_size };
  CUexternalMemory memory;
  CUdeviceptr pointer;

  if (description.handle.fd < 0)
    return NULL;
  if (!GST_GPU_CU (error, cuImportExternalMemory, &memory, &description)) {
    close (description.handle.fd);
    return NULL;
  }
  if (!GST_GPU_CU (error, cuExternalMemoryGetMappedBuffer, &pointer, memory, &whole)) {
    gst_gpu_cuda.cuDestroyExternalMemory (memory);
    return NULL;
  }

  MemoryImport *import = g_new (MemoryImport, 1);
  *import = (MemoryImport) { gst_object_ref (context), memory, pointer };
  gst_gpu_allocation_attach (allocation, context, import, memory_import_free);
  return import;
}

void
gst_gpu_lane_adopt (GstGpuLane *lane, GstGpuAllocation *allocation, CUdeviceptr pointer)
{
  MemoryImport *own = g_new (MemoryImport, 1);

  *own = (MemoryImport) { gst_object_ref (lane->context), NULL, pointer };
  gst_gpu_allocation_attach (allocation, lane->context, own, memory_import_free);
}

gboolean
gst_gpu_lane_begin (GstGpuLane *lane, GstGpuAllocation *allocation, GstGpuAccess access,
    CUdeviceptr *pointer, GstGpuStats *stats, GError **error)
{
  const MemoryImport *import = gst_gpu_allocation_find (allocation, lane->context, FALSE);
  g_auto (GstGpuPoints) hazards = { 0 };

  g_assert (allocation->device == lane->device);
  g_assert (allocation->n_planes == 0 || allocation->kind);

  if (!import) {
    import = import_memory (lane->context, allocation, error);
    if (!import)
      return FALSE;
    if (stats)
      stats->imports++;
  }
  if (!gst_gpu_allocation_hand_over (allocation, error))
    return FALSE;

  gst_gpu_allocation_get_hazards (allocation, access, &hazards);
  for (guint i = 0; i < hazards.len; i++) {
    if (!wait_for (lane, &hazards.points[i], stats, error))
      return FALSE;
  }
  if (access & GST_GPU_WRITE)
    allocation->mirror_is_newer = TRUE;
  *pointer = import->pointer;
  return TRUE;
}

/* Bytes in CUDA memory, which stay on the GPU. An array within one of our own views is a view of
 * the same allocation. Any other is gathered into a new allocation, on its producer's stream. */
#include "bytequeue.h"
#include "recordfinder.h"

#include "gst/gpubridge/internal/memory/cudamemory.h"
#include "gst/gpubridge/internal/vk/allocationcache.h"

typedef struct {
  ByteQueue parent;
  GstGpuStats *stats;
  /* Each has one memory, and keeps its pool from using that again. */
  GQueue buffers;
  /* How much of the first is gone. */
  gsize skipped;

  GstGpuCudaQueue *cuda_queue;
  GstGpuAllocationCache *pool;
  RecordFinder *finder;
} CudaBytes;

static void
push (ByteQueue *queue, GstBuffer *buffer)
{
  CudaBytes *self = (CudaBytes *) queue;

  if (gst_buffer_n_memory (buffer) == 1) {
    g_queue_push_tail (&self->buffers, buffer);
    return;
  }
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstBuffer *part = gst_buffer_new ();
    gst_buffer_append_memory (part, gst_buffer_get_memory (buffer, i));
    gst_buffer_add_parent_buffer_meta (part, buffer);
    g_queue_push_tail (&self->buffers, part);
  }
  gst_buffer_unref (buffer);
}

static void
skip (ByteQueue *queue, gsize size)
{
  CudaBytes *self = (CudaBytes *) queue;

  self->skipped += size;
  while (self->buffers.head && self->skipped >= gst_buffer_get_size (self->buffers.head->data)) {
    g_autoptr (GstBuffer) buffer = g_queue_pop_head (&self->buffers);
    self->skipped -= gst_buffer_get_size (buffer);
  }
}

static GstCudaMemory *
get_memory (GstBuffer *buffer, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  if (!gst_is_cuda_memory (memory)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID,
        "The caps say CUDA memory, but a buffer is not in it: leave memory:CUDAMemory out of them");
    return NULL;
  }
  return gst_gpu_cuda_driver_load (error) ? GST_CUDA_MEMORY_CAST (memory) : NULL;
}

/* Where a copy goes: the host, or else the device, behind the work on @stream. */
typedef struct {
  guint8 *host;
  CUdeviceptr device;
  CUstream stream;
} Target;

static gboolean
copy_part (GstCudaMemory *memory, gsize from, gsize size, const Target *to, GError **error)
{
  GST_GPU_CUDA_SCOPE (memory->context);
  CUstream stream = gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (memory));
  GstMapInfo map;

  if (!gst_memory_map (GST_MEMORY_CAST (memory), &map, GST_MAP_READ | GST_MAP_CUDA)) {
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED, "Cannot map the input's CUDA memory");
    return FALSE;
  }
  const CUdeviceptr start = (CUdeviceptr) map.data + from;
  gboolean ok;
  if (to->host) {
    ok = GST_GPU_CU (error, cuMemcpyDtoHAsync, to->host, start, size, stream) &&
        gst_gpu_cuda_driver_finish (stream, error);
  } else {
    const gboolean ordered = stream == to->stream;
    ok = (ordered || gst_gpu_cuda_driver_finish (stream, error)) &&
        GST_GPU_CU (error, cuMemcpyDtoDAsync, to->device, start, size, to->stream) &&
        (ordered || gst_gpu_cuda_driver_finish (to->stream, error));
  }
  gst_memory_unmap (GST_MEMORY_CAST (memory), &map);
  return ok;
}

static gboolean
copy_first (const CudaBytes *self, gsize size, Target to, GError **error)
{
  gsize from = self->skipped;

  for (const GList *link = self->buffers.head; size > 0; link = link->next, from = 0) {
    const gsize part = MIN (gst_buffer_get_size (link->data) - from, size);
    GstCudaMemory *memory = get_memory (link->data, error);
    if (!memory || (part > 0 && !copy_part (memory, from, part, &to, error)))
      return FALSE;
    if (to.host)
      to.host += part;
    to.device += part;
    size -= part;
  }
  return TRUE;
}

static gboolean
peek (ByteQueue *queue, guint8 *dest, gsize size, GError **error)
{
  CudaBytes *self = (CudaBytes *) queue;
  Target to = { 0 };

  to.host = dest;
  self->stats->host_waits++;
  return copy_first (self, size, to, error);
}

static GstGpuDevice *
find_device (GstCudaMemory *memory, GError **error)
{
  const GstGpuAllocation *allocation =
      gst_gpu_cuda_memory_get_allocation (GST_MEMORY_CAST (memory));
  guint8 uuid[VK_UUID_SIZE];

  if (allocation)
    return gst_gpu_device_ref (allocation->device);
  if (!gst_gpu_cuda_driver_identify (memory->context, uuid, NULL, error))
    return NULL;
  return gst_gpu_device_open (NULL, uuid, NULL, error);
}

static gboolean
open_queue (CudaBytes *self, GstBuffer *buffer, GError **error)
{
  GstCudaMemory *memory = get_memory (buffer, error);
  g_autoptr (GstGpuDevice) device = memory ? find_device (memory, error) : NULL;

  if (device) {
    self->cuda_queue = gst_gpu_cuda_queue_new (
        device, memory->context, gst_cuda_memory_get_stream (memory), error);
  }
  if (self->cuda_queue)
    self->pool = gst_gpu_allocation_cache_new (device, NULL);
  return self->cuda_queue != NULL;
}

static GstBuffer *
gather (CudaBytes *self, gsize size, GError **error)
{
  if (!self->cuda_queue && !open_queue (self, self->buffers.head->data, error))
    return NULL;

  g_auto (GstGpuData)
      data = { gst_gpu_allocation_cache_acquire (self->pool, size, GST_GPU_WRITER_EXTERNAL, error),
        size };
  Target to = { .stream = self->cuda_queue->handle };
  if (!data.allocation ||
      !gst_gpu_cuda_queue_begin (
          self->cuda_queue, data.allocation, GST_GPU_WRITE, &to.device, self->stats, error))
    return NULL;

  g_autoptr (GstBuffer) buffer =
      gst_gpu_cuda_memory_new_buffer (self->cuda_queue, &data, GST_GPU_WRITE, self->stats, error);
  self->stats->copies++;
  return buffer && copy_first (self, size, to, error) ? g_steal_pointer (&buffer) : NULL;
}

static GstBuffer *
take (ByteQueue *queue, gsize size, GError **error)
{
  CudaBytes *self = (CudaBytes *) queue;

  if (size == 0)
    return gst_buffer_new ();

  GstBuffer *first = self->buffers.head->data;
  const gsize first_size = gst_buffer_get_size (first);
  GstBuffer *buffer;
  if (self->skipped == 0 && size == first_size)
    buffer = gst_buffer_ref (first);
  else if (self->skipped + size <= first_size &&
      gst_gpu_cuda_memory_get_allocation (gst_buffer_peek_memory (first, 0)))
    buffer = gst_buffer_copy_region (first, GST_BUFFER_COPY_MEMORY, self->skipped, size);
  else
    buffer = gather (self, size, error);
  skip (queue, size);
  return buffer;
}

static GstBuffer *
take_records (ByteQueue *queue, gsize size, const RecordFormat *format, GError **error)
{
  CudaBytes *self = (CudaBytes *) queue;
  g_autoptr (GstBuffer) window = gather (self, size, error);

  if (!window)
    return NULL;

  GstMemory *memory = gst_buffer_peek_memory (window, 0);
  g_auto (GstGpuData)
      data = { gst_gpu_allocation_ref (gst_gpu_cuda_memory_get_allocation (memory)), size };
  self->stats->host_waits++;
  if (!gst_gpu_cuda_memory_settle (memory, TRUE, self->stats, error) ||
      !record_finder_run (&self->finder, &data, format, &data.size, error))
    return NULL;
  gst_clear_buffer (&window);
  skip (queue, data.size);
  return data.size > 0
      ? gst_gpu_cuda_memory_new_buffer (self->cuda_queue, &data, GST_GPU_READ, self->stats, error)
      : gst_buffer_new ();
}

static void
free_queue (ByteQueue *queue)
{
  CudaBytes *self = (CudaBytes *) queue;

  g_queue_clear_full (&self->buffers, (GDestroyNotify) gst_buffer_unref);
  g_clear_pointer (&self->finder, record_finder_free);
  g_clear_pointer (&self->pool, gst_gpu_allocation_cache_free);
  g_clear_pointer (&self->cuda_queue, gst_gpu_cuda_queue_unref);
  g_free (self);
}

ByteQueue *
cuda_bytes_new (GstGpuStats *stats)
{
  CudaBytes *self = g_new0 (CudaBytes, 1);

  self->parent =
      (ByteQueue) { push, peek, skip, take, take_records, .free = free_queue, .on_gpu = TRUE };
  self->stats = stats;
  return &self->parent;
}

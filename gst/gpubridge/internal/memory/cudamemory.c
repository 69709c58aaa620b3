#include "cudamemory.h"

#include <gst/gpubridge/internal/util/debug.h>
#include <gst/gpubridge/internal/vk/allocationcache.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* The user data of a GstCudaMemory. An idle view is attached to its allocation, under its queue as
 * the key, and keeps the textures that stock elements have made for it. */
typedef struct {
  GstGpuCudaQueue *queue;
  CUdeviceptr pointer;
  /* NULL while idle. */
  GstGpuAllocation *allocation;

  GMutex lock;
  /* The access that the stream may have made since the last signal, or 0. */
  GstGpuAccess unsettled;
  /* Whether NEED_SYNC is set as far as we know. */
  gboolean flagged;

  guint8 *staging;
  guint n_host_maps;
  gboolean staging_written;
} View;

#define GST_TYPE_GPU_CUDA_ALLOCATOR (gst_gpu_cuda_allocator_get_type ())
typedef GstCudaAllocator GstGpuCudaAllocator;
typedef GstCudaAllocatorClass GstGpuCudaAllocatorClass;
static GType gst_gpu_cuda_allocator_get_type (void);
G_DEFINE_TYPE (GstGpuCudaAllocator, gst_gpu_cuda_allocator, GST_TYPE_CUDA_ALLOCATOR)

static View *
get_view (GstMemory *memory)
{
  return gst_cuda_memory_get_user_data (GST_CUDA_MEMORY_CAST (memory));
}

GstGpuAllocation *
gst_gpu_cuda_memory_get_allocation (GstMemory *memory)
{
  if (!memory->allocator || G_OBJECT_TYPE (memory->allocator) != GST_TYPE_GPU_CUDA_ALLOCATOR)
    return NULL;
  return get_view (memory)->allocation;
}

/* An element that has cleared NEED_SYNC is about to read on a stream that we do not know. Only the
 * default stream is ordered with all others, and ours is ordered with it. */
static void
join_all_streams (const View *view)
{
  GST_GPU_CUDA_SCOPE (view->queue->context);
  CUevent event;

  if (GST_GPU_CU (NULL, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING)) {
    gst_gpu_cuda.cuEventRecord (event, NULL);
    gst_gpu_cuda.cuEventDestroy (event);
  }
}

static gboolean
settle_locked (GstMemory *memory, GstGpuStats *stats, GError **error)
{
  View *view = get_view (memory);
  g_auto (GstGpuPoint) point = { 0 };

  if (view->unsettled == GST_GPU_READ && view->flagged &&
      !GST_MEMORY_FLAG_IS_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC))
    join_all_streams (view);
  if (!gst_gpu_cuda_queue_signal (view->queue, &point, stats, error))
    return FALSE;
  gst_gpu_allocation_record (view->allocation, view->unsettled, &point);
  return TRUE;
}

gboolean
gst_gpu_cuda_memory_settle (
    GstMemory *memory, gboolean last_use, GstGpuStats *stats, GError **error)
{
  View *view = get_view (memory);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&view->lock);

  /* Reads hold up only the next writer, and are recorded when the view is dropped. */
  if (!(view->unsettled & GST_GPU_WRITE))
    return TRUE;
  if (!settle_locked (memory, stats, error))
    return FALSE;
  view->unsettled = last_use ? 0 : GST_GPU_READ;
  return TRUE;
}

static gboolean
dispose_view (GstMiniObject *object)
{
  GstMemory *memory = GST_MEMORY_CAST (object);
  View *view = get_view (memory);
  GstGpuAllocation *allocation = view->allocation;
  GstMemory *parent = g_steal_pointer (&memory->parent);
  g_autoptr (GError) error = NULL;

  if (view->unsettled && !settle_locked (memory, NULL, &error))
    GST_WARNING ("cannot record the end of CUDA's use: %s", error->message);

  view->allocation = NULL;
  gst_gpu_allocation_keep_memory (allocation, view->queue, memory);
  if (parent) {
    gst_memory_unlock (parent, GST_LOCK_FLAG_EXCLUSIVE);
    gst_memory_unref (parent);
  }
  gst_gpu_allocation_unref (allocation);
  return FALSE;
}

/* Upstream calls this with the context current. */
static void
view_free (gpointer data)
{
  View *view = data;

  if (view->staging)
    gst_gpu_cuda.cuMemFreeHost (view->staging);
  gst_gpu_cuda_queue_unref (view->queue);
  g_mutex_clear (&view->lock);
  g_free (view);
}

static gsize
get_extent (const GstGpuAllocation *allocation)
{
  return allocation->n_planes > 0 ? allocation->video.size : allocation->capacity;
}

static GstMemory *
wrap (GstGpuCudaQueue *queue, const GstGpuAllocation *allocation, CUdeviceptr pointer)
{
  static GstCudaAllocator *allocator;
  GstVideoInfo info = allocation->video;

  if (g_once_init_enter (&allocator)) {
    gst_cuda_memory_init_once ();

    GstCudaAllocator *made = gst_object_ref_sink (g_object_new (GST_TYPE_GPU_CUDA_ALLOCATOR, NULL));
    GST_OBJECT_FLAG_SET (made, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    g_once_init_leave (&allocator, made);
  }

  /* CUDA memory must describe a frame, so bytes are rows of grey. */
  if (allocation->n_planes == 0) {
    gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, 256, 1);
    info.size = allocation->capacity;
  }

  View *view = g_new0 (View, 1);
  view->queue = gst_gpu_cuda_queue_ref (queue);
  view->pointer = pointer;
  g_mutex_init (&view->lock);

  GstMemory *memory = gst_cuda_allocator_alloc_wrapped (
      allocator, queue->context, queue->stream, &info, pointer, view, view_free);
  GST_MINI_OBJECT_CAST (memory)->dispose = dispose_view;
  return memory;
}

static GstMemory *
memory_new (GstGpuCudaQueue *queue, const GstGpuData *data, GstGpuAccess access, GstGpuStats *stats,
    GError **error)
{
  GstGpuAllocation *allocation = data->allocation;
  CUdeviceptr pointer;

  if (!gst_gpu_cuda_queue_begin (queue, allocation, access, &pointer, stats, error))
    return NULL;

  GstMemory *memory = gst_gpu_allocation_find (allocation, queue, TRUE);
  if (!memory) {
    memory = wrap (queue, allocation, pointer);
    allocation->abandoned = &queue->abandoned;
  }

  View *view = get_view (memory);
  view->allocation = gst_gpu_allocation_ref (allocation);
  view->unsettled = access;
  view->flagged = TRUE;
  memory->offset = 0;
  memory->size = memory->maxsize = allocation->n_planes > 0 ? allocation->video.size : data->size;
  GST_MINI_OBJECT_FLAGS (memory) =
      GST_MINI_OBJECT_FLAG_LOCKABLE | GST_CUDA_MEMORY_TRANSFER_NEED_SYNC;
  return memory;
}

GstBuffer *
gst_gpu_cuda_memory_new_buffer (GstGpuCudaQueue *queue, const GstGpuData *data, GstGpuAccess access,
    GstGpuStats *stats, GError **error)
{
  GstMemory *memory = memory_new (queue, data, access, stats, error);
  GstVideoInfo *video = &data->allocation->video;

  if (!memory)
    return NULL;

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, memory);
  if (data->allocation->n_planes > 0)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, video->finfo->format,
        video->width, video->height, data->allocation->n_planes, video->offset, video->stride);
  return buffer;
}

/* Queues the waits for other readers before the first write through a view made for reading. */
static gboolean
allow_write (View *view, GError **error)
{
  CUdeviceptr pointer;

  if (!(view->unsettled & GST_GPU_WRITE) &&
      !gst_gpu_cuda_queue_begin (
          view->queue, view->allocation, GST_GPU_WRITE, &pointer, NULL, error))
    return FALSE;
  view->unsettled = GST_GPU_WRITE;
  return TRUE;
}

static gboolean
download (const GstMemory *memory, View *view, GError **error)
{
  GST_GPU_CUDA_SCOPE (view->queue->context);

  if (!view->staging &&
      !GST_GPU_CU (
          error, cuMemHostAlloc, (void **) &view->staging, get_extent (view->allocation), 0))
    return FALSE;
  return memory->size == 0 ||
      (GST_GPU_CU (error, cuMemcpyDtoHAsync, view->staging + memory->offset,
           view->pointer + memory->offset, memory->size, view->queue->handle) &&
          gst_gpu_cuda_driver_finish (view->queue->handle, error));
}

static gboolean
upload (const GstMemory *memory, const View *view, GError **error)
{
  GST_GPU_CUDA_SCOPE (view->queue->context);

  return memory->size == 0 ||
      (GST_GPU_CU (error, cuMemcpyHtoDAsync, view->pointer + memory->offset,
           view->staging + memory->offset, memory->size, view->queue->handle) &&
          gst_gpu_cuda_driver_finish (view->queue->handle, error));
}

/* Upstream's own map assumes one pitch and the luma width, and keeps a stale copy for the CPU. */
static gpointer
map_memory (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  View *view = get_view (memory);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&view->lock);
  g_autoptr (GError) error = NULL;
  const gboolean write = (info->flags & GST_MAP_WRITE) != 0;

  if (write && !allow_write (view, &error))
    goto error;

  if (info->flags & GST_MAP_CUDA) {
    if (write)
      GST_MINI_OBJECT_FLAG_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
    if (!view->unsettled)
      view->unsettled = GST_GPU_READ;
    return (gpointer) view->pointer;
  }

  /* A video frame maps the memory once for each plane. */
  if (view->n_host_maps == 0 && !download (memory, view, &error))
    goto error;
  view->n_host_maps++;
  view->staging_written |= write;
  return view->staging;

error:
  GST_ERROR ("cannot map: %s", error->message);
  return NULL;
}

static void
unmap_memory (GstMemory *memory, GstMapInfo *info)
{
  View *view = get_view (memory);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&view->lock);
  g_autoptr (GError) error = NULL;

  if ((info->flags & GST_MAP_CUDA) || --view->n_host_maps > 0 || !view->staging_written)
    return;
  view->staging_written = FALSE;
  if (!upload (memory, view, &error))
    GST_ERROR ("cannot write the mapped memory back: %s", error->message);
}

/* The copy of a frame keeps the layout, which the copied GstVideoMeta describes. */
static GstMemory *
copy_memory (GstMemory *memory, gssize offset, gssize size)
{
  const View *view = get_view (memory);
  const gsize length = size < 0 ? memory->size - offset : (gsize) size;
  const gboolean whole = offset == 0 && memory->offset == 0 && length == memory->maxsize;
  g_autoptr (GError) error = NULL;
  g_auto (GstGpuData) data = { .size = length };

  data.allocation = whole
      ? gst_gpu_allocation_cache_acquire_like (
            view->allocation, length, GST_GPU_WRITER_EXTERNAL, &error)
      : gst_gpu_allocation_new_bytes (view->queue->device, length, FALSE, &error);

  g_autoptr (GstMemory) copy =
      data.allocation ? memory_new (view->queue, &data, GST_GPU_WRITE, NULL, &error) : NULL;
  GST_GPU_CUDA_SCOPE (view->queue->context);

  if (copy &&
      (length == 0 ||
          GST_GPU_CU (&error, cuMemcpyDtoDAsync, get_view (copy)->pointer,
              view->pointer + memory->offset + offset, length, view->queue->handle)))
    return g_steal_pointer (&copy);
  GST_ERROR ("cannot copy: %s", error->message);
  return NULL;
}

static GstMemory *
share_memory (GstMemory *memory, gssize offset, gssize size)
{
  const View *view = get_view (memory);
  const GstGpuData data = { view->allocation, memory->maxsize };
  g_autoptr (GError) error = NULL;
  GstMemory *part = NULL;

  if (gst_gpu_cuda_memory_settle (memory, FALSE, NULL, &error))
    part = memory_new (view->queue, &data, GST_GPU_READ, NULL, &error);
  if (!part) {
    GST_ERROR ("cannot share: %s", error->message);
    return NULL;
  }

  /* As gst_memory_init() would, so that the parent cannot be written meanwhile. */
  part->parent = gst_memory_ref (memory->parent ? memory->parent : memory);
  gst_memory_lock (part->parent, GST_LOCK_FLAG_EXCLUSIVE);
  part->offset = memory->offset + offset;
  part->size = size < 0 ? memory->size - offset : (gsize) size;
  GST_MINI_OBJECT_FLAG_SET (part, GST_MEMORY_FLAG_READONLY);
  return part;
}

static gboolean
is_span (GstMemory *first, GstMemory *second, gsize *offset)
{
  if (offset)
    *offset = first->offset - first->parent->offset;
  return first->offset + first->size == second->offset;
}

static void
gst_gpu_cuda_allocator_class_init (GstGpuCudaAllocatorClass *klass)
{
}

static void
gst_gpu_cuda_allocator_init (GstGpuCudaAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR_CAST (self);

  allocator->mem_map = NULL;
  allocator->mem_map_full = map_memory;
  allocator->mem_unmap_full = unmap_memory;
  allocator->mem_copy = copy_memory;
  allocator->mem_share = share_memory;
  allocator->mem_is_span = is_span;
}

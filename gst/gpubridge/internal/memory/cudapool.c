#include "cudapool.h"

#include "cudamemory.h"

#include <gst/gpubridge/internal/cuda/cudatrial.h>
#include <gst/gpubridge/internal/format/streaminfo.h>
#include <gst/gpubridge/internal/util/debug.h>
#include <gst/gpubridge/internal/vk/allocationcache.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* The base class counts empty buffers. Each gets its memory when it is acquired, and is discarded
 * on release for having been changed: only @allocations knows which memory is free. */
typedef struct {
  GstCudaBufferPool parent;
  /* @stats belongs to the element, which upstream's reference to the pool may outlive. */
  GWeakRef element;
  GstGpuStats *stats;
  GstGpuCudaQueue *queue;

  GstGpuStreamInfo format;
  gsize size;
  guint max_buffers;
  GstGpuAllocationCache *allocations;
} GstGpuCudaPool;
typedef GstCudaBufferPoolClass GstGpuCudaPoolClass;
static GType gst_gpu_cuda_pool_get_type (void);
G_DEFINE_TYPE (GstGpuCudaPool, gst_gpu_cuda_pool, GST_TYPE_CUDA_BUFFER_POOL)

/* The parent's methods allocate for themselves, so we chain up past it. */
#define plain_class GST_BUFFER_POOL_CLASS (g_type_class_peek_static (GST_TYPE_BUFFER_POOL))

static gboolean
adopt_stream (GstGpuCudaPool *self, GstStructure *config, GError **error)
{
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream (config);
  GstGpuCudaQueue *queue = self->queue;

  if (stream && stream != queue->stream && stream->context == queue->context) {
    queue = gst_gpu_cuda_queue_new (queue->device, queue->context, stream, error);
    if (queue) {
      gst_gpu_cuda_queue_unref (self->queue);
      self->queue = queue;
    }
  }
  gst_clear_cuda_stream (&stream);
  gst_buffer_pool_config_set_cuda_stream (config, self->queue->stream);
  return queue != NULL;
}

static gboolean
set_config (GstBufferPool *pool, GstStructure *config)
{
  GstGpuCudaPool *self = (GstGpuCudaPool *) pool;
  g_autoptr (GError) error = NULL;
  GstCaps *caps;
  guint size;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, NULL, &self->max_buffers) || !caps)
    return FALSE;
  if (!gst_gpu_stream_info_from_caps (&self->format, caps, &error) ||
      (self->format.is_video &&
          !gst_gpu_cuda_trial_run (self->queue->device, self->queue->context, &error)) ||
      !adopt_stream (self, config, &error)) {
    GST_WARNING_OBJECT (self, "%s", error->message);
    return FALSE;
  }
  self->size = size;
  return plain_class->set_config (pool, config);
}

static gboolean
start (GstBufferPool *pool)
{
  GstGpuCudaPool *self = (GstGpuCudaPool *) pool;

  self->allocations = gst_gpu_allocation_cache_new (
      self->queue->device, self->format.is_video ? &self->format.video : NULL);
  gst_gpu_allocation_cache_set_limit (self->allocations, self->max_buffers);
  return plain_class->start (pool);
}

static gboolean
stop (GstBufferPool *pool)
{
  g_clear_pointer (&((GstGpuCudaPool *) pool)->allocations, gst_gpu_allocation_cache_free);
  return plain_class->stop (pool);
}

static GstFlowReturn
alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  *buffer = gst_buffer_new ();
  return GST_FLOW_OK;
}

static void
release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  plain_class->release_buffer (pool, buffer);
}

static GstFlowReturn
acquire_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstGpuCudaPool *self = (GstGpuCudaPool *) pool;
  const GstFlowReturn flow = plain_class->acquire_buffer (pool, buffer, params);

  if (flow != GST_FLOW_OK)
    return flow;

  g_autoptr (GstElement) element = g_weak_ref_get (&self->element);
  g_autoptr (GError) error = NULL;
  g_auto (GstGpuData) data = {
    gst_gpu_allocation_cache_acquire (
        self->allocations, self->size, GST_GPU_WRITER_EXTERNAL, &error),
    self->size,
  };
  GstBuffer *empty = *buffer;

  *buffer = data.allocation ? gst_gpu_cuda_memory_new_buffer (self->queue, &data, GST_GPU_WRITE,
                                  element ? self->stats : NULL, &error)
                            : NULL;
  if (*buffer) {
    /* The new buffer takes the empty one's place in the count. */
    gst_buffer_unref (empty);
    return GST_FLOW_OK;
  }

  release_buffer (pool, empty);
  if (element)
    gst_gpu_error_post_stream (element, error);
  return GST_FLOW_ERROR;
}

static void
finalize (GObject *object)
{
  GstGpuCudaPool *self = (GstGpuCudaPool *) object;

  g_clear_pointer (&self->allocations, gst_gpu_allocation_cache_free);
  gst_gpu_cuda_queue_unref (self->queue);
  g_weak_ref_clear (&self->element);
  G_OBJECT_CLASS (gst_gpu_cuda_pool_parent_class)->finalize (object);
}

static void
gst_gpu_cuda_pool_class_init (GstGpuCudaPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  pool_class->set_config = set_config;
  pool_class->start = start;
  pool_class->stop = stop;
  pool_class->alloc_buffer = alloc_buffer;
  pool_class->acquire_buffer = acquire_buffer;
  pool_class->release_buffer = release_buffer;
}

static void
gst_gpu_cuda_pool_init (GstGpuCudaPool *self)
{
}

GstBufferPool *
gst_gpu_cuda_pool_new (GstElement *element, GstGpuCudaQueue *queue, GstGpuStats *stats)
{
  GstGpuCudaPool *self = g_object_new (gst_gpu_cuda_pool_get_type (), NULL);

  self->parent.context = gst_object_ref (queue->context);
  self->queue = gst_gpu_cuda_queue_ref (queue);
  self->stats = stats;
  g_weak_ref_init (&self->element, element);
  return gst_object_ref_sink (self);
}

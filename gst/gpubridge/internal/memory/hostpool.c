#include "hostpool.h"

#include "hostmemory.h"

/* The base class counts empty buffers. Each gets its memory when it is acquired, and is discarded
 * on release for having been changed: only the allocator knows when the GPU is done with memory. */
typedef struct {
  GstBufferPool parent;
  GstAllocator *allocator;
  GstAllocationParams params;
  gsize size;
} GstGpuHostPool;
typedef GstBufferPoolClass GstGpuHostPoolClass;
static GType gst_gpu_host_pool_get_type (void);
G_DEFINE_TYPE (GstGpuHostPool, gst_gpu_host_pool, GST_TYPE_BUFFER_POOL)
#define parent_class GST_BUFFER_POOL_CLASS (gst_gpu_host_pool_parent_class)

static gboolean
set_config (GstBufferPool *pool, GstStructure *config)
{
  GstGpuHostPool *self = (GstGpuHostPool *) pool;
  guint size;

  if (!gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL) ||
      !gst_buffer_pool_config_get_allocator (config, NULL, &self->params))
    return FALSE;
  self->size = size;
  return parent_class->set_config (pool, config);
}

static GstFlowReturn
alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  *buffer = gst_buffer_new ();
  return GST_FLOW_OK;
}

static GstFlowReturn
acquire_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstGpuHostPool *self = (GstGpuHostPool *) pool;
  const GstFlowReturn flow = parent_class->acquire_buffer (pool, buffer, params);

  if (flow == GST_FLOW_OK)
    gst_buffer_append_memory (
        *buffer, gst_allocator_alloc (self->allocator, self->size, &self->params));
  return flow;
}

static void
release_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  parent_class->release_buffer (pool, buffer);
}

static void
finalize (GObject *object)
{
  gst_object_unref (((GstGpuHostPool *) object)->allocator);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_gpu_host_pool_class_init (GstGpuHostPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->set_config = set_config;
  klass->alloc_buffer = alloc_buffer;
  klass->acquire_buffer = acquire_buffer;
  klass->release_buffer = release_buffer;
}

static void
gst_gpu_host_pool_init (GstGpuHostPool *self)
{
}

GstBufferPool *
gst_gpu_host_pool_new (GstGpuDevice *device)
{
  GstGpuHostPool *self = g_object_new (gst_gpu_host_pool_get_type (), NULL);

  self->allocator = gst_gpu_host_memory_new_allocator (device);
  return gst_object_ref_sink (self);
}

gboolean
gst_gpu_host_pool_is_ours (GstBufferPool *pool)
{
  return G_OBJECT_TYPE (pool) == gst_gpu_host_pool_get_type ();
}

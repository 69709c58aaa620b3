#include "hostmemory.h"

#include <gst/gpubridge/internal/util/debug.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

static GQuark
allocation_quark (void)
{
  static GQuark quark;

  return quark ? quark : (quark = g_quark_from_static_string ("GstGpuAllocation"));
}

static GstMemory *
wrap (GstGpuAllocation *allocation, gsize offset, gsize size)
{
  GstMemory *memory = gst_memory_new_wrapped (0, allocation->host, allocation->capacity, offset,
      size, gst_gpu_allocation_ref (allocation), (GDestroyNotify) gst_gpu_allocation_unref);

  gst_mini_object_set_qdata (GST_MINI_OBJECT_CAST (memory), allocation_quark (), allocation, NULL);
  return memory;
}

GstMemory *
gst_gpu_host_memory_new (const GstGpuData *data)
{
  return wrap (data->allocation, 0, data->size);
}

GstGpuAllocation *
gst_gpu_host_memory_get_allocation (GstMemory *memory)
{
  return gst_mini_object_get_qdata (
      GST_MINI_OBJECT_CAST (memory->parent ? memory->parent : memory), allocation_quark ());
}

typedef struct {
  GstAllocator parent;
  GstGpuAllocationCache *cache;
} GstGpuHostAllocator;
typedef GstAllocatorClass GstGpuHostAllocatorClass;
static GType gst_gpu_host_allocator_get_type (void);
G_DEFINE_TYPE (GstGpuHostAllocator, gst_gpu_host_allocator, GST_TYPE_ALLOCATOR)

static GstMemory *
allocate (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  /* Vulkan's mappings are aligned to 64 bytes. */
  if (params->flags == 0 && params->align < 64) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GstGpuAllocation) allocation =
        gst_gpu_allocation_cache_acquire (((GstGpuHostAllocator *) allocator)->cache,
            params->prefix + size + params->padding, GST_GPU_WRITER_HOST, &error);

    if (allocation)
      return wrap (allocation, params->prefix, size);
    GST_WARNING ("no staging memory: %s", error->message);
  }
  return gst_allocator_alloc (NULL, size, params);
}

static void
finalize (GObject *object)
{
  gst_gpu_allocation_cache_free (((GstGpuHostAllocator *) object)->cache);
  G_OBJECT_CLASS (gst_gpu_host_allocator_parent_class)->finalize (object);
}

static void
gst_gpu_host_allocator_class_init (GstGpuHostAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->alloc = allocate;
}

static void
gst_gpu_host_allocator_init (GstGpuHostAllocator *self)
{
  self->parent.mem_type = GST_ALLOCATOR_SYSMEM;
}

GstAllocator *
gst_gpu_host_memory_new_allocator (GstGpuDevice *device)
{
  GstGpuHostAllocator *self = g_object_new (gst_gpu_host_allocator_get_type (), NULL);

  self->cache = gst_gpu_allocation_cache_new_staging (device);
  return gst_object_ref_sink (self);
}

#include "gstgpucontext.h"

#include "gstgpucontext-private.h"

#define MAX_FRAME_CACHES 8

typedef struct {
  GstVideoInfo info;
  GstGpuAllocationCache *cache;
} FrameCache;

G_DEFINE_FINAL_TYPE (GstGpuContext, gst_gpu_context, G_TYPE_OBJECT)

static void
frame_cache_free (gpointer data)
{
  FrameCache *frames = data;

  gst_gpu_allocation_cache_free (frames->cache);
  g_free (frames);
}

static void
finalize (GObject *object)
{
  GstGpuContext *context = GST_GPU_CONTEXT (object);

  g_queue_clear_full (&context->frame_caches, frame_cache_free);
  g_clear_pointer (&context->arrays, gst_gpu_allocation_cache_free);
  for (guint i = 0; i < G_N_ELEMENTS (context->endpoints); i++)
    g_clear_pointer (&context->endpoints[i], gst_gpu_endpoint_free);
  g_clear_pointer (&context->device, gst_gpu_device_unref);
  g_mutex_clear (&context->lock);
  G_OBJECT_CLASS (gst_gpu_context_parent_class)->finalize (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_take_boxed (value, gst_gpu_stats_to_structure (&GST_GPU_CONTEXT (object)->stats));
}

static void
gst_gpu_context_class_init (GstGpuContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1, gst_gpu_stats_param_spec ());
}

static void
gst_gpu_context_init (GstGpuContext *context)
{
  g_mutex_init (&context->lock);
}

/* Takes @device, and fails if that is NULL. */
static GstGpuContext *
new_for_device (GstGpuDevice *device)
{
  if (!device)
    return NULL;

  GstGpuContext *context = g_object_new (GST_TYPE_GPU_CONTEXT, NULL);
  context->device = device;
  for (GstGpuLocation at = GST_GPU_LOCATION_CPU; at <= GST_GPU_LOCATION_VULKAN; at++)
    context->endpoints[at] =
        gst_gpu_endpoint_new (gst_gpu_methods_get (at), NULL, device, NULL, NULL, &context->stats);
  context->arrays = gst_gpu_allocation_cache_new (device, NULL);
  context->staging = context->endpoints[GST_GPU_LOCATION_CPU]->staging;
  return context;
}

GstGpuContext *
gst_gpu_context_new (const gchar *device, GError **error)
{
  return new_for_device (gst_gpu_device_open (NULL, NULL, device, error));
}

GstGpuContext *
gst_gpu_context_new_for_uuid (const guint8 *uuid, GError **error)
{
  g_return_val_if_fail (uuid != NULL, NULL);

  return new_for_device (gst_gpu_device_open (NULL, uuid, NULL, error));
}

GstGpuContext *
gst_gpu_context_new_for_vulkan (GstVulkanQueue *queue, GError **error)
{
  g_return_val_if_fail (GST_IS_VULKAN_QUEUE (queue), NULL);

  return new_for_device (gst_gpu_device_adopt (queue->device, queue, error));
}

void
gst_gpu_context_attach (GstGpuContext *context, GstElement *pipeline)
{
  g_return_if_fail (GST_IS_GPU_CONTEXT (context));
  g_return_if_fail (GST_IS_ELEMENT (pipeline));

  g_autoptr (GstContext) instance = gst_context_new (GST_VULKAN_INSTANCE_CONTEXT_TYPE_STR, TRUE);
  g_autoptr (GstContext) device = gst_context_new (GST_VULKAN_DEVICE_CONTEXT_TYPE_STR, TRUE);
  g_autoptr (GstContext) queue = gst_context_new (GST_VULKAN_QUEUE_CONTEXT_TYPE_STR, TRUE);

  gst_context_set_vulkan_instance (instance, context->device->vulkan->instance);
  gst_context_set_vulkan_device (device, context->device->vulkan);
  gst_context_set_vulkan_queue (queue, context->device->queue);
  gst_element_set_context (pipeline, instance);
  gst_element_set_context (pipeline, device);
  gst_element_set_context (pipeline, queue);

  const GstGpuEndpoint *cuda = context->endpoints[GST_GPU_LOCATION_CUDA];
  if (cuda) {
    g_autoptr (GstContext) given = cuda->method->cuda->new_context (cuda->cuda);
    gst_element_set_context (pipeline, given);
  }
}

GstVulkanQueue *
gst_gpu_context_get_vulkan_queue (GstGpuContext *context)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  return context->device->queue;
}

gboolean
gst_gpu_context_check_location (GstGpuContext *context, GstGpuLocation location, GError **error)
{
  if ((guint) location > GST_GPU_LOCATION_CUDA)
    return gst_gpu_invalid (error, "%d is not a GstGpuLocation", location);
  if (!context->endpoints[location])
    return gst_gpu_invalid (
        error, "CUDA memory needs a context from gst_gpu_context_new_for_cuda()");
  return TRUE;
}

gboolean
gst_gpu_context_check_device (
    GstGpuContext *context, const GstGpuAllocation *allocation, GError **error)
{
  if (allocation->device == context->device)
    return TRUE;
  return gst_gpu_invalid (error,
      "The buffer is on another Vulkan device (%s) than the context (%s): call "
      "gst_gpu_context_attach() before the pipeline starts",
      allocation->device->properties.deviceName, context->device->properties.deviceName);
}

static gint
compare_shapes (gconstpointer frames, gconstpointer wanted)
{
  const GstVideoInfo *a = &((const FrameCache *) frames)->info, *b = wanted;

  return a->finfo != b->finfo || a->width != b->width || a->height != b->height;
}

GstGpuAllocation *
gst_gpu_context_acquire_frame (
    GstGpuContext *context, const GstVideoInfo *info, GstGpuWriter writer, GError **error)
{
  const GstGpuEndpoint *cuda = context->endpoints[GST_GPU_LOCATION_CUDA];

  if (cuda && !cuda->method->cuda->run_trial (context->device, cuda->cuda, error))
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->lock);
  GList *link = g_queue_find_custom (&context->frame_caches, info, compare_shapes);
  FrameCache *frames = link ? link->data : g_new (FrameCache, 1);

  if (link)
    g_queue_delete_link (&context->frame_caches, link);
  else
    *frames = (FrameCache) { *info, gst_gpu_allocation_cache_new (context->device, info) };
  g_queue_push_head (&context->frame_caches, frames);
  if (context->frame_caches.length > MAX_FRAME_CACHES)
    frame_cache_free (g_queue_pop_tail (&context->frame_caches));
  return gst_gpu_allocation_cache_acquire (frames->cache, 0, writer, error);
}

GstCaps *
gst_gpu_context_frame_caps (const GstVideoInfo *info, GstGpuLocation location, GError **error)
{
  g_autoptr (GstCaps) all = gst_gpu_pixel_format_caps (0);
  g_autoptr (GstCaps) located = gst_gpu_methods_caps_at (all, location);
  g_autoptr (GstCaps) allowed = gst_gpu_methods_caps_at (located, GST_GPU_LOCATION_CPU);
  const gboolean has_format =
      info->finfo && GST_VIDEO_INFO_FORMAT (info) != GST_VIDEO_FORMAT_UNKNOWN;
  g_autoptr (GstCaps) caps = has_format ? gst_video_info_to_caps (info) : NULL;

  if (caps && gst_caps_can_intersect (caps, allowed))
    return g_steal_pointer (&caps);

  g_autofree gchar *formats =
      gst_value_serialize (gst_structure_get_value (gst_caps_get_structure (allowed, 0), "format"));
  return gst_gpu_fail_null (error, INVALID, "A frame cannot be %s of %dx%d: the formats are %s",
      has_format ? GST_VIDEO_INFO_NAME (info) : "without a format,", info->width, info->height,
      formats);
}

GstSample *
gst_gpu_context_present (GstGpuContext *context, const GstGpuData *data, GstCaps *caps,
    GstGpuLocation location, GstGpuAccess access, GError **error)
{
  g_autoptr (GstCaps) plain = caps;
  GstGpuEndpoint *endpoint = context->endpoints[location];
  g_autoptr (GstBuffer) buffer = endpoint->method->export (endpoint, data, access, error);

  if (!buffer)
    return NULL;

  g_autoptr (GstCaps) located = gst_gpu_methods_caps_at (plain, location);
  context->stats.buffers++;
  return gst_sample_new (buffer, located, NULL, NULL);
}

GstSample *
gst_gpu_frame_new (
    GstGpuContext *context, const GstVideoInfo *info, GstGpuLocation location, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);
  g_return_val_if_fail (info != NULL, NULL);
  g_return_val_if_fail (location != GST_GPU_LOCATION_CPU, NULL);

  g_autoptr (GstCaps) caps = gst_gpu_context_check_location (context, location, error)
      ? gst_gpu_context_frame_caps (info, location, error)
      : NULL;
  if (!caps)
    return NULL;

  /* The application's work is not in the order of our queue, whatever its API. */
  g_auto (GstGpuData) frame = {
    .allocation = gst_gpu_context_acquire_frame (context, info, GST_GPU_WRITER_EXTERNAL, error),
  };
  if (!frame.allocation)
    return NULL;
  return gst_gpu_context_present (
      context, &frame, g_steal_pointer (&caps), location, GST_GPU_WRITE, error);
}

GstGpuLocation
gst_gpu_buffer_get_location (GstBuffer *buffer)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), GST_GPU_LOCATION_CPU);

  return gst_gpu_methods_locate_buffer (buffer);
}

gint
gst_gpu_buffer_get_cuda_device (GstBuffer *buffer)
{
  return gst_gpu_buffer_get_location (buffer) == GST_GPU_LOCATION_CUDA
      ? gst_gpu_methods_get_cuda ()->get_device_id (buffer)
      : -1;
}

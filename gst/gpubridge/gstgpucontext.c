#include "config.h"

#include "internal/application.h"
#include "internal/hostview.h"
#include "internal/vulkanview.h"

#ifdef HAVE_CUDA
#include "internal/cudaview.h"
#include "internal/sharing.h"
#endif

#define MAX_FRAME_POOLS 8

typedef struct {
  GstVideoInfo info;
  GstGpuPool *pool;
} FramePool;

G_DEFINE_FINAL_TYPE (GstGpuContext, gst_gpu_context, G_TYPE_OBJECT)

static void
frame_pool_free (gpointer data)
{
  FramePool *frames = data;

  gst_gpu_pool_free (frames->pool);
  g_free (frames);
}

static void
finalize (GObject *object)
{
  GstGpuContext *context = GST_GPU_CONTEXT (object);

  g_queue_clear_full (&context->frame_pools, frame_pool_free);
  g_clear_pointer (&context->arrays, gst_gpu_pool_free);
  g_clear_pointer (&context->staging, gst_gpu_pool_free);
#ifdef HAVE_CUDA
  g_clear_pointer (&context->lane, gst_gpu_lane_unref);
#endif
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
  context->arrays = gst_gpu_pool_new_bytes (device, FALSE);
  context->staging = gst_gpu_pool_new_bytes (device, TRUE);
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

#ifdef HAVE_CUDA
  if (context->lane) {
    g_autoptr (GstContext) cuda = gst_context_new_cuda_context (context->lane->context);
    gst_element_set_context (pipeline, cuda);
  }
#endif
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
  if (location == GST_GPU_LOCATION_CUDA && !context->lane)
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
  const GstVideoInfo *a = &((const FramePool *) frames)->info, *b = wanted;

  return a->finfo != b->finfo || a->width != b->width || a->height != b->height;
}

GstGpuAllocation *
gst_gpu_context_acquire_frame (
    GstGpuContext *context, const GstVideoInfo *info, GstGpuSide writer, GError **error)
{
#ifdef HAVE_CUDA
  if (context->lane && !gst_gpu_sharing_decide (context->device, context->lane->context, error))
    return NULL;
#endif

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&context->lock);
  GList *link = g_queue_find_custom (&context->frame_pools, info, compare_shapes);
  FramePool *frames = link ? link->data : g_new (FramePool, 1);

  if (link)
    g_queue_delete_link (&context->frame_pools, link);
  else
    *frames = (FramePool) { *info, gst_gpu_pool_new_video (context->device, info) };
  g_queue_push_head (&context->frame_pools, frames);
  if (context->frame_pools.length > MAX_FRAME_POOLS)
    frame_pool_free (g_queue_pop_tail (&context->frame_pools));
  return gst_gpu_pool_acquire (frames->pool, 0, writer, error);
}

GstCaps *
gst_gpu_frame_caps (const GstVideoInfo *info, GError **error)
{
  static GstStaticCaps supported = GST_STATIC_CAPS (GST_GPU_VIDEO_CAPS);
  g_autoptr (GstCaps) allowed = gst_static_caps_get (&supported);
  const gboolean has_format =
      info->finfo && GST_VIDEO_INFO_FORMAT (info) != GST_VIDEO_FORMAT_UNKNOWN;
  g_autoptr (GstCaps) caps = has_format ? gst_video_info_to_caps (info) : NULL;

  if (caps && gst_caps_can_intersect (caps, allowed))
    return g_steal_pointer (&caps);
  (void) gst_gpu_invalid (error, "A frame cannot be %s of %dx%d: the formats are %s",
      has_format ? GST_VIDEO_INFO_NAME (info) : "without a format,", info->width, info->height,
      GST_GPU_VIDEO_FORMATS);
  return NULL;
}

GstSample *
gst_gpu_context_present (GstGpuContext *context, const GstGpuData *data, GstCaps *caps,
    GstGpuLocation location, GstGpuAccess access, GError **error)
{
  g_autoptr (GstCaps) plain = caps;
  g_autoptr (GstBuffer) buffer = NULL;
  GstGpuSide side = GST_GPU_SIDE_HOST;

  switch (location) {
    case GST_GPU_LOCATION_CPU:
      buffer = gst_buffer_new ();
      gst_buffer_append_memory (buffer, gst_gpu_host_view_new (data));
      break;
    case GST_GPU_LOCATION_VULKAN:
      side = GST_GPU_SIDE_VULKAN;
      buffer = gst_gpu_vulkan_view_new (data, NULL, error);
      break;
    case GST_GPU_LOCATION_CUDA:
      side = GST_GPU_SIDE_CUDA;
#ifdef HAVE_CUDA
      buffer = gst_gpu_cuda_view_new (context->lane, data, access, &context->stats, error);
#endif
      break;
  }
  if (!buffer)
    return NULL;

  g_autoptr (GstCaps) located = gst_gpu_caps_for_side (plain, side);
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

  g_autoptr (GstCaps) caps = gst_gpu_frame_caps (info, error);
  if (!caps || !gst_gpu_context_check_location (context, location, error))
    return NULL;

  /* The application's work is not in the order of our queue, whatever its API. */
  g_auto (GstGpuData) frame = {
    .allocation = gst_gpu_context_acquire_frame (context, info, GST_GPU_SIDE_CUDA, error),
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

  GstMemory *memory = gst_buffer_n_memory (buffer) ? gst_buffer_peek_memory (buffer, 0) : NULL;
  if (memory && (gst_is_vulkan_buffer_memory (memory) || gst_is_vulkan_image_memory (memory)))
    return GST_GPU_LOCATION_VULKAN;
#ifdef HAVE_CUDA
  if (memory && gst_is_cuda_memory (memory))
    return GST_GPU_LOCATION_CUDA;
#endif
  return GST_GPU_LOCATION_CPU;
}

#include "endpoint.h"

#include <gst/gpubridge/internal/util/debug.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

GstGpuEndpoint *
gst_gpu_endpoint_new (const GstGpuMemoryMethod *method, GstPad *pad, GstGpuDevice *device,
    GstCudaContext *cuda, const GstGpuStreamInfo *info, GstGpuStats *stats)
{
  GstGpuEndpoint *endpoint = g_new0 (GstGpuEndpoint, 1);

  endpoint->method = method;
  endpoint->pad = pad;
  endpoint->device = gst_gpu_device_ref (device);
  endpoint->cuda = cuda ? gst_object_ref (cuda) : NULL;
  endpoint->stats = stats;
  if (info)
    endpoint->info = *info;
  endpoint->staging = gst_gpu_allocation_cache_new_staging (device);
  endpoint->copies =
      gst_gpu_allocation_cache_new (device, endpoint->info.is_video ? &endpoint->info.video : NULL);
  g_mutex_init (&endpoint->lock);
  g_cond_init (&endpoint->changed);
  return endpoint;
}

void
gst_gpu_endpoint_free (GstGpuEndpoint *endpoint)
{
  g_mutex_lock (&endpoint->lock);
  while (endpoint->n_kept > 0)
    g_cond_wait (&endpoint->changed, &endpoint->lock);
  g_mutex_unlock (&endpoint->lock);

  gst_gpu_allocation_cache_free (endpoint->copies);
  gst_gpu_allocation_cache_free (endpoint->staging);
  if (endpoint->state)
    endpoint->method->free_state (endpoint->state);
  g_clear_pointer (&endpoint->cuda, gst_object_unref);
  gst_clear_object (&endpoint->peer_device);
  endpoint->device->n_streams -= endpoint->starts_stream;
  gst_gpu_device_unref (endpoint->device);
  g_mutex_clear (&endpoint->lock);
  g_cond_clear (&endpoint->changed);
  g_free (endpoint);
}

void
gst_gpu_endpoint_start_stream (GstGpuEndpoint *endpoint)
{
  endpoint->starts_stream = TRUE;
  endpoint->device->n_streams++;
}

void
gst_gpu_endpoint_end_at_shaders (GstGpuEndpoint *endpoint, GstGpuBorrowing borrowing)
{
  endpoint->borrowing = borrowing;
  if (endpoint->info.is_video && !endpoint->cuda) {
    gst_gpu_allocation_cache_free (endpoint->copies);
    endpoint->copies =
        gst_gpu_allocation_cache_new_private (endpoint->device, &endpoint->info.video);
  }
}

void
gst_gpu_endpoint_offer_pool (GstBufferPool *pool, GstQuery *query)
{
  g_autoptr (GstBufferPool) taken = pool;
  GstGpuStreamInfo info;
  gboolean need_pool;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !need_pool || !gst_gpu_stream_info_from_caps (&info, caps, NULL))
    return;

  /* 0 leaves the size to upstream. */
  const guint size =
      gst_gpu_stream_info_size (&info) <= G_MAXUINT ? gst_gpu_stream_info_size (&info) : 0;
  GstStructure *config = gst_buffer_pool_get_config (taken);
  gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
  if (gst_buffer_pool_set_config (taken, config))
    gst_query_add_allocation_pool (query, taken, size, 0, 0);
}

gboolean
gst_gpu_endpoint_is_exclusive (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    const GstMemory *memory = gst_buffer_peek_memory (buffer, i);

    if (GST_MINI_OBJECT_REFCOUNT_VALUE (memory) > 1 || GST_MEMORY_IS_READONLY (memory))
      return FALSE;
  }
  return gst_buffer_is_writable (buffer);
}

typedef struct {
  GstGpuEndpoint *endpoint;
  GstBuffer *buffer;
} Kept;

static void
let_go (gpointer data)
{
  g_autofree Kept *kept = data;

  gst_buffer_unref (kept->buffer);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&kept->endpoint->lock);
  kept->endpoint->n_kept--;
  g_cond_signal (&kept->endpoint->changed);
}

void
gst_gpu_endpoint_keep_until (GstGpuEndpoint *endpoint, GstBuffer *buffer, const GstGpuPoint *end)
{
  const Kept kept = { endpoint, gst_buffer_ref (buffer) };

  g_mutex_lock (&endpoint->lock);
  endpoint->n_kept++;
  g_mutex_unlock (&endpoint->lock);
  gst_gpu_point_notify (end, let_go, g_memdup2 (&kept, sizeof kept));
}

gboolean
gst_gpu_endpoint_start_copy (GstGpuEndpoint *endpoint, GstGpuWriter writer, const gchar *reason,
    GstGpuData *data, GError **error)
{
  if (endpoint->n_copies++ == 0)
    GST_INFO_OBJECT (
        endpoint->pad ? GST_PAD_PARENT (endpoint->pad) : NULL, "copying buffers: %s", reason);
  endpoint->stats->copies++;

  data->allocation = gst_gpu_allocation_cache_acquire (endpoint->copies, data->size, writer, error);
  return data->allocation != NULL;
}

gboolean
gst_gpu_endpoint_fits (const GstGpuEndpoint *endpoint, const GstGpuAllocation *allocation)
{
  const GstVideoInfo *video = &endpoint->info.video;

  if (!allocation || allocation->device != endpoint->device)
    return FALSE;
  if (!endpoint->info.is_video)
    return allocation->n_planes == 0;
  return (allocation->kind || !endpoint->cuda) && allocation->video.finfo == video->finfo &&
      allocation->video.width == video->width && allocation->video.height == video->height;
}

gboolean
gst_gpu_endpoint_has_layout (GstBuffer *buffer, const GstVideoInfo *layout)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint p = 0; meta && p < GST_VIDEO_INFO_N_PLANES (layout); p++) {
    if (meta->offset[p] != layout->offset[p] || meta->stride[p] != layout->stride[p])
      return FALSE;
  }
  return TRUE;
}

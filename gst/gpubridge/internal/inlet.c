#include "config.h"

#include "inlet.h"

#include "arrayinfo.h"
#include "hostpool.h"
#include "hostview.h"
#include "images.h"
#include "job.h"
#include "outlet.h"
#include "vulkanview.h"

#ifdef HAVE_CUDA
#include "cudainlet.h"
#include "cudaview.h"
#include "sharing.h"
#endif

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

struct _GstGpuInlet {
  GstElement *element;
  GstGpuDevice *device;
  GstGpuFormat format;
  GstGpuStats *stats;
  struct _GstGpuCudaInlet *cuda;
  /* Whether its element has CUDA on either side. */
  gboolean meets_cuda;

  /* For what has to be copied. */
  GstGpuPool *targets;
  GstGpuPool *staging;
  gboolean told_of_copy;

  /* How many source buffers are kept for copies under way. */
  GMutex lock;
  GCond changed;
  guint n_kept;
};

GstGpuInlet *
gst_gpu_inlet_new (GstElement *element, GstGpuDevice *device, GstCudaContext *cuda,
    const GstGpuFormat *format, GstGpuStats *stats, GError **error)
{
  struct _GstGpuCudaInlet *cuda_inlet = NULL;

  if (format->is_video && !gst_gpu_images_check_size (device, &format->video, error))
    return NULL;
#ifdef HAVE_CUDA
  if (cuda && format->is_video && !gst_gpu_sharing_decide (device, cuda, error))
    return NULL;
  if (format->side == GST_GPU_SIDE_CUDA &&
      !(cuda_inlet = gst_gpu_cuda_inlet_new (device, cuda, stats, error)))
    return NULL;
#endif

  GstGpuInlet *inlet = g_new0 (GstGpuInlet, 1);
  inlet->element = element;
  inlet->device = gst_gpu_device_ref (device);
  inlet->format = *format;
  inlet->stats = stats;
  inlet->cuda = cuda_inlet;
  inlet->meets_cuda = cuda != NULL;
  inlet->targets = format->is_video ? gst_gpu_pool_new_video (device, &format->video)
                                    : gst_gpu_pool_new_bytes (device, FALSE);
  inlet->staging = gst_gpu_pool_new_bytes (device, TRUE);
  g_mutex_init (&inlet->lock);
  g_cond_init (&inlet->changed);
  return inlet;
}

void
gst_gpu_inlet_free (GstGpuInlet *inlet)
{
  g_mutex_lock (&inlet->lock);
  while (inlet->n_kept > 0)
    g_cond_wait (&inlet->changed, &inlet->lock);
  g_mutex_unlock (&inlet->lock);

  gst_gpu_pool_free (inlet->targets);
  gst_gpu_pool_free (inlet->staging);
#ifdef HAVE_CUDA
  g_clear_pointer (&inlet->cuda, gst_gpu_cuda_inlet_free);
#endif
  gst_gpu_device_unref (inlet->device);
  g_mutex_clear (&inlet->lock);
  g_cond_clear (&inlet->changed);
  g_free (inlet);
}

static GstBufferPool *
new_pool (GstGpuInlet *inlet)
{
#ifdef HAVE_CUDA
  if (inlet->cuda)
    return gst_gpu_cuda_inlet_new_pool (inlet->cuda, inlet->element);
#endif
  return inlet->format.is_video ? gst_gpu_host_pool_new (inlet->device) : NULL;
}

/* 0 if the length varies, which leaves the size to upstream. */
static guint
get_buffer_size (const GstCaps *caps)
{
  GstGpuArrayInfo array;
  GstGpuFormat format;
  gsize size = 0;

  if (gst_gpu_format_from_caps (&format, caps, NULL) && format.is_video)
    size = format.video.size;
  else if (gst_gpu_array_info_read_caps (&array, caps, NULL))
    size = gst_gpu_array_info_varies (&array) ? 0 : gst_gpu_array_info_size (&array);
  return size <= G_MAXUINT ? size : 0;
}

void
gst_gpu_inlet_propose_allocation (GstGpuInlet *inlet, GstQuery *query)
{
  gboolean need_pool;
  GstCaps *caps;

  if (inlet->format.side == GST_GPU_SIDE_VULKAN) {
    gst_query_add_allocation_meta (query, gst_gpu_sync_meta_api (), NULL);
    gst_query_add_allocation_meta (query, gst_gpu_batching_api_get_type (), NULL);
    return;
  }

  if (inlet->format.is_video) {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  } else if (inlet->format.side == GST_GPU_SIDE_HOST) {
    g_autoptr (GstAllocator) allocator = gst_gpu_host_allocator_new (inlet->device);

    gst_query_add_allocation_param (query, allocator, NULL);
  }

  gst_query_parse_allocation (query, &caps, &need_pool);
  g_autoptr (GstBufferPool) pool = caps && need_pool ? new_pool (inlet) : NULL;
  if (pool) {
    GstStructure *config = gst_buffer_pool_get_config (pool);
    const guint size = get_buffer_size (caps);

    gst_buffer_pool_config_set_params (config, caps, size, 0, 0);
    if (gst_buffer_pool_set_config (pool, config))
      gst_query_add_allocation_pool (query, pool, size, 0, 0);
  }
}

gboolean
gst_gpu_buffer_is_exclusive (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    const GstMemory *memory = gst_buffer_peek_memory (buffer, i);

    if (GST_MINI_OBJECT_REFCOUNT_VALUE (memory) > 1 || GST_MEMORY_IS_READONLY (memory))
      return FALSE;
  }
  return gst_buffer_is_writable (buffer);
}

typedef struct {
  GstGpuInlet *inlet;
  GstBuffer *buffer;
} Kept;

static void
let_go (gpointer data)
{
  g_autofree Kept *kept = data;

  gst_buffer_unref (kept->buffer);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&kept->inlet->lock);
  kept->inlet->n_kept--;
  g_cond_signal (&kept->inlet->changed);
}

/* Keeps its owner from reusing or changing @buffer before @end, a submitted point. */
static void
keep_until (GstGpuInlet *inlet, GstBuffer *buffer, const GstGpuPoint *end)
{
  const Kept kept = { inlet, gst_buffer_ref (buffer) };

  g_mutex_lock (&inlet->lock);
  inlet->n_kept++;
  g_mutex_unlock (&inlet->lock);
  gst_gpu_point_notify (end, let_go, g_memdup2 (&kept, sizeof kept));
}

static gboolean
start_copy (
    GstGpuInlet *inlet, GstGpuSide writer, const gchar *reason, GstGpuData *data, GError **error)
{
  if (!inlet->told_of_copy)
    GST_INFO_OBJECT (inlet->element, "copying buffers: %s", reason);
  inlet->told_of_copy = TRUE;
  inlet->stats->copies++;

  data->allocation = gst_gpu_pool_acquire (inlet->targets, data->size, writer, error);
  return data->allocation != NULL;
}

/* Whether a view of @allocation can be used as it is. Caps can be changed under a buffer. */
static gboolean
fits (const GstGpuInlet *inlet, const GstGpuAllocation *allocation)
{
  const GstVideoInfo *video = &inlet->format.video;

  if (!allocation || allocation->device != inlet->device)
    return FALSE;
  if (!inlet->format.is_video)
    return allocation->n_planes == 0;
  return (allocation->kind || !inlet->meets_cuda) && allocation->video.finfo == video->finfo &&
      allocation->video.width == video->width && allocation->video.height == video->height;
}

static gboolean
has_layout (GstBuffer *buffer, const GstVideoInfo *layout)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint p = 0; meta && p < GST_VIDEO_INFO_N_PLANES (layout); p++) {
    if (meta->offset[p] != layout->offset[p] || meta->stride[p] != layout->stride[p])
      return FALSE;
  }
  return TRUE;
}

static gboolean
receive_vulkan (GstGpuInlet *inlet, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  GstGpuAllocation *allocation = gst_gpu_vulkan_view_get_allocation (buffer);

  if (fits (inlet, allocation)) {
    data->allocation = gst_gpu_allocation_ref (allocation);
    return gst_gpu_vulkan_view_settle (buffer, error);
  }

  inlet->stats->host_waits++;
  return start_copy (inlet, GST_GPU_SIDE_VULKAN,
             allocation ? "they were made for other caps, or before CUDA was in use"
                        : "another element allocated their Vulkan memory, which cannot be shared",
             data, error) &&
      gst_gpu_vulkan_copy_foreign (buffer, data->allocation, error);
}

#ifdef HAVE_CUDA
static gboolean
is_all_cuda (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    if (!gst_is_cuda_memory (gst_buffer_peek_memory (buffer, i)))
      return FALSE;
  }
  return gst_buffer_get_size (buffer) > 0;
}

static gboolean
receive_cuda (GstGpuInlet *inlet, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstGpuAllocation *allocation = gst_gpu_cuda_view_get_allocation (memory);
  g_auto (GstGpuPoint) end = { 0 };

  if (fits (inlet, allocation) && gst_buffer_n_memory (buffer) == 1 && memory->offset == 0 &&
      (!inlet->format.is_video || has_layout (buffer, &allocation->video))) {
    data->allocation = gst_gpu_allocation_ref (allocation);
    return gst_gpu_cuda_view_settle (
               memory, gst_gpu_buffer_is_exclusive (buffer), inlet->stats, error) &&
        gst_gpu_allocation_announce (allocation, error);
  }

  const gboolean ok = start_copy (inlet, GST_GPU_SIDE_CUDA,
                          allocation ? "they are only part of an allocation"
                                     : "upstream did not take our pool, and plain CUDA memory "
                                       "cannot be shared",
                          data, error) &&
      gst_gpu_cuda_inlet_copy (inlet->cuda, buffer, data->allocation, &end, error);
  keep_until (inlet, buffer, &end);
  return ok && gst_gpu_allocation_announce (data->allocation, error);
}
#endif

static gboolean
fill_staging (GstGpuInlet *inlet, GstBuffer *buffer, const GstGpuData *staging, GError **error)
{
  const GstVideoInfo *video = &inlet->format.video;
  GstVideoFrame from;

  if (!inlet->format.is_video) {
    if (gst_buffer_extract (buffer, 0, staging->allocation->host, staging->size) == staging->size)
      return TRUE;
  } else if ((gst_buffer_get_video_meta (buffer) || gst_buffer_get_size (buffer) >= video->size) &&
      gst_video_frame_map (&from, video, buffer, GST_MAP_READ)) {
    for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (video); p++) {
      const GstGpuPlaneInfo plane = gst_gpu_plane_info (video, p);
      guint8 *to = staging->allocation->host + video->offset[p];

      for (gssize y = 0; y < plane.height; y++)
        memcpy (to + y * video->stride[p], (guint8 *) from.data[p] + y * from.info.stride[p],
            (gsize) plane.width * plane.texel_size);
    }
    gst_video_frame_unmap (&from);
    return TRUE;
  }

  g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID,
      "Cannot read %zu bytes from a buffer of %zu. Check that the caps describe the buffers, or "
      "cut the stream with a parser.",
      staging->size, gst_buffer_get_size (buffer));
  return FALSE;
}

/* The host allocation that already holds @buffer as the GPU wants it, or NULL. */
static GstGpuAllocation *
find_staging (const GstGpuInlet *inlet, GstBuffer *buffer)
{
  if (gst_buffer_n_memory (buffer) != 1)
    return NULL;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstGpuAllocation *allocation = gst_gpu_host_view_get_allocation (memory);
  if (!allocation || allocation->device != inlet->device)
    return NULL;
  if (inlet->format.is_video &&
      (memory->offset % 4 != 0 || memory->size < inlet->format.video.size ||
          !has_layout (buffer, &inlet->format.video)))
    return NULL;
  return allocation;
}

static gboolean
receive_host (GstGpuInlet *inlet, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  const GstVideoInfo *video = &inlet->format.video;
  GstGpuAllocation *in_place = find_staging (inlet, buffer);

  if (!start_copy (inlet, GST_GPU_SIDE_VULKAN, "they are in system memory", data, error))
    return FALSE;

  if (!in_place) {
    g_auto (GstGpuData) staging = {
      gst_gpu_pool_acquire (inlet->staging, data->size, GST_GPU_SIDE_HOST, error),
      data->size,
    };

    return staging.allocation && fill_staging (inlet, buffer, &staging, error) &&
        gst_gpu_host_copy (staging.allocation, data->allocation, 0, data->size, video, error);
  }

  if (!gst_gpu_host_copy (in_place, data->allocation, gst_buffer_peek_memory (buffer, 0)->offset,
          data->size, video, error))
    return FALSE;
  /* Our own allocator knows of the copy, but somebody's ordinary pool would not. */
  if (gst_gpu_buffer_is_exclusive (buffer) &&
      (!buffer->pool || gst_gpu_is_host_pool (buffer->pool)))
    return TRUE;

  g_auto (GstGpuPoint) end = { 0 };
  gst_gpu_allocation_get_writer (data->allocation, &end);
  if (!gst_gpu_device_submit (inlet->device, &end, error))
    return FALSE;
  keep_until (inlet, buffer, &end);
  return TRUE;
}

gboolean
gst_gpu_inlet_receive (GstGpuInlet *inlet, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  GstMemory *first = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  gboolean (*receive) (GstGpuInlet *, GstBuffer *, GstGpuData *, GError **) = receive_host;

  /* vulkandownload's system memory is a mappable Vulkan buffer. */
  if (inlet->format.side == GST_GPU_SIDE_VULKAN &&
      (gst_is_vulkan_image_memory (first) ||
          (gst_is_vulkan_buffer_memory (first) && !inlet->format.is_video)))
    receive = receive_vulkan;
#ifdef HAVE_CUDA
  if (inlet->cuda && is_all_cuda (buffer))
    receive = receive_cuda;
#endif

  *data = (GstGpuData) {
    .size = inlet->format.is_video ? inlet->format.video.size : gst_buffer_get_size (buffer),
  };
  if (receive (inlet, buffer, data, error))
    return TRUE;
  gst_gpu_data_clear (data);
  return FALSE;
}

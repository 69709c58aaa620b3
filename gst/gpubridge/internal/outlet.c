#include "config.h"

#include "outlet.h"

#include "hostview.h"
#include "job.h"
#include "vulkanview.h"

#ifdef HAVE_CUDA
#include "cudaview.h"
#endif

typedef struct {
  GstGpuData data;
  GstBuffer *shell;
} Result;

struct _GstGpuOutlet {
  GstPad *pad;
  GstGpuDevice *device;
  GstGpuFormat format;
  GstGpuStats *stats;
  GQueue held;

  GstGpuPool *staging;
  /* Whether the neighbour is one of our own elements. */
  gboolean knows_batches;
#ifdef HAVE_CUDA
  GstCudaContext *cuda;
  GstGpuLane *lane;
  gboolean lane_is_own;
#endif
};

GType
gst_gpu_batching_api_get_type (void)
{
  static GType type;
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_meta_api_type_register ("GstGpuBatchingAPI", tags));
  return type;
}

GstGpuOutlet *
gst_gpu_outlet_new (GstPad *pad, GstGpuDevice *device, GstCudaContext *cuda,
    const GstGpuFormat *format, GstGpuStats *stats)
{
  GstGpuOutlet *outlet = g_new0 (GstGpuOutlet, 1);

  outlet->pad = pad;
  outlet->device = gst_gpu_device_ref (device);
  outlet->format = *format;
  outlet->stats = stats;
  outlet->staging = gst_gpu_pool_new_bytes (device, TRUE);
#ifdef HAVE_CUDA
  outlet->cuda = cuda ? gst_object_ref (cuda) : NULL;
#endif
  return outlet;
}

static void
result_free (Result *result)
{
  gst_gpu_data_clear (&result->data);
  gst_clear_buffer (&result->shell);
  g_free (result);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Result, result_free)

void
gst_gpu_outlet_discard (GstGpuOutlet *outlet)
{
  g_queue_clear_full (&outlet->held, (GDestroyNotify) result_free);
}

#ifdef HAVE_CUDA
static void
abandon (GstGpuLane *lane)
{
  lane->abandoned = TRUE;
  gst_gpu_lane_unref (lane);
}
#endif

void
gst_gpu_outlet_free (GstGpuOutlet *outlet)
{
  gst_gpu_outlet_discard (outlet);
  gst_gpu_pool_free (outlet->staging);
#ifdef HAVE_CUDA
  g_clear_pointer (&outlet->lane, abandon);
  gst_clear_object (&outlet->cuda);
#endif
  gst_gpu_device_unref (outlet->device);
  g_free (outlet);
}

guint
gst_gpu_outlet_n_held (GstGpuOutlet *outlet)
{
  return outlet->held.length;
}

#ifdef HAVE_CUDA
static GstCudaStream *
get_offered_stream (GstQuery *query)
{
  GstCudaStream *stream = NULL;

  for (guint i = 0; !stream && i < gst_query_get_n_allocation_pools (query); i++) {
    g_autoptr (GstBufferPool) pool = NULL;

    gst_query_parse_nth_allocation_pool (query, i, &pool, NULL, NULL, NULL);
    if (pool && GST_IS_CUDA_BUFFER_POOL (pool)) {
      g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);

      stream = gst_buffer_pool_config_get_cuda_stream (config);
    }
  }
  return stream;
}

/* Consumers wait on the host for memory on another stream than theirs, and encoders copy memory of
 * another context through the host. So we use theirs. */
static gboolean
use_stream (GstGpuOutlet *outlet, GstCudaStream *stream, GError **error)
{
  if (outlet->lane && (stream ? outlet->lane->stream == stream : outlet->lane_is_own))
    return TRUE;

  g_clear_pointer (&outlet->lane, abandon);
  outlet->lane = stream ? gst_gpu_lane_new (outlet->device, stream->context, stream, error)
                        : gst_gpu_lane_new_with_own_stream (outlet->device, outlet->cuda, error);
  outlet->lane_is_own = !stream;
  return outlet->lane != NULL;
}
#endif

gboolean
gst_gpu_outlet_decide_allocation (GstGpuOutlet *outlet, GstQuery *query, GError **error)
{
  gboolean ok = TRUE;

#ifdef HAVE_CUDA
  if (outlet->format.side == GST_GPU_SIDE_CUDA) {
    GstCudaStream *stream = get_offered_stream (query);

    ok = use_stream (outlet, stream, error);
    gst_clear_cuda_stream (&stream);
  }
#endif
  outlet->knows_batches =
      gst_query_find_allocation_meta (query, gst_gpu_batching_api_get_type (), NULL);

  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  while (gst_query_get_n_allocation_params (query) > 0)
    gst_query_remove_nth_allocation_param (query, 0);
  return ok;
}

gboolean
gst_gpu_outlet_send (GstGpuOutlet *outlet, const GstGpuData *data, GstBuffer *shell, GError **error)
{
  const GstVideoInfo *video = &outlet->format.video;
  g_autoptr (Result) result = g_new0 (Result, 1);

  result->shell = shell;
  result->data.size = outlet->format.is_video ? video->size : data->size;

  if (outlet->format.side == GST_GPU_SIDE_HOST) {
    GstGpuData *staging = &result->data;

    staging->allocation =
        gst_gpu_pool_acquire (outlet->staging, staging->size, GST_GPU_SIDE_HOST, error);
    if (!staging->allocation ||
        !gst_gpu_host_copy (data->allocation, staging->allocation, 0, staging->size, video, error))
      return FALSE;
    outlet->stats->copies++;
  } else {
    result->data.allocation = gst_gpu_allocation_ref (data->allocation);
    /* Now, while the release can still join the batch that holds the work. */
    if (outlet->format.side == GST_GPU_SIDE_CUDA &&
        !gst_gpu_allocation_hand_over (data->allocation, error))
      return FALSE;
  }
  g_queue_push_tail (&outlet->held, g_steal_pointer (&result));
  return TRUE;
}

static GstBuffer *
new_host_buffer (GstGpuOutlet *outlet, const GstGpuData *data, GError **error)
{
  outlet->stats->host_waits++;
  if (!gst_gpu_allocation_wait (data->allocation, GST_GPU_WRITE, error))
    return NULL;

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, gst_gpu_host_view_new (data));
  return buffer;
}

static GstBuffer *
new_gpu_buffer (GstGpuOutlet *outlet, const GstGpuData *data, GError **error)
{
  g_autoptr (GstBuffer) buffer = NULL;
  g_auto (GstGpuPoint) ready = { 0 };
  const gboolean to_vulkan = outlet->format.side == GST_GPU_SIDE_VULKAN;

  /* Even a neighbour that waits by itself has no way to tell us when it is done. */
  if (to_vulkan)
    buffer = gst_gpu_vulkan_view_new (data, outlet->knows_batches ? outlet->pad : NULL, error);
#ifdef HAVE_CUDA
  else if (outlet->lane || use_stream (outlet, NULL, error))
    buffer = gst_gpu_cuda_view_new (outlet->lane, data, GST_GPU_READ, outlet->stats, error);
#endif
  if (!buffer)
    return NULL;

  gst_gpu_allocation_get_writer (data->allocation, &ready);
  if (!outlet->knows_batches && !gst_gpu_device_submit (outlet->device, &ready, error))
    return NULL;
  gst_gpu_buffer_add_sync_meta (buffer, &ready);
  return g_steal_pointer (&buffer);
}

/* Stock elements change layouts without a lock. Handed on later, perhaps by another thread, such a
 * frame would get our barriers in the middle of that. */
static gboolean
is_shared_with_stock (const Result *result)
{
  const GstGpuAllocation *allocation = result->data.allocation;

  return allocation->lent && allocation->n_planes > 0 &&
      gst_buffer_get_parent_buffer_meta (result->shell);
}

gboolean
gst_gpu_outlet_pop (GstGpuOutlet *outlet, guint depth, GstBuffer **buffer, GError **error)
{
  const Result *newest = g_queue_peek_tail (&outlet->held);

  *buffer = NULL;
  if (!newest)
    return TRUE;
  if (outlet->format.side == GST_GPU_SIDE_VULKAN || is_shared_with_stock (newest))
    depth = 1;
  else if (depth == 0)
    depth = gst_gpu_useful_depth (newest->data.allocation->memory_size);
  if (outlet->held.length < depth)
    return TRUE;

  g_autoptr (Result) result = g_queue_pop_head (&outlet->held);
  const gboolean on_host = outlet->format.side == GST_GPU_SIDE_HOST;
  const GstParentBufferMeta *parent = gst_buffer_get_parent_buffer_meta (result->shell);

  /* A stock element on a branch linked since may have changed the layout of a held result. */
  if (parent && gst_gpu_vulkan_view_get_allocation (parent->buffer) &&
      !gst_gpu_vulkan_view_settle (parent->buffer, error))
    return FALSE;
  *buffer = (on_host ? new_host_buffer : new_gpu_buffer) (outlet, &result->data, error);
  if (!*buffer)
    return FALSE;

  for (guint i = 0; parent && i < gst_buffer_n_memory (*buffer); i++)
    GST_MINI_OBJECT_FLAG_SET (gst_buffer_peek_memory (*buffer, i), GST_MEMORY_FLAG_READONLY);
  gst_buffer_copy_into (*buffer, result->shell, GST_BUFFER_COPY_METADATA, 0, -1);
  if (parent && !gst_buffer_get_parent_buffer_meta (*buffer))
    gst_buffer_add_parent_buffer_meta (*buffer, parent->buffer);
  return TRUE;
}

GParamSpec *
gst_gpu_outlet_depth_param_spec (void)
{
  return g_param_spec_uint ("max-in-flight", "Maximum in flight",
      "How many buffers may be under way before the oldest is handed on to CUDA or the CPU "
      "(0: 1 for live sources, otherwise as many as pay off)",
      0, 1024, 0, G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING | G_PARAM_STATIC_STRINGS);
}

#include "download.h"

#include "stockpeers.h"

#include <gst/gpubridge/internal/memory/relink.h>
#include <gst/gpubridge/internal/memory/vkmemory.h>
#include <gst/gpubridge/internal/vk/syncmeta.h>

typedef struct {
  GstGpuData data;
  GstBuffer *metadata;
} Result;

static void
result_free (Result *result)
{
  gst_gpu_data_clear (&result->data);
  gst_clear_buffer (&result->metadata);
  g_free (result);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Result, result_free)

GstGpuDownload *
gst_gpu_download_new (GstPad *pad, const GstCaps *caps, GstGpuDevice *device, GstCudaContext *cuda,
    GstGpuStats *stats, GError **error)
{
  GstGpuStreamInfo info;

  if (!gst_gpu_stream_info_from_caps (&info, caps, error))
    return NULL;

  GstGpuDownload *download = g_new0 (GstGpuDownload, 1);
  download->endpoint = gst_gpu_endpoint_new (
      gst_gpu_methods_get (gst_gpu_methods_locate_caps (caps)), pad, device, cuda, &info, stats);
  return download;
}

void
gst_gpu_download_discard (GstGpuDownload *download)
{
  g_queue_clear_full (&download->held, (GDestroyNotify) result_free);
}

void
gst_gpu_download_free (GstGpuDownload *download)
{
  gst_gpu_download_discard (download);
  gst_gpu_endpoint_free (download->endpoint);
  g_free (download);
}

gboolean
gst_gpu_download_decide_allocation (GstGpuDownload *download, GstQuery *query, GError **error)
{
  GstGpuEndpoint *endpoint = download->endpoint;
  const gboolean ok =
      !endpoint->method->decide || endpoint->method->decide (endpoint, query, error);

  endpoint->peer_is_ours =
      gst_query_find_allocation_meta (query, gst_gpu_relink_api_get_type (), NULL);
  gst_clear_object (&endpoint->peer_device);
  endpoint->peer_device = gst_gpu_stock_peers_get_device (endpoint->pad);

  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  while (gst_query_get_n_allocation_params (query) > 0)
    gst_query_remove_nth_allocation_param (query, 0);
  return ok;
}

gboolean
gst_gpu_download_send (
    GstGpuDownload *download, const GstGpuData *data, GstBuffer *metadata, GError **error)
{
  GstGpuEndpoint *endpoint = download->endpoint;
  g_autoptr (Result) result = g_new0 (Result, 1);

  result->metadata = metadata;
  result->data.allocation = gst_gpu_allocation_ref (data->allocation);
  result->data.size = endpoint->info.is_video ? endpoint->info.video.size : data->size;
  if (endpoint->method->stage && !endpoint->method->stage (endpoint, &result->data, error))
    return FALSE;
  g_queue_push_tail (&download->held, g_steal_pointer (&result));
  return TRUE;
}

static GstBuffer *export (GstGpuEndpoint *endpoint, const GstGpuData *data, GError **error)
{
  g_autoptr (GstBuffer) buffer = endpoint->method->export (endpoint, data, GST_GPU_READ, error);
  g_auto (GstGpuPoint) ready = { 0 };

  if (!buffer)
    return NULL;
  if (!data->allocation->host)
    gst_gpu_allocation_get_writer (data->allocation, &ready);
  if (!endpoint->peer_is_ours && !gst_gpu_device_submit (endpoint->device, &ready, error))
    return NULL;
  gst_gpu_sync_meta_add (buffer, &ready);
  return g_steal_pointer (&buffer);
}

/* Stock elements change layouts without a lock. Handed on later, perhaps by another thread, such a
 * frame would get our barriers in the middle of that. */
static gboolean
is_shared_with_stock (const Result *result)
{
  const GstGpuAllocation *allocation = result->data.allocation;

  return (allocation->owner & GST_GPU_OWNER_UNTRACKED) && allocation->n_planes > 0 &&
      gst_buffer_get_parent_buffer_meta (result->metadata);
}

gboolean
gst_gpu_download_pop (GstGpuDownload *download, guint depth, GstBuffer **buffer, GError **error)
{
  const Result *newest = g_queue_peek_tail (&download->held);

  *buffer = NULL;
  if (!newest)
    return TRUE;
  if (!download->endpoint->method->holds_back || is_shared_with_stock (newest))
    depth = 1;
  else if (depth == 0)
    depth = gst_gpu_allocation_cache_depth (newest->data.allocation->memory_size);
  if (download->held.length < depth)
    return TRUE;

  g_autoptr (Result) result = g_queue_pop_head (&download->held);
  const GstParentBufferMeta *parent = gst_buffer_get_parent_buffer_meta (result->metadata);

  /* A stock element on a branch linked since may have changed the layout of a held result. */
  if (parent && gst_gpu_vk_memory_get_allocation (parent->buffer) &&
      !gst_gpu_vk_memory_settle (parent->buffer, error))
    return FALSE;
  *buffer = export (download->endpoint, &result->data, error);
  if (!*buffer)
    return FALSE;

  for (guint i = 0; parent && i < gst_buffer_n_memory (*buffer); i++)
    GST_MINI_OBJECT_FLAG_SET (gst_buffer_peek_memory (*buffer, i), GST_MEMORY_FLAG_READONLY);
  gst_buffer_copy_into (*buffer, result->metadata, GST_BUFFER_COPY_METADATA, 0, -1);
  if (parent && !gst_buffer_get_parent_buffer_meta (*buffer))
    gst_buffer_add_parent_buffer_meta (*buffer, parent->buffer);
  return TRUE;
}

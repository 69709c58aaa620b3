/* GstVulkanImageMemory and GstVulkanBufferMemory. */
#include "crossdevice.h"
#include "loan.h"
#include "relink.h"
#include "stockformats.h"
#include "vkmemory.h"

#include <gst/gpubridge/internal/vk/syncmeta.h>

static gboolean
holds (GstBuffer *buffer)
{
  GstMemory *first = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;

  return gst_is_vulkan_image_memory (first) || gst_is_vulkan_buffer_memory (first);
}

static gboolean
resolve (GstBuffer *buffer, GstGpuAllocation **allocation, GstGpuStats *stats, GError **error)
{
  *allocation = gst_gpu_vk_memory_get_allocation (buffer);
  if (*allocation)
    return gst_gpu_vk_memory_settle (buffer, error);
  *allocation = gst_gpu_cross_device_get_source (buffer);
  return TRUE;
}

static void
propose (GstGpuEndpoint *endpoint, GstQuery *query)
{
  gst_query_add_allocation_meta (query, gst_gpu_sync_meta_api (), NULL);
  gst_query_add_allocation_meta (query, gst_gpu_relink_api_get_type (), NULL);
  if (endpoint->info.is_video && endpoint->borrowing != GST_GPU_BORROW_NEVER &&
      endpoint->peer_device == endpoint->device->vulkan)
    gst_gpu_loan_propose (endpoint, query);
}

static GstVulkanDevice *
get_device (GstMemory *memory)
{
  return gst_is_vulkan_image_memory (memory) ? ((GstVulkanImageMemory *) memory)->device
                                             : ((GstVulkanBufferMemory *) memory)->device;
}

static gboolean
import (GstGpuEndpoint *endpoint, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  GstVulkanDevice *device = get_device (gst_buffer_peek_memory (buffer, 0));
  GstGpuAllocation *allocation;

  if (!resolve (buffer, &allocation, endpoint->stats, error))
    return FALSE;
  if (gst_gpu_endpoint_fits (endpoint, allocation)) {
    data->allocation = gst_gpu_allocation_ref (allocation);
    return TRUE;
  }
  if (device != endpoint->device->vulkan)
    return gst_gpu_cross_device_import (endpoint, device, buffer, data, error);
  if (!allocation && endpoint->info.is_video &&
      !gst_gpu_stock_formats_check (&endpoint->info.video, error))
    return FALSE;
  if (gst_gpu_loan_is_possible (endpoint, buffer))
    return gst_gpu_loan_begin (endpoint, buffer, data, error);

  endpoint->stats->host_waits++;
  return gst_gpu_endpoint_start_copy (endpoint, GST_GPU_WRITER_QUEUE,
             allocation ? "they were made for other caps, or before CUDA was in use"
                        : "another element's Vulkan memory cannot be used here as it is",
             data, error) &&
      gst_gpu_vk_memory_copy_foreign (buffer, data->allocation, error);
}

/* Even a neighbour that waits by itself has no way to tell us when it is done. */
static GstBuffer *export (
    GstGpuEndpoint *endpoint, const GstGpuData *data, GstGpuAccess access, GError **error)
{
  const gboolean to_stock = endpoint->info.is_video && endpoint->peer_device;

  /* An application's array: no stock element takes one, and a GstGpuQueue asks for its points. */
  if (!endpoint->pad && data->allocation->n_planes == 0)
    return gst_gpu_vk_memory_new_view (data, error);
  if (to_stock && !gst_gpu_stock_formats_check (&endpoint->info.video, error))
    return NULL;
  if (to_stock && endpoint->peer_device != endpoint->device->vulkan)
    return gst_gpu_cross_device_export (endpoint, data, error);
  return gst_gpu_vk_memory_new_buffer (data, endpoint->peer_is_ours ? endpoint->pad : NULL, error);
}

const GstGpuMemoryMethod gst_gpu_vulkan_method = {
  .video_feature = GST_CAPS_FEATURE_MEMORY_VULKAN_IMAGE,
  .array_feature = GST_CAPS_FEATURE_MEMORY_VULKAN_BUFFER,
  .free_state = gst_gpu_cross_device_free_state,
  .holds = holds,
  .resolve = resolve,
  .propose = propose,
  .import = import,
  .export = export,
};

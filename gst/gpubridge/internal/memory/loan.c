#include "loan.h"

#include "vkmemory.h"

#include <gst/gpubridge/internal/vk/commandencoder.h>

#define ANY_READ \
  (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT)

/* Attached to the allocation. */
typedef struct {
  GstGpuAllocation *allocation;
  GstBuffer *buffer;
  GstGpuReading allowed;
  /* Makes copies. Only a brief loan can need one. */
  GstGpuEndpoint *endpoint;
} Loan;

static const gchar key;

/* Stock filters draw, and keep the usage that they find. Decoders set their own, but keep the flags
 * of a pool that was first configured for separate planes. Those allow a view of each plane. */
void
gst_gpu_loan_propose (GstGpuEndpoint *endpoint, GstQuery *query)
{
  gboolean need_pool;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !need_pool)
    return;

  g_autoptr (GstBufferPool) pool = gst_vulkan_image_buffer_pool_new (endpoint->device->vulkan);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, endpoint->info.video.size, 0, 0);
  gst_vulkan_image_buffer_pool_config_set_allocation_params (config,
      GST_GPU_IMAGE_USAGE | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
          VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, VK_IMAGE_LAYOUT_UNDEFINED, 0);
  if (gst_buffer_pool_set_config (pool, config))
    gst_query_add_allocation_pool (query, pool, endpoint->info.video.size, 0, 0);
}

static GstVulkanImageMemory *
get_image (GstBuffer *buffer, guint plane)
{
  GstMemory *memory =
      gst_buffer_peek_memory (buffer, MIN (plane, gst_buffer_n_memory (buffer) - 1));

  return gst_is_vulkan_image_memory (memory) ? (GstVulkanImageMemory *) memory : NULL;
}

static gboolean
is_multi_planar (const GstGpuEndpoint *endpoint, GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) < GST_VIDEO_INFO_N_PLANES (&endpoint->info.video);
}

/* A decoder's images have the coded size, which may be larger than the frame. */
static GstGpuReading
get_plane_reading (const GstGpuEndpoint *endpoint, GstBuffer *buffer, guint plane)
{
  const GstVideoInfo *video = &endpoint->info.video;
  const gboolean multi_planar = is_multi_planar (endpoint, buffer);
  const GstGpuPlaneInfo shape = gst_gpu_pixel_format_plane (video, multi_planar ? 0 : plane);
  const GstVulkanImageMemory *image = get_image (buffer, plane);

  if (!image || image->wrapped || image->device != endpoint->device->vulkan ||
      !(image->usage & VK_IMAGE_USAGE_SAMPLED_BIT))
    return GST_GPU_READING_NONE;

  const VkImageCreateInfo *info = &image->create_info;
  const gboolean has_view = multi_planar ? (info->flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) &&
          gst_vulkan_format_to_video_format (info->format) == GST_VIDEO_INFO_FORMAT (video)
                                         : info->format == shape.format;

  if (!has_view || info->extent.width < shape.width || info->extent.height < shape.height)
    return GST_GPU_READING_NONE;
  if (info->extent.width > shape.width || info->extent.height > shape.height)
    return GST_GPU_READING_FETCH;
  if (multi_planar || (image->usage & ANY_READ) != ANY_READ ||
      gst_gpu_features_need_swapped_view (&endpoint->device->features, shape.format))
    return GST_GPU_READING_SAMPLE;
  return GST_GPU_READING_ANY;
}

static GstGpuReading
get_reading (const GstGpuEndpoint *endpoint, GstBuffer *buffer)
{
  const guint n_planes = GST_VIDEO_INFO_N_PLANES (&endpoint->info.video);
  const guint n_memories = gst_buffer_n_memory (buffer);
  GstGpuReading reading =
      n_memories == 1 || n_memories == n_planes ? GST_GPU_READING_ANY : GST_GPU_READING_NONE;

  for (guint p = 0; reading && p < n_planes; p++) {
    const GstGpuReading of_plane = get_plane_reading (endpoint, buffer, p);

    reading = MIN (reading, of_plane);
  }
  return reading;
}

gboolean
gst_gpu_loan_is_possible (const GstGpuEndpoint *endpoint, GstBuffer *buffer)
{
  if (!endpoint->info.is_video || endpoint->borrowing == GST_GPU_BORROW_NEVER)
    return FALSE;
  if (endpoint->borrowing == GST_GPU_BORROW_BRIEFLY)
    return get_reading (endpoint, buffer) != GST_GPU_READING_NONE;
  return get_reading (endpoint, buffer) == GST_GPU_READING_ANY &&
      gst_gpu_endpoint_is_exclusive (buffer);
}

/* The GPU is done by now. The allocation destroys the views, but must leave the images. */
static void
end_loan (gpointer data)
{
  g_autofree Loan *loan = data;
  GstGpuAllocation *allocation = loan->allocation;

  for (guint p = 0; p < allocation->n_planes; p++) {
    allocation->planes[p].handle = VK_NULL_HANDLE;
    gst_gpu_image_destroy (&allocation->planes[p], allocation->device->handle);
  }
  gst_buffer_unref (loan->buffer);
}

static gboolean
add_plane (GstGpuAllocation *allocation, VkImage image, VkImageAspectFlags aspect,
    VkImageUsageFlags usage, GError **error)
{
  const GstGpuPlaneInfo shape =
      gst_gpu_pixel_format_plane (&allocation->video, allocation->n_planes);
  const VkImageViewUsageCreateInfo reads = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
    .usage = usage,
  };
  const VkImageViewCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
    .pNext = &reads,
    .image = image,
    .viewType = VK_IMAGE_VIEW_TYPE_2D,
    .format = shape.format,
    .subresourceRange = { aspect, 0, 1, 0, 1 },
  };
  VkImageView view;

  if (!GST_GPU_VK (error, vkCreateImageView, allocation->device->handle, &info, NULL, &view))
    return FALSE;
  allocation->layouts[allocation->n_planes] = VK_IMAGE_LAYOUT_GENERAL;
  allocation->planes[allocation->n_planes++] = (GstGpuImage) {
    .format = shape.format,
    .width = shape.width,
    .height = shape.height,
    .handle = image,
    .view = view,
  };
  return TRUE;
}

gboolean
gst_gpu_loan_begin (GstGpuEndpoint *endpoint, GstBuffer *buffer, GstGpuData *data, GError **error)
{
  const GstGpuReading allowed = get_reading (endpoint, buffer);
  const VkImageUsageFlags usage =
      allowed == GST_GPU_READING_ANY ? ANY_READ : VK_IMAGE_USAGE_SAMPLED_BIT;
  const gboolean multi_planar = is_multi_planar (endpoint, buffer);
  GstGpuAllocation *allocation = data->allocation = gst_gpu_allocation_new (endpoint->device, NULL);
  const Loan loan = { allocation, gst_buffer_ref (buffer), allowed, endpoint };
  g_auto (GstGpuPoint) written = { 0 };
  GstGpuCommandEncoder encoder;

  allocation->video = endpoint->info.video;
  gst_gpu_allocation_attach (allocation, &key, g_memdup2 (&loan, sizeof loan), end_loan);
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (&allocation->video); p++) {
    if (!add_plane (allocation, get_image (buffer, p)->image,
            multi_planar ? VK_IMAGE_ASPECT_PLANE_0_BIT << p : VK_IMAGE_ASPECT_COLOR_BIT, usage,
            error))
      return FALSE;
  }

  /* A job that stands for the lender's write, and brings each image to the general layout. */
  if (!gst_gpu_command_encoder_begin (&encoder, endpoint->device, error))
    return FALSE;
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++)
    allocation->layouts[i] =
        gst_gpu_vk_memory_take_over (gst_buffer_peek_memory (buffer, i), &encoder);
  gst_gpu_command_encoder_use (&encoder, allocation, GST_GPU_WRITE);
  gst_gpu_command_encoder_end (&encoder, &written);
  endpoint->stats->host_waits++;
  return TRUE;
}

void
gst_gpu_loan_move (const GstGpuData *data, GstGpuEndpoint *endpoint)
{
  Loan *loan = gst_gpu_allocation_find (data->allocation, &key, FALSE);

  if (loan)
    loan->endpoint = endpoint;
}

gboolean
gst_gpu_loan_prepare (
    const GstGpuData *data, GstGpuReading reading, GstGpuData *readable, GError **error)
{
  const Loan *loan = gst_gpu_allocation_find (data->allocation, &key, FALSE);

  readable->size = data->size;
  if (!loan || reading <= loan->allowed) {
    readable->allocation = gst_gpu_allocation_ref (data->allocation);
    return TRUE;
  }
  return gst_gpu_endpoint_start_copy (loan->endpoint, GST_GPU_WRITER_QUEUE,
             loan->allowed == GST_GPU_READING_FETCH
                 ? "their images are larger than the frame, which the shader would see"
                 : "their images can only be sampled, and the shader does more",
             readable, error) &&
      gst_gpu_vk_memory_copy_foreign (loan->buffer, readable->allocation, error);
}

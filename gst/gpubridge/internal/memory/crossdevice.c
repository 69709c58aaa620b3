#include "crossdevice.h"

#include "host.h"
#include "vkmemory.h"

#include <gst/gpubridge/internal/util/debug.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

#define USAGE (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT)
#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

typedef struct {
  /* For each plane that leaves, the mapped GstVulkanMemory that no image is on, as GstMapInfo. */
  GAsyncQueue *idle[GST_VIDEO_MAX_PLANES];
  /* For buffers that arrive: the way to the host on their device. */
  GstGpuEndpoint *far;
} State;

/* The user data of an exported plane. */
typedef struct {
  GstVulkanDevice *device;
  VkImage image;
  GstMapInfo *mapping;
  GAsyncQueue *home;
  GstGpuAllocation *source;
} Plane;

static void
mapping_free (gpointer data)
{
  g_autofree GstMapInfo *mapping = data;
  g_autoptr (GstMemory) memory = mapping->memory;

  gst_memory_unmap (memory, mapping);
}

static State *
get_state (GstGpuEndpoint *endpoint)
{
  if (!endpoint->state) {
    State *state = endpoint->state = g_new0 (State, 1);

    for (guint p = 0; p < GST_VIDEO_MAX_PLANES; p++)
      state->idle[p] = g_async_queue_new_full (mapping_free);
  }
  return endpoint->state;
}

void
gst_gpu_cross_device_free_state (gpointer state)
{
  g_autofree State *self = state;

  for (guint p = 0; p < GST_VIDEO_MAX_PLANES; p++)
    g_async_queue_unref (self->idle[p]);
  g_clear_pointer (&self->far, gst_gpu_endpoint_free);
}

/* Stock elements keep a memory until the GPU is done with it. */
static void
plane_free (gpointer data)
{
  g_autofree Plane *plane = data;

  vkDestroyImage (plane->device->device, plane->image, NULL);
  if (plane->mapping)
    g_async_queue_push (plane->home, plane->mapping);
  g_async_queue_unref (plane->home);
  gst_gpu_allocation_unref (plane->source);
}

static GstMapInfo *
take_mapping (const Plane *plane, GError **error)
{
  GstAllocationParams params = { 0 };
  VkMemoryRequirements needs;
  GstMapInfo *idle, mapping;
  guint32 type;

  for (; (idle = g_async_queue_try_pop (plane->home)); mapping_free (idle)) {
    if (((GstVulkanMemory *) idle->memory)->device == plane->device)
      return idle;
  }

  vkGetImageMemoryRequirements (plane->device->device, plane->image, &needs);
  GstMemory *memory = gst_vulkan_memory_find_memory_type_index_with_requirements (
                          plane->device, &needs, MAPPABLE, &type)
      ? gst_vulkan_memory_alloc (plane->device, type, &params, needs.size, MAPPABLE)
      : NULL;
  if (memory && gst_memory_map (memory, &mapping, GST_MAP_WRITE))
    return g_memdup2 (&mapping, sizeof mapping);

  g_clear_pointer (&memory, gst_memory_unref);
  return gst_gpu_fail_null (error, NO_MEMORY,
      "%s has no memory for a frame that the CPU can write. Shorten the queues before it.",
      plane->device->physical_device->properties.deviceName);
}

/* Each frame has new images: the host may write only to one that is in its first layout. */
static gboolean
create_image (Plane *plane, const GstGpuPlaneInfo *shape, GError **error)
{
  const VkImageCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
    .imageType = VK_IMAGE_TYPE_2D,
    .format = shape->format,
    .extent = { shape->width, shape->height, 1 },
    .mipLevels = 1,
    .arrayLayers = 1,
    .samples = VK_SAMPLE_COUNT_1_BIT,
    .tiling = VK_IMAGE_TILING_LINEAR,
    .usage = USAGE,
    .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED,
  };
  VkDevice device = plane->device->device;
  VkImageFormatProperties limits;
  VkImage image;

  if (vkGetPhysicalDeviceImageFormatProperties (plane->device->physical_device->device, info.format,
          info.imageType, info.tiling, info.usage, 0, &limits) != VK_SUCCESS ||
      shape->width > limits.maxExtent.width || shape->height > limits.maxExtent.height)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s takes no linear image of this format and size. Put \"video/x-raw ! vulkanupload\" "
        "after this element.",
        plane->device->physical_device->properties.deviceName);
  if (!GST_GPU_VK (error, vkCreateImage, device, &info, NULL, &image))
    return FALSE;
  plane->image = image;
  plane->mapping = take_mapping (plane, error);
  return plane->mapping &&
      GST_GPU_VK (error, vkBindImageMemory, device, image,
          ((GstVulkanMemory *) plane->mapping->memory)->mem_ptr, 0);
}

static GstMemory *
export_plane (GstGpuEndpoint *endpoint, GstGpuAllocation *source, const guint8 *frame, guint index,
    GError **error)
{
  const GstVideoInfo *video = &endpoint->info.video;
  const GstGpuPlaneInfo shape = gst_gpu_pixel_format_plane (video, index);
  Plane *plane = g_new0 (Plane, 1);
  VkSubresourceLayout layout;

  plane->device = endpoint->peer_device;
  plane->home = g_async_queue_ref (get_state (endpoint)->idle[index]);
  plane->source = gst_gpu_allocation_ref (source);
  if (!create_image (plane, &shape, error)) {
    plane_free (plane);
    return NULL;
  }

  vkGetImageSubresourceLayout (plane->device->device, plane->image,
      &(VkImageSubresource) { .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT }, &layout);
  for (gsize y = 0; y < shape.height; y++)
    memcpy (plane->mapping->data + layout.offset + y * layout.rowPitch,
        frame + video->offset[index] + y * video->stride[index],
        (gsize) shape.width * shape.texel_size);

  GstMemory *memory = gst_vulkan_image_memory_wrapped (plane->device, plane->image, shape.format,
      shape.width, shape.height, VK_IMAGE_TILING_LINEAR, USAGE, plane, plane_free);
  gst_gpu_vk_memory_set_layout (memory, VK_IMAGE_LAYOUT_PREINITIALIZED);
  return memory;
}

static void
tell_of_copies (GstGpuEndpoint *endpoint)
{
  if (!endpoint->state)
    GST_INFO_OBJECT (
        endpoint->pad, "copying buffers through the host: a neighbour is on another Vulkan device");
}

GstBuffer *
gst_gpu_cross_device_export (GstGpuEndpoint *endpoint, const GstGpuData *data, GError **error)
{
  g_auto (GstGpuData) staging = { gst_gpu_allocation_ref (data->allocation), data->size };
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  tell_of_copies (endpoint);
  endpoint->stats->host_waits++;
  if (!gst_gpu_host_method.stage (endpoint, &staging, error) ||
      !gst_gpu_allocation_wait (staging.allocation, GST_GPU_WRITE, error))
    return NULL;

  for (guint p = 0; p < data->allocation->n_planes; p++) {
    GstMemory *memory =
        export_plane (endpoint, data->allocation, staging.allocation->host, p, error);

    if (!memory)
      return NULL;
    gst_buffer_append_memory (buffer, memory);
  }
  gst_gpu_vk_memory_add_video_meta (buffer, &endpoint->info.video);
  return g_steal_pointer (&buffer);
}

GstGpuAllocation *
gst_gpu_cross_device_get_source (GstBuffer *buffer)
{
  GstMemory *first = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  const GstVulkanImageMemory *image = (GstVulkanImageMemory *) first;

  return first && gst_is_vulkan_image_memory (first) && image->notify == plane_free
      ? ((Plane *) image->user_data)->source
      : NULL;
}

gboolean
gst_gpu_cross_device_import (GstGpuEndpoint *endpoint, GstVulkanDevice *device, GstBuffer *buffer,
    GstGpuData *data, GError **error)
{
  tell_of_copies (endpoint);

  State *state = get_state (endpoint);
  if (!state->far || state->far->device->vulkan != device) {
    g_autoptr (GstGpuDevice) adopted = gst_gpu_device_adopt (device, NULL, error);

    if (!adopted)
      return FALSE;
    g_clear_pointer (&state->far, gst_gpu_endpoint_free);
    state->far = gst_gpu_endpoint_new (
        endpoint->method, endpoint->pad, adopted, NULL, &endpoint->info, endpoint->stats);
  }

  g_auto (GstGpuData) there = { .size = data->size };
  if (!endpoint->method->import (state->far, buffer, &there, error) ||
      !gst_gpu_host_method.stage (state->far, &there, error))
    return FALSE;

  g_autoptr (GstBuffer) bytes =
      gst_gpu_host_method.export (state->far, &there, GST_GPU_READ, error);
  return bytes && gst_gpu_host_method.import (endpoint, bytes, data, error);
}

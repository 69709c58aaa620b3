#include "vkmemory.h"

#include "relink.h"

#include <gst/gpubridge/internal/vk/ownership.h>

/* The user data of a wrapped memory. An idle view is attached to its allocation, under its plane as
 * the key, and keeps the image views that stock elements have made for it. */
typedef struct {
  /* NULL while idle. */
  GstGpuAllocation *allocation;
  guint plane;
  /* The first plane's stands for all. */
  GstGpuRelinkEntry relink;
} View;

static void
view_free (gpointer view)
{
  g_free (view);
}

static View *
get_view (GstMemory *memory)
{
  if (gst_is_vulkan_image_memory (memory)) {
    const GstVulkanImageMemory *image = (GstVulkanImageMemory *) memory;

    return image->notify == view_free ? image->user_data : NULL;
  }
  if (gst_is_vulkan_buffer_memory (memory)) {
    const GstVulkanBufferMemory *buffer = (GstVulkanBufferMemory *) memory;

    return buffer->notify == view_free ? buffer->user_data : NULL;
  }
  return NULL;
}

/* What a stock element puts in the first half of its barrier. The semaphore stays NULL: upstream
 * would signal and destroy it. */
static void
describe_last_use (GstVulkanBarrierMemoryInfo *barrier)
{
  barrier->pipeline_stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  barrier->access_flags = VK_ACCESS_MEMORY_WRITE_BIT;
}

static void
reset_barrier (GstMemory *memory)
{
  if (gst_is_vulkan_image_memory (memory)) {
    GstVulkanBarrierImageInfo *barrier = &((GstVulkanImageMemory *) memory)->barrier;

    describe_last_use (&barrier->parent);
    barrier->image_layout = VK_IMAGE_LAYOUT_GENERAL;
  } else {
    GstVulkanBarrierBufferInfo *barrier = &((GstVulkanBufferMemory *) memory)->barrier;

    describe_last_use (&barrier->parent);
    barrier->size = VK_WHOLE_SIZE;
  }
}

/* TRUE if a stock element has changed the layout, which the allocation now knows. */
static gboolean
learn_layout (GstMemory *memory)
{
  const View *view = get_view (memory);

  if (!gst_is_vulkan_image_memory (memory))
    return FALSE;

  const VkImageLayout layout = ((GstVulkanImageMemory *) memory)->barrier.image_layout;
  if (layout == VK_IMAGE_LAYOUT_GENERAL)
    return FALSE;
  view->allocation->layouts[view->plane] = layout;
  return TRUE;
}

static gboolean
dispose_view (GstMiniObject *object)
{
  GstMemory *memory = GST_MEMORY_CAST (object);
  View *view = get_view (memory);

  if (view->plane == 0)
    gst_gpu_relink_remove (&view->relink);
  if (learn_layout (memory))
    view->allocation->owner |= GST_GPU_OWNER_UNTRACKED;

  GstGpuAllocation *allocation = g_steal_pointer (&view->allocation);
  gst_gpu_allocation_keep_memory (allocation, &allocation->planes[view->plane], memory);
  gst_gpu_allocation_unref (allocation);
  return FALSE;
}

static GstMemory *
wrap (const GstGpuAllocation *allocation, guint index)
{
  GstVulkanDevice *device = allocation->device->vulkan;
  const GstGpuImage *plane = &allocation->planes[index];
  View *view = g_new0 (View, 1);
  GstMemory *memory = allocation->n_planes == 0
      ? gst_vulkan_buffer_memory_wrapped (
            device, allocation->buffer, GST_GPU_BUFFER_USAGE, view, view_free)
      : gst_vulkan_image_memory_wrapped (device, plane->handle, plane->format, plane->width,
            plane->height,
            allocation->exportable ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
            GST_GPU_IMAGE_USAGE, view, view_free);

  if (memory) {
    view->plane = index;
    GST_MINI_OBJECT_CAST (memory)->dispose = dispose_view;
  }
  return memory;
}

void
gst_gpu_vk_memory_set_layout (GstMemory *image, VkImageLayout layout)
{
  ((GstVulkanImageMemory *) image)->barrier.image_layout = layout;
}

void
gst_gpu_vk_memory_add_video_meta (GstBuffer *buffer, GstVideoInfo *video)
{
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };

  for (guint p = 1; p < GST_VIDEO_INFO_N_PLANES (video); p++)
    offsets[p] = offsets[p - 1] + gst_buffer_peek_memory (buffer, p - 1)->size;
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (video),
      video->width, video->height, GST_VIDEO_INFO_N_PLANES (video), offsets, video->stride);
}

GstBuffer *
gst_gpu_vk_memory_new_view (const GstGpuData *data, GError **error)
{
  GstGpuAllocation *allocation = data->allocation;
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  for (guint p = 0; p < MAX (allocation->n_planes, 1); p++) {
    GstMemory *memory = gst_gpu_allocation_find (allocation, &allocation->planes[p], TRUE);

    if (!memory && !(memory = wrap (allocation, p)))
      return gst_gpu_fail_null (error, UNSUPPORTED,
          "GStreamer cannot wrap this format as Vulkan memory on %s. Try another format.",
          allocation->device->properties.deviceName);

    View *view = get_view (memory);
    view->allocation = gst_gpu_allocation_ref (allocation);
    reset_barrier (memory);
    GST_MEMORY_FLAG_UNSET (memory, GST_MEMORY_FLAG_READONLY);
    if (allocation->n_planes == 0) {
      memory->offset = 0;
      memory->size = data->size;
    }
    gst_buffer_append_memory (buffer, memory);
  }
  if (allocation->n_planes > 0)
    gst_gpu_vk_memory_add_video_meta (buffer, &allocation->video);
  return g_steal_pointer (&buffer);
}

GstBuffer *
gst_gpu_vk_memory_new_buffer (const GstGpuData *data, GstPad *to_ours, GError **error)
{
  GstGpuAllocation *allocation = data->allocation;
  g_autoptr (GstBuffer) buffer = gst_gpu_vk_memory_new_view (data, error);

  if (!buffer)
    return NULL;
  /* Listed first: a new link is then either seen here, or its event finds the view. */
  if (to_ours)
    gst_gpu_relink_add (
        &get_view (gst_buffer_peek_memory (buffer, 0))->relink, to_ours, allocation);
  if ((!to_ours || gst_pad_needs_reconfigure (to_ours)) &&
      !gst_gpu_ownership_begin_untracked (allocation, error))
    return NULL;
  return g_steal_pointer (&buffer);
}

GstGpuAllocation *
gst_gpu_vk_memory_get_allocation (GstBuffer *buffer)
{
  const guint n_memories = gst_buffer_n_memory (buffer);
  GstGpuAllocation *allocation = NULL;

  for (guint i = 0; i < n_memories; i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);
    const View *view = get_view (memory);

    if (!view || view->plane != i || memory->offset != 0 ||
        (allocation && view->allocation != allocation))
      return NULL;
    allocation = view->allocation;
  }
  return allocation && n_memories == MAX (allocation->n_planes, 1) ? allocation : NULL;
}

gboolean
gst_gpu_vk_memory_settle (GstBuffer *buffer, GError **error)
{
  GstGpuAllocation *allocation = gst_gpu_vk_memory_get_allocation (buffer);
  gboolean changed = FALSE;

  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);

    if (learn_layout (memory)) {
      reset_barrier (memory);
      changed = TRUE;
    }
  }
  /* On another branch of a tee, a stock element may be next and must find what the barrier says. */
  return !changed || gst_gpu_ownership_begin_untracked (allocation, error);
}

VkImageLayout
gst_gpu_vk_memory_take_over (GstMemory *image, GstGpuCommandEncoder *encoder)
{
  const GstVulkanBarrierImageInfo *state = &((GstVulkanImageMemory *) image)->barrier;
  const VkImageLayout layout = state->image_layout;

  if (state->parent.semaphore)
    gst_gpu_command_encoder_wait (encoder, state->parent.semaphore, state->parent.semaphore_value);
  reset_barrier (image);
  return layout;
}

void
gst_gpu_vk_memory_wait_for_foreign (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);
    const GstVulkanImageMemory *image = (GstVulkanImageMemory *) memory;

    if (!gst_is_vulkan_image_memory (memory) || get_view (memory) ||
        !image->barrier.parent.semaphore)
      continue;

    const VkSemaphoreWaitInfo info = {
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
      .semaphoreCount = 1,
      .pSemaphores = &image->barrier.parent.semaphore,
      .pValues = &image->barrier.parent.semaphore_value,
    };
    /* The next job reports a lost device. */
    (void) vkWaitSemaphores (image->device->device, &info, G_MAXUINT64);
  }
}

static gboolean
image_fits (const GstVulkanImageMemory *image, const GstGpuAllocation *target, guint plane)
{
  const VkExtent3D *extent = &image->create_info.extent;
  const GstGpuImage *info = &target->planes[plane];

  return image->device == target->device->vulkan &&
      (image->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) && extent->width >= info->width &&
      extent->height >= info->height;
}

static gboolean
can_copy (GstBuffer *buffer, const GstGpuAllocation *target)
{
  const guint n_memories = gst_buffer_n_memory (buffer);

  if (target->n_planes > 0 && n_memories != 1 && n_memories != target->n_planes)
    return FALSE;

  for (guint i = 0; i < n_memories; i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);
    const GstVulkanBufferMemory *bytes = (GstVulkanBufferMemory *) memory;

    if (target->n_planes > 0
            ? !gst_is_vulkan_image_memory (memory) ||
                !image_fits ((GstVulkanImageMemory *) memory, target, i)
            : !gst_is_vulkan_buffer_memory (memory) || bytes->device != target->device->vulkan ||
                !(bytes->usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT))
      return FALSE;
  }
  return TRUE;
}

static void
record_image_copy (GstGpuCommandEncoder *encoder, GstBuffer *buffer, const GstGpuAllocation *target)
{
  const guint n_memories = gst_buffer_n_memory (buffer);
  VkCommandBuffer commands = gst_gpu_command_encoder_commands (encoder);

  for (guint p = 0; p < target->n_planes; p++) {
    GstVulkanImageMemory *image =
        (GstVulkanImageMemory *) gst_buffer_peek_memory (buffer, MIN (p, n_memories - 1));

    if (p < n_memories) {
      const VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT,
        .oldLayout = gst_gpu_vk_memory_take_over (GST_MEMORY_CAST (image), encoder),
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image->image,
        .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
      };

      vkCmdPipelineBarrier (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
          VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    }

    const GstGpuImage *plane = &target->planes[p];
    const VkImageCopy region = {
      .srcSubresource.aspectMask = n_memories == target->n_planes
          ? VK_IMAGE_ASPECT_COLOR_BIT
          : VK_IMAGE_ASPECT_PLANE_0_BIT << p,
      .srcSubresource.layerCount = 1,
      .dstSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
      .extent = { plane->width, plane->height, 1 },
    };
    vkCmdCopyImage (commands, image->image, VK_IMAGE_LAYOUT_GENERAL, plane->handle,
        VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  }
}

static void
record_bytes_copy (GstGpuCommandEncoder *encoder, GstBuffer *buffer, const GstGpuAllocation *target)
{
  VkCommandBuffer commands = gst_gpu_command_encoder_commands (encoder);
  VkBufferCopy region = { 0 };

  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);
    const GstVulkanBufferMemory *source = (GstVulkanBufferMemory *) memory;

    if (source->barrier.parent.semaphore)
      gst_gpu_command_encoder_wait (
          encoder, source->barrier.parent.semaphore, source->barrier.parent.semaphore_value);
    region.srcOffset = memory->offset;
    region.size = memory->size;
    if (region.size > 0)
      vkCmdCopyBuffer (commands, source->buffer, target->buffer, 1, &region);
    region.dstOffset += region.size;
  }
}

gboolean
gst_gpu_vk_memory_copy_foreign (GstBuffer *buffer, GstGpuAllocation *target, GError **error)
{
  g_auto (GstGpuPoint) end = { 0 };
  GstGpuCommandEncoder encoder;

  if (!can_copy (buffer, target))
    return gst_gpu_fail (error, INVALID,
        "The Vulkan memory that arrived is smaller than its caps say, or cannot be copied on %s. "
        "Check the caps, and allow transfers from the memory.",
        target->device->properties.deviceName);
  if (!gst_gpu_command_encoder_begin (&encoder, target->device, error))
    return FALSE;

  /* Parts of our own views arrive here too. */
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    const View *view = get_view (gst_buffer_peek_memory (buffer, i));

    if (view)
      gst_gpu_command_encoder_use (&encoder, view->allocation, GST_GPU_READ);
  }
  gst_gpu_command_encoder_use (&encoder, target, GST_GPU_WRITE);
  (target->n_planes > 0 ? record_image_copy : record_bytes_copy) (&encoder, buffer, target);
  gst_gpu_command_encoder_end (&encoder, &end);

  /* vulkanupload reuses its staging memory without waiting for the queue. */
  return gst_gpu_device_wait (target->device, &end, error);
}

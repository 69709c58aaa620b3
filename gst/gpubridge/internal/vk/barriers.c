#include "barriers.h"

#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
/* Spelled out, since a barrier before any access takes an H200 3 µs longer. */
#define JOB_ACCESS \
  (VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | \
      VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)

GstGpuBarriers
gst_gpu_barriers_new (void)
{
  return (GstGpuBarriers) {
    .images = g_array_new (FALSE, FALSE, sizeof (VkImageMemoryBarrier)),
    .buffers = g_array_new (FALSE, FALSE, sizeof (VkBufferMemoryBarrier)),
  };
}

void
gst_gpu_barriers_clear (const GstGpuBarriers *barriers)
{
  g_array_unref (barriers->images);
  g_array_unref (barriers->buffers);
}

static VkAccessFlags
access_before (guint32 from)
{
  return from == VK_QUEUE_FAMILY_EXTERNAL ? 0 : VK_ACCESS_MEMORY_WRITE_BIT;
}

static VkAccessFlags
access_after (guint32 to)
{
  return to == VK_QUEUE_FAMILY_EXTERNAL ? 0 : JOB_ACCESS;
}

void
gst_gpu_barriers_add_image (GstGpuBarriers *barriers, const GstGpuImage *image,
    VkImageLayout layout, guint32 from, guint32 to)
{
  const VkImageMemoryBarrier barrier = {
    .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
    .srcAccessMask = access_before (from),
    .dstAccessMask = access_after (to),
    .oldLayout = layout,
    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
    .srcQueueFamilyIndex = from,
    .dstQueueFamilyIndex = to,
    .image = image->handle,
    .subresourceRange = GST_GPU_WHOLE_IMAGE,
  };

  if (from != to || layout != VK_IMAGE_LAYOUT_GENERAL)
    g_array_append_val (barriers->images, barrier);
}

void
gst_gpu_barriers_add_buffer (GstGpuBarriers *barriers, VkBuffer buffer, guint32 from, guint32 to)
{
  const VkBufferMemoryBarrier barrier = {
    .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
    .srcAccessMask = access_before (from),
    .dstAccessMask = access_after (to),
    .srcQueueFamilyIndex = from,
    .dstQueueFamilyIndex = to,
    .buffer = buffer,
    .size = VK_WHOLE_SIZE,
  };

  if (buffer && from != to)
    g_array_append_val (barriers->buffers, barrier);
}

static void
move_all (GArray *from, GArray *to)
{
  g_array_append_vals (to, from->data, from->len);
  g_array_set_size (from, 0);
}

void
gst_gpu_barriers_move (GstGpuBarriers *from, GstGpuBarriers *to)
{
  move_all (from->images, to->images);
  move_all (from->buffers, to->buffers);
}

void
gst_gpu_barriers_record (
    VkCommandBuffer commands, GstGpuBarriers *barriers, GstGpuBarrierScope scope)
{
  static const struct {
    VkPipelineStageFlags stages;
    VkAccessFlags access;
  } after[] = {
    [GST_GPU_BEFORE_JOBS] = { VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
        JOB_ACCESS },
    [GST_GPU_BEFORE_ALL_COMMANDS] = { VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, ANY_ACCESS },
    [GST_GPU_BEFORE_ALL_COMMANDS_AND_HOST] = { VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
            VK_PIPELINE_STAGE_HOST_BIT,
        ANY_ACCESS | VK_ACCESS_HOST_READ_BIT },
  };
  const VkMemoryBarrier memory = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
    .dstAccessMask = after[scope].access,
  };

  vkCmdPipelineBarrier (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, after[scope].stages, 0, 1,
      &memory, barriers->buffers->len, (gpointer) barriers->buffers->data, barriers->images->len,
      (gpointer) barriers->images->data);
  g_array_set_size (barriers->buffers, 0);
  g_array_set_size (barriers->images, 0);
}

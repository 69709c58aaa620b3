#include "barriers.h"

#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
/* Spelled out, since a barrier before any access takes an H200 3 µs longer. */
#define JOB_ACCESS \
  (VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | \
      VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)

GstGpuTransfers
gst_gpu_transfers_new (void)
{
  return (GstGpuTransfers) {
    .images = g_array_new (FALSE, FALSE, sizeof (VkImageMemoryBarrier)),
    .buffers = g_array_new (FALSE, FALSE, sizeof (VkBufferMemoryBarrier)),
  };
}

void
gst_gpu_transfers_clear (const GstGpuTransfers *transfers)
{
  g_array_unref (transfers->images);
  g_array_unref (transfers->buffers);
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

static void
transfer_images (GstGpuTransfers *transfers, GstGpuAllocation *allocation, guint32 from, guint32 to)
{
  for (guint p = 0; p < allocation->n_planes; p++) {
    const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = access_before (from),
      .dstAccessMask = access_after (to),
      .oldLayout = allocation->layouts[p],
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = from,
      .dstQueueFamilyIndex = to,
      .image = allocation->planes[p].image,
      .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
    };

    if (from != to || barrier.oldLayout != barrier.newLayout)
      g_array_append_val (transfers->images, barrier);
    allocation->layouts[p] = VK_IMAGE_LAYOUT_GENERAL;
  }
}

void
gst_gpu_transfers_add (
    GstGpuTransfers *transfers, GstGpuAllocation *allocation, guint32 from, guint32 to)
{
  const VkBufferMemoryBarrier barrier = {
    .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
    .srcAccessMask = access_before (from),
    .dstAccessMask = access_after (to),
    .srcQueueFamilyIndex = from,
    .dstQueueFamilyIndex = to,
    .buffer = (allocation->mirror ? allocation->mirror : allocation)->buffer,
    .size = VK_WHOLE_SIZE,
  };

  if (barrier.buffer && from != to)
    g_array_append_val (transfers->buffers, barrier);
  if (allocation->mirror)
    from = to = VK_QUEUE_FAMILY_IGNORED;
  transfer_images (transfers, allocation, from, to);
}

static void
move_all (GArray *from, GArray *to)
{
  g_array_append_vals (to, from->data, from->len);
  g_array_set_size (from, 0);
}

void
gst_gpu_transfers_move (GstGpuTransfers *from, GstGpuTransfers *to)
{
  move_all (from->images, to->images);
  move_all (from->buffers, to->buffers);
}

void
gst_gpu_barrier_record (
    VkCommandBuffer commands, GstGpuTransfers *transfers, GstGpuBarrierScope scope)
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
      &memory, transfers->buffers->len, (gpointer) transfers->buffers->data, transfers->images->len,
      (gpointer) transfers->images->data);
  g_array_set_size (transfers->buffers, 0);
  g_array_set_size (transfers->images, 0);
}

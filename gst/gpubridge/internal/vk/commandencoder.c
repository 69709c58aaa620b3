#include "commandencoder.h"

#include "videoallocation.h"

/* With no switch from another API to pay for, a longer batch only keeps the GPU waiting. */
#define MAX_UNSHARED_JOBS 16

gboolean
gst_gpu_command_encoder_begin (GstGpuCommandEncoder *encoder, GstGpuDevice *device, GError **error)
{
  GstGpuCommandQueue *queue = device->commands;

  g_mutex_lock (&queue->lock);
  if (!gst_gpu_command_queue_open (queue, error)) {
    g_mutex_unlock (&queue->lock);
    return FALSE;
  }
  encoder->queue = queue;
  encoder->point = (GstGpuPoint) { device->timeline, ++queue->last_value };
  return TRUE;
}

static void
add_barriers (GstGpuCommandQueue *queue, GstGpuAllocation *allocation, guint32 from, guint32 to)
{
  const GstGpuAllocation *mirror = allocation->mirror;

  gst_gpu_barriers_add_buffer (&queue->pending, (mirror ? mirror : allocation)->buffer, from, to);
  if (mirror)
    from = to = VK_QUEUE_FAMILY_IGNORED;
  for (guint p = 0; p < allocation->n_planes; p++) {
    gst_gpu_barriers_add_image (
        &queue->pending, &allocation->planes[p], allocation->layouts[p], from, to);
    allocation->layouts[p] = VK_IMAGE_LAYOUT_GENERAL;
  }
  for (guint p = 0; p < allocation->n_wide_planes; p++)
    gst_gpu_barriers_add_image (
        &queue->pending, &allocation->wide_planes[p], allocation->wide_layout, from, to);
  allocation->wide_layout = VK_IMAGE_LAYOUT_GENERAL;
}

static void
copy_mirror (GstGpuCommandQueue *queue, GstGpuAllocation *allocation, gboolean to_images)
{
  gst_gpu_video_allocation_record_copy (allocation, queue->open->commands, to_images,
      allocation->mirror->buffer, 0, &allocation->video);
  allocation->newer = GST_GPU_NEWER_NEITHER;
}

/* Gives shared memory back to the other API. Mirrors are brought up to date in the writer's own
 * batch, which is all that CUDA waits for. */
static gboolean
release_used (GstGpuCommandQueue *queue)
{
  gboolean first = TRUE, host_reads = FALSE;

  for (guint i = 0; i < queue->used->len; i++) {
    GstGpuAllocation *allocation = queue->used->pdata[i];

    if (!allocation->imported || allocation->newer != GST_GPU_NEWER_IMAGES)
      continue;
    if (first)
      gst_gpu_command_queue_barrier (queue);
    first = FALSE;
    copy_mirror (queue, allocation, FALSE);
  }
  for (guint i = 0; i < queue->used->len; i++) {
    GstGpuAllocation *allocation = queue->used->pdata[i];

    host_reads |= allocation->host != NULL;
    if (allocation->owner & GST_GPU_OWNER_EXTERNAL)
      add_barriers (queue, allocation, queue->vulkan->family, VK_QUEUE_FAMILY_EXTERNAL);
  }
  return host_reads;
}

void
gst_gpu_command_encoder_use (
    GstGpuCommandEncoder *encoder, GstGpuAllocation *allocation, GstGpuAccess access)
{
  GstGpuCommandQueue *queue = encoder->queue;
  const gboolean new_in_batch = allocation->batch != queue->serial;
  const GstGpuOwner owner = allocation->owner;

  g_assert (allocation->device->commands == queue);

  gst_gpu_allocation_get_hazards (allocation, access, &queue->open->waits);
  gst_gpu_allocation_record (allocation, access, &encoder->point);

  if (new_in_batch && (owner & GST_GPU_OWNER_EXTERNAL))
    add_barriers (queue, allocation, VK_QUEUE_FAMILY_EXTERNAL, queue->vulkan->family);
  else
    add_barriers (queue, allocation, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED);

  if (allocation->newer == GST_GPU_NEWER_MIRROR) {
    gst_gpu_command_queue_barrier (queue);
    copy_mirror (queue, allocation, TRUE);
    gst_gpu_command_queue_barrier (queue);
  }
  if (allocation->mirror && (access & GST_GPU_WRITE))
    allocation->newer = GST_GPU_NEWER_IMAGES;

  if (new_in_batch)
    g_ptr_array_add (queue->used, allocation);
  queue->release = release_used;
  allocation->batch = queue->serial;
  queue->shares |= allocation->imported;

  if (owner & GST_GPU_OWNER_UNTRACKED) {
    /* A stock element submits at once, and would overtake us. */
    queue->urgent = TRUE;
    allocation->owner &= ~GST_GPU_OWNER_EXTERNAL;
  } else if (allocation->imported) {
    /* Released with this batch, it needs no submit of its own on its way back to CUDA. */
    allocation->owner |= GST_GPU_OWNER_EXTERNAL;
  }
}

void
gst_gpu_command_encoder_wait (GstGpuCommandEncoder *encoder, VkSemaphore semaphore, guint64 value)
{
  g_array_append_val (encoder->queue->foreign_semaphores, semaphore);
  g_array_append_val (encoder->queue->foreign_values, value);
}

VkCommandBuffer
gst_gpu_command_encoder_commands (GstGpuCommandEncoder *encoder)
{
  gst_gpu_command_queue_barrier (encoder->queue);
  return encoder->queue->open->commands;
}

VkCommandBuffer
gst_gpu_command_encoder_commands_overlapping (GstGpuCommandEncoder *encoder)
{
  gst_gpu_command_queue_barrier_if_needed (encoder->queue);
  return encoder->queue->open->commands;
}

void
gst_gpu_command_encoder_end (GstGpuCommandEncoder *encoder, GstGpuPoint *point)
{
  GstGpuCommandQueue *queue = encoder->queue;
  const guint64 n_jobs = encoder->point.value - encoder->point.timeline->submitted;

  if (gst_gpu_barriers_any (&queue->pending))
    gst_gpu_command_queue_barrier (queue);
  /* A failure stays with the queue, and is reported to whoever needs the result. */
  if (queue->urgent || (!queue->shares && n_jobs >= MAX_UNSHARED_JOBS))
    gst_gpu_command_queue_submit (queue, NULL);
  g_mutex_unlock (&queue->lock);

  if (point)
    gst_gpu_point_set (point, encoder->point.timeline, encoder->point.value);
}

static void
use_pair (GstGpuCommandEncoder *encoder, GstGpuAllocation *input, GstGpuAllocation *output)
{
  gst_gpu_command_encoder_use (encoder, input, GST_GPU_READ);
  gst_gpu_command_encoder_use (encoder, output, GST_GPU_WRITE);
  gst_gpu_command_queue_barrier (encoder->queue);
}

/* Two jobs under one lock, with the library's work between their batches. */
gboolean
gst_gpu_command_encoder_begin_foreign (GstGpuCommandEncoder *encoder, GstGpuAllocation *input,
    GstGpuAllocation *output, GstGpuPoint *ready, GError **error)
{
  GstGpuCommandQueue *queue = input->device->commands;

  if (!gst_gpu_command_encoder_begin (encoder, input->device, error))
    return FALSE;
  use_pair (encoder, input, output);
  /* Only the second batch gives them back to another API. */
  input->owner &= ~GST_GPU_OWNER_EXTERNAL;
  output->owner &= ~GST_GPU_OWNER_EXTERNAL;
  if (!gst_gpu_command_queue_submit (queue, error) || !gst_gpu_command_queue_open (queue, error)) {
    g_mutex_unlock (&queue->lock);
    return FALSE;
  }

  gst_gpu_point_set (ready, encoder->point.timeline, encoder->point.value);
  encoder->point.value = ++queue->last_value;
  use_pair (encoder, input, output);
  return TRUE;
}

#include "commandqueue.h"

#include <gst/gpubridge/internal/util/debug.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* Bounds the delay for a result that somebody awaits without having asked for it. */
#define MAX_AGE (20 * G_TIME_SPAN_MILLISECOND)
#define MAX_BATCHES 256
/* About as long as the GPU takes to switch from CUDA to Vulkan and back. */
#define PROMPT_TIME 300

void
gst_gpu_command_queue_barrier (GstGpuCommandQueue *queue)
{
  gst_gpu_barriers_record (queue->open->commands, &queue->pending, GST_GPU_BEFORE_JOBS);
  queue->fenced = queue->last_value - 1;
}

void
gst_gpu_command_queue_barrier_if_needed (GstGpuCommandQueue *queue)
{
  const GstGpuPoints *waits = &queue->open->waits;
  /* A batch begins with one, against what stock elements have queued. */
  gboolean needed = queue->fenced == 0;

  for (guint i = 0; i < waits->len; i++)
    needed |=
        waits->points[i].timeline == queue->timeline && waits->points[i].value > queue->fenced;

  if (needed)
    gst_gpu_command_queue_barrier (queue);
  else
    gst_gpu_barriers_move (&queue->pending, &queue->early);
}

static void
batch_free (gpointer data)
{
  GstGpuBatch *batch = data;

  gst_gpu_points_clear (&batch->waits);
  gst_gpu_point_clear (&batch->anticipated);
  g_free (batch);
}

/* A batch keeps its semaphores until the next one is over too: lavapipe still touches them just
 * after it has signalled. */
static gboolean
retire_finished (GstGpuCommandQueue *queue, GError **error)
{
  for (const GstGpuBatch *next; (next = g_queue_peek_nth (&queue->submitted, 1));) {
    const GstGpuPoint end = { queue->timeline, next->value };
    GstGpuBatch *batch = g_queue_peek_head (&queue->submitted);

    if (queue->submitted.length >= MAX_BATCHES && !gst_gpu_point_wait (&end, error))
      return FALSE;
    if (!gst_gpu_point_is_reached (&end))
      break;
    gst_gpu_points_clear (&batch->waits);
    gst_gpu_point_clear (&batch->anticipated);
    g_queue_push_head_link (&queue->spare, g_queue_pop_head_link (&queue->submitted));
  }
  return TRUE;
}

static GstGpuBatch *
take_batch (GstGpuCommandQueue *queue, GError **error)
{
  if (!retire_finished (queue, error))
    return NULL;
  if (queue->spare.length > 0)
    return g_queue_pop_head (&queue->spare);

  const VkCommandBufferAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
    .commandPool = queue->command_pool,
    .commandBufferCount = 2,
  };
  VkCommandBuffer commands[2];

  if (!GST_GPU_VK (error, vkAllocateCommandBuffers, queue->vulkan->device->device, &info, commands))
    return NULL;

  GstGpuBatch *batch = g_new0 (GstGpuBatch, 1);
  batch->prologue = commands[0];
  batch->commands = commands[1];
  return batch;
}

static gboolean
check_health (const GstGpuCommandQueue *queue, GError **error)
{
  if (queue->failure)
    g_propagate_error (error, g_error_copy (queue->failure));
  return !queue->failure;
}

static gboolean
begin (VkCommandBuffer commands, GError **error)
{
  const VkCommandBufferBeginInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
    .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
  };

  if (GST_GPU_VK (error, vkBeginCommandBuffer, commands, &info))
    return TRUE;
  /* It will be begun again, and a failure leaves its state undefined. */
  vkResetCommandBuffer (commands, 0);
  return FALSE;
}

gboolean
gst_gpu_command_queue_open (GstGpuCommandQueue *queue, GError **error)
{
  if (queue->open)
    return TRUE;

  GstGpuBatch *batch = check_health (queue, error) ? take_batch (queue, error) : NULL;
  if (!batch)
    return FALSE;
  if (!begin (batch->commands, error)) {
    g_queue_push_head (&queue->spare, batch);
    return FALSE;
  }

  queue->open = batch;
  queue->serial++;
  queue->fenced = 0;
  gst_gpu_deadline_set (queue->timer, g_get_monotonic_time () + MAX_AGE);
  return TRUE;
}

static gboolean
record_prologue (GstGpuCommandQueue *queue, const GstGpuBatch *batch, GError **error)
{
  if (!begin (batch->prologue, error))
    return FALSE;
  gst_gpu_barriers_record (batch->prologue, &queue->early, GST_GPU_BEFORE_JOBS);
  return GST_GPU_VK (error, vkEndCommandBuffer, batch->prologue);
}

static gboolean
submit_locked (const GstGpuCommandQueue *queue, const VkSubmitInfo *info, GError **error)
{
  gst_vulkan_queue_submit_lock (queue->vulkan);
  const gboolean ok =
      GST_GPU_VK (error, vkQueueSubmit, queue->vulkan->queue, 1, info, VK_NULL_HANDLE);
  gst_vulkan_queue_submit_unlock (queue->vulkan);
  return ok;
}

static gboolean
submit_wait (const GstGpuCommandQueue *queue, const GstGpuPoint *point)
{
  const VkTimelineSemaphoreSubmitInfo timeline = {
    .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
    .waitSemaphoreValueCount = 1,
    .pWaitSemaphoreValues = &point->value,
  };
  const VkSubmitInfo info = {
    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
    .pNext = &timeline,
    .waitSemaphoreCount = 1,
    .pWaitSemaphores = &point->timeline->semaphore,
    .pWaitDstStageMask = &(VkPipelineStageFlags) { VK_PIPELINE_STAGE_ALL_COMMANDS_BIT },
  };

  GST_LOG ("starting the switch early");
  return submit_locked (queue, &info, NULL);
}

/* The GPU starts its switch to Vulkan at the first submit, so an empty one lets it do that while
 * the host records the shaders. If no work followed soon, the switch would be wasted. */
gboolean
gst_gpu_command_queue_anticipate (
    GstGpuCommandQueue *queue, const GstGpuPoint *point, GError **error)
{
  if (!point->timeline || point->timeline == queue->timeline)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  if (queue->n_arrivals++ > 0)
    return TRUE;
  queue->first_arrival = g_get_monotonic_time ();
  if (!queue->prompt || queue->failure || !submit_wait (queue, point))
    return TRUE;

  if (!gst_gpu_command_queue_open (queue, error)) {
    /* No batch will keep the semaphore alive. */
    gst_gpu_command_queue_wait_idle (queue);
    return FALSE;
  }
  /* An empty job, in case the buffer is dropped and no other comes. */
  queue->last_value++;
  gst_gpu_point_set (&queue->open->anticipated, point->timeline, point->value);
  return TRUE;
}

static gboolean
queue_submit (GstGpuCommandQueue *queue, const GstGpuBatch *batch, GError **error)
{

  GArray *semaphores = queue->foreign_semaphores;
  GArray *values = queue->foreign_values;
  const VkCommandBuffer commands[] = { batch->prologue, batch->commands };
  const gboolean has_prologue = gst_gpu_barriers_any (&queue->early);

  if (has_prologue && !record_prologue (queue, batch, error))
    return FALSE;

  for (guint i = 0; i < batch->waits.len; i++) {
    const GstGpuPoint *point = &batch->waits.points[i];

    /* Barriers order the work of our own queue. */
    if (point->timeline != queue->timeline) {
      g_array_append_val (semaphores, point->timeline->semaphore);
      g_array_append_val (values, point->value);
    }
  }

  g_autofree VkPipelineStageFlags *stages = g_new (VkPipelineStageFlags, semaphores->len);
  for (guint i = 0; i < semaphores->len; i++)
    stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

  const VkTimelineSemaphoreSubmitInfo timeline = {
    .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
    .waitSemaphoreValueCount = values->len,
    .pWaitSemaphoreValues = (gpointer) values->data,
    .signalSemaphoreValueCount = 1,
    .pSignalSemaphoreValues = &batch->value,
  };
  const VkSubmitInfo info = {
    .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
    .pNext = &timeline,
    .waitSemaphoreCount = semaphores->len,
    .pWaitSemaphores = (gpointer) semaphores->data,
    .pWaitDstStageMask = stages,
    .commandBufferCount = has_prologue ? 2 : 1,
    .pCommandBuffers = has_prologue ? commands : &batch->commands,
    .signalSemaphoreCount = 1,
    .pSignalSemaphores = &queue->timeline->semaphore,
  };

  const gboolean ok = submit_locked (queue, &info, error);

  g_array_set_size (semaphores, 0);
  g_array_set_size (values, 0);
  return ok;
}

gboolean
gst_gpu_command_queue_submit (GstGpuCommandQueue *queue, GError **error)
{
  GstGpuTimeline *timeline = queue->timeline;
  GstGpuBatch *batch = queue->open;

  if (batch) {
    if (queue->n_arrivals > 0)
      queue->prompt =
          queue->n_arrivals == 1 && g_get_monotonic_time () - queue->first_arrival < PROMPT_TIME;
    queue->n_arrivals = 0;

    const gboolean host_reads = queue->used->len > 0 && queue->release (queue);
    g_ptr_array_set_size (queue->used, 0);
    gst_gpu_barriers_record (batch->commands, &queue->pending,
        host_reads ? GST_GPU_BEFORE_ALL_COMMANDS_AND_HOST : GST_GPU_BEFORE_ALL_COMMANDS);

    batch->value = queue->last_value;
    queue->open = NULL;
    queue->urgent = FALSE;
    g_queue_push_tail (&queue->submitted, batch);

    GST_LOG ("submitting %" G_GUINT64_FORMAT " jobs", batch->value - timeline->submitted);
    if (GST_GPU_VK (&queue->failure, vkEndCommandBuffer, batch->commands) &&
        queue_submit (queue, batch, &queue->failure))
      timeline->submitted = batch->value;
    else
      queue->failed = TRUE;
  }
  return check_health (queue, error);
}

gboolean
gst_gpu_command_queue_feed (GstGpuCommandQueue *queue, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  const GList *newest = queue->submitted.tail;
  const GstGpuBatch *running = newest && newest->prev ? newest->prev->data : NULL;

  if (running && !gst_gpu_point_is_reached (&(GstGpuPoint) { queue->timeline, running->value }))
    return check_health (queue, error);
  return gst_gpu_command_queue_submit (queue, error);
}

void
gst_gpu_command_queue_add_end (GstGpuCommandQueue *queue, GstGpuPoints *points)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  if (gst_gpu_command_queue_open (queue, NULL))
    gst_gpu_points_add (points, &(GstGpuPoint) { queue->timeline, ++queue->last_value });
}

void
gst_gpu_command_queue_wait_idle (GstGpuCommandQueue *queue)
{
  gst_vulkan_queue_submit_lock (queue->vulkan);
  vkQueueWaitIdle (queue->vulkan->queue);
  gst_vulkan_queue_submit_unlock (queue->vulkan);
}

void
gst_gpu_command_queue_finish (GstGpuCommandQueue *queue)
{
  if (gst_gpu_point_wait (&(GstGpuPoint) { queue->timeline, queue->timeline->submitted }, NULL))
    gst_gpu_command_queue_wait_idle (queue);
}

static void
submit_old_batch (gpointer data)
{
  GstGpuCommandQueue *queue = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  gst_gpu_command_queue_submit (queue, NULL);
}

GstGpuCommandQueue *
gst_gpu_command_queue_new (GstVulkanQueue *vulkan, GstGpuTimeline *timeline, GError **error)
{
  const VkCommandPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
    .queueFamilyIndex = vulkan->family,
  };
  VkCommandPool command_pool;

  if (!GST_GPU_VK (error, vkCreateCommandPool, vulkan->device->device, &info, NULL, &command_pool))
    return NULL;

  GstGpuCommandQueue *queue = g_new0 (GstGpuCommandQueue, 1);
  queue->vulkan = vulkan;
  queue->timeline = timeline;
  queue->command_pool = command_pool;
  queue->used = g_ptr_array_new ();
  queue->foreign_semaphores = g_array_new (FALSE, FALSE, sizeof (VkSemaphore));
  queue->foreign_values = g_array_new (FALSE, FALSE, sizeof (guint64));
  queue->pending = gst_gpu_barriers_new ();
  queue->early = gst_gpu_barriers_new ();
  g_mutex_init (&queue->lock);
  queue->timer = gst_gpu_deadline_new (submit_old_batch, queue);
  return queue;
}

void
gst_gpu_command_queue_free (GstGpuCommandQueue *queue)
{
  gst_gpu_deadline_free (queue->timer);
  gst_gpu_command_queue_submit (queue, NULL);
  /* lavapipe still touches a submission's semaphores just after it has signalled them. */
  gst_gpu_command_queue_finish (queue);
  vkDestroyCommandPool (queue->vulkan->device->device, queue->command_pool, NULL);
  g_queue_clear_full (&queue->submitted, batch_free);
  g_queue_clear_full (&queue->spare, batch_free);
  g_ptr_array_unref (queue->used);
  g_array_unref (queue->foreign_semaphores);
  g_array_unref (queue->foreign_values);
  gst_gpu_barriers_clear (&queue->pending);
  gst_gpu_barriers_clear (&queue->early);
  g_clear_error (&queue->failure);
  g_mutex_clear (&queue->lock);
  g_free (queue);
}

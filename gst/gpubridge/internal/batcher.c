#include "batcher.h"

#include "images.h"
#include "job.h"

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* Bounds the delay for a result that somebody awaits without having asked for it. */
#define MAX_AGE (20 * G_TIME_SPAN_MILLISECOND)
#define MAX_BATCHES 256
/* About as long as the GPU takes to switch from CUDA to Vulkan and back. */
#define PROMPT_TIME 300

void
gst_gpu_batcher_barrier (GstGpuBatcher *batcher)
{
  gst_gpu_barrier_record (batcher->open->commands, &batcher->pending, GST_GPU_BEFORE_JOBS);
  batcher->fenced = batcher->last_value - 1;
}

void
gst_gpu_batcher_update_images (GstGpuBatcher *batcher, const GstGpuAllocation *allocation)
{
  gst_gpu_batcher_barrier (batcher);
  gst_gpu_images_copy (
      allocation, batcher->open->commands, TRUE, allocation->mirror->buffer, 0, &allocation->video);
  gst_gpu_batcher_barrier (batcher);
}

void
gst_gpu_batcher_barrier_if_needed (GstGpuBatcher *batcher)
{
  const GstGpuPoints *waits = &batcher->open->waits;
  /* A batch begins with one, against what stock elements have queued. */
  gboolean needed = batcher->fenced == 0;

  for (guint i = 0; i < waits->len; i++)
    needed |= waits->points[i].timeline == batcher->device->timeline &&
        waits->points[i].value > batcher->fenced;

  if (needed)
    gst_gpu_batcher_barrier (batcher);
  else
    gst_gpu_transfers_move (&batcher->pending, &batcher->early);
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
retire_finished (GstGpuBatcher *batcher, GError **error)
{
  for (const GstGpuBatch *next; (next = g_queue_peek_nth (&batcher->submitted, 1));) {
    const GstGpuPoint end = { batcher->device->timeline, next->value };
    GstGpuBatch *batch = g_queue_peek_head (&batcher->submitted);

    if (batcher->submitted.length >= MAX_BATCHES && !gst_gpu_point_wait (&end, error))
      return FALSE;
    if (!gst_gpu_point_is_reached (&end))
      break;
    gst_gpu_points_clear (&batch->waits);
    gst_gpu_point_clear (&batch->anticipated);
    g_queue_push_head_link (&batcher->spare, g_queue_pop_head_link (&batcher->submitted));
  }
  return TRUE;
}

static GstGpuBatch *
take_batch (GstGpuBatcher *batcher, GError **error)
{
  if (!retire_finished (batcher, error))
    return NULL;
  if (batcher->spare.length > 0)
    return g_queue_pop_head (&batcher->spare);

  const VkCommandBufferAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
    .commandPool = batcher->command_pool,
    .commandBufferCount = 2,
  };
  VkCommandBuffer commands[2];

  if (!GST_GPU_VK (error, vkAllocateCommandBuffers, batcher->device->handle, &info, commands))
    return NULL;

  GstGpuBatch *batch = g_new0 (GstGpuBatch, 1);
  batch->prologue = commands[0];
  batch->commands = commands[1];
  return batch;
}

static gboolean
check_health (const GstGpuBatcher *batcher, GError **error)
{
  if (batcher->failure)
    g_propagate_error (error, g_error_copy (batcher->failure));
  return !batcher->failure;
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
gst_gpu_batcher_open (GstGpuBatcher *batcher, GError **error)
{
  if (batcher->open)
    return TRUE;

  GstGpuBatch *batch = check_health (batcher, error) ? take_batch (batcher, error) : NULL;
  if (!batch)
    return FALSE;
  if (!begin (batch->commands, error)) {
    g_queue_push_head (&batcher->spare, batch);
    return FALSE;
  }

  batcher->open = batch;
  batcher->serial++;
  batcher->fenced = 0;
  gst_gpu_idle_timer_set (batcher->timer, g_get_monotonic_time () + MAX_AGE);
  return TRUE;
}

/* In the writer's own batch, which is all that CUDA waits for. */
static void
update_mirrors (GstGpuBatcher *batcher)
{
  gboolean first = TRUE;

  for (guint i = 0; i < batcher->used->len; i++) {
    GstGpuAllocation *allocation = batcher->used->pdata[i];

    if (!allocation->imported || !allocation->mirror_is_older)
      continue;
    if (first)
      gst_gpu_batcher_barrier (batcher);
    first = FALSE;
    gst_gpu_images_copy (allocation, batcher->open->commands, FALSE, allocation->mirror->buffer, 0,
        &allocation->video);
    allocation->mirror_is_older = FALSE;
  }
}

/* Gives shared memory back to the other API, and results to stock elements and the host. */
static void
record_releases (GstGpuBatcher *batcher)
{
  gboolean host_reads = FALSE;

  for (guint i = 0; i < batcher->used->len; i++) {
    GstGpuAllocation *allocation = batcher->used->pdata[i];

    host_reads |= allocation->host != NULL;
    if (allocation->owned_outside)
      gst_gpu_transfers_add (
          &batcher->pending, allocation, batcher->device->queue->family, VK_QUEUE_FAMILY_EXTERNAL);
  }
  g_ptr_array_set_size (batcher->used, 0);
  gst_gpu_barrier_record (batcher->open->commands, &batcher->pending,
      host_reads ? GST_GPU_BEFORE_ALL_COMMANDS_AND_HOST : GST_GPU_BEFORE_ALL_COMMANDS);
}

static gboolean
record_prologue (GstGpuBatcher *batcher, const GstGpuBatch *batch, GError **error)
{
  if (!begin (batch->prologue, error))
    return FALSE;
  gst_gpu_barrier_record (batch->prologue, &batcher->early, GST_GPU_BEFORE_JOBS);
  return GST_GPU_VK (error, vkEndCommandBuffer, batch->prologue);
}

static gboolean
submit_locked (const GstGpuDevice *device, const VkSubmitInfo *info, GError **error)
{
  gst_vulkan_queue_submit_lock (device->queue);
  const gboolean ok =
      GST_GPU_VK (error, vkQueueSubmit, device->queue->queue, 1, info, VK_NULL_HANDLE);
  gst_vulkan_queue_submit_unlock (device->queue);
  return ok;
}

static gboolean
submit_wait (const GstGpuDevice *device, const GstGpuPoint *point)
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
  return submit_locked (device, &info, NULL);
}

/* The GPU starts its switch to Vulkan at the first submit, so an empty one lets it do that while
 * the host records the shaders. If no work followed soon, the switch would be wasted. */
gboolean
gst_gpu_batcher_anticipate (GstGpuBatcher *batcher, const GstGpuPoint *point, GError **error)
{
  if (batcher->n_arrivals++ > 0)
    return TRUE;
  batcher->first_arrival = g_get_monotonic_time ();
  if (!batcher->prompt || batcher->failure || !submit_wait (batcher->device, point))
    return TRUE;

  if (!gst_gpu_batcher_open (batcher, error)) {
    /* No batch will keep the semaphore alive. */
    gst_gpu_device_wait_idle (batcher->device);
    return FALSE;
  }
  /* An empty job, in case the buffer is dropped and no other comes. */
  batcher->last_value++;
  gst_gpu_point_set (&batcher->open->anticipated, point->timeline, point->value);
  return TRUE;
}

static gboolean
queue_submit (GstGpuBatcher *batcher, const GstGpuBatch *batch, GError **error)
{
  GstGpuDevice *device = batcher->device;
  GArray *semaphores = batcher->foreign_semaphores;
  GArray *values = batcher->foreign_values;
  const VkCommandBuffer commands[] = { batch->prologue, batch->commands };
  const gboolean has_prologue = gst_gpu_transfers_any (&batcher->early);

  if (has_prologue && !record_prologue (batcher, batch, error))
    return FALSE;

  for (guint i = 0; i < batch->waits.len; i++) {
    const GstGpuPoint *point = &batch->waits.points[i];

    /* Barriers order the work of our own queue. */
    if (point->timeline != device->timeline) {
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
    .pSignalSemaphores = &device->timeline->semaphore,
  };

  const gboolean ok = submit_locked (device, &info, error);

  g_array_set_size (semaphores, 0);
  g_array_set_size (values, 0);
  return ok;
}

gboolean
gst_gpu_batcher_submit (GstGpuBatcher *batcher, GError **error)
{
  GstGpuTimeline *timeline = batcher->device->timeline;
  GstGpuBatch *batch = batcher->open;

  if (batch) {
    if (batcher->n_arrivals > 0)
      batcher->prompt = batcher->n_arrivals == 1 &&
          g_get_monotonic_time () - batcher->first_arrival < PROMPT_TIME;
    batcher->n_arrivals = 0;

    update_mirrors (batcher);
    record_releases (batcher);
    batch->value = batcher->last_value;
    batcher->open = NULL;
    batcher->urgent = FALSE;
    g_queue_push_tail (&batcher->submitted, batch);

    GST_LOG ("submitting %" G_GUINT64_FORMAT " jobs", batch->value - timeline->submitted);
    if (GST_GPU_VK (&batcher->failure, vkEndCommandBuffer, batch->commands) &&
        queue_submit (batcher, batch, &batcher->failure))
      timeline->submitted = batch->value;
    else
      batcher->device->failed = TRUE;
  }
  return check_health (batcher, error);
}

static void
submit_old_batch (gpointer data)
{
  GstGpuBatcher *batcher = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&batcher->lock);

  gst_gpu_batcher_submit (batcher, NULL);
}

GstGpuBatcher *
gst_gpu_batcher_new (GstGpuDevice *device, GError **error)
{
  const VkCommandPoolCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
    .queueFamilyIndex = device->queue->family,
  };
  VkCommandPool command_pool;

  if (!GST_GPU_VK (error, vkCreateCommandPool, device->handle, &info, NULL, &command_pool))
    return NULL;

  GstGpuBatcher *batcher = g_new0 (GstGpuBatcher, 1);
  batcher->device = device;
  batcher->command_pool = command_pool;
  batcher->used = g_ptr_array_new ();
  batcher->foreign_semaphores = g_array_new (FALSE, FALSE, sizeof (VkSemaphore));
  batcher->foreign_values = g_array_new (FALSE, FALSE, sizeof (guint64));
  batcher->pending = gst_gpu_transfers_new ();
  batcher->early = gst_gpu_transfers_new ();
  g_mutex_init (&batcher->lock);
  batcher->timer = gst_gpu_idle_timer_new (submit_old_batch, batcher);
  return batcher;
}

void
gst_gpu_batcher_free (GstGpuBatcher *batcher)
{
  gst_gpu_idle_timer_free (batcher->timer);
  gst_gpu_batcher_submit (batcher, NULL);
  /* lavapipe still touches a submission's semaphores just after it has signalled them. */
  gst_gpu_device_finish (batcher->device);
  vkDestroyCommandPool (batcher->device->handle, batcher->command_pool, NULL);
  g_queue_clear_full (&batcher->submitted, batch_free);
  g_queue_clear_full (&batcher->spare, batch_free);
  g_ptr_array_unref (batcher->used);
  g_array_unref (batcher->foreign_semaphores);
  g_array_unref (batcher->foreign_values);
  gst_gpu_transfers_clear (&batcher->pending);
  gst_gpu_transfers_clear (&batcher->early);
  g_clear_error (&batcher->failure);
  g_mutex_clear (&batcher->lock);
  g_free (batcher);
}

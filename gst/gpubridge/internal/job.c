#include "job.h"

#include "batcher.h"

/* With no switch from another API to pay for, a longer batch only keeps the GPU waiting. */
#define MAX_UNSHARED_JOBS 16

gboolean
gst_gpu_job_begin (GstGpuJob *job, GstGpuDevice *device, GError **error)
{
  GstGpuBatcher *batcher = device->batcher;

  g_mutex_lock (&batcher->lock);
  if (!gst_gpu_batcher_open (batcher, error)) {
    g_mutex_unlock (&batcher->lock);
    return FALSE;
  }
  job->device = device;
  job->point = (GstGpuPoint) { device->timeline, ++batcher->last_value };
  return TRUE;
}

void
gst_gpu_job_use (GstGpuJob *job, GstGpuAllocation *allocation, GstGpuAccess access)
{
  GstGpuBatcher *batcher = job->device->batcher;
  const gboolean new_in_batch = allocation->batch != batcher->serial;

  g_assert (allocation->device == job->device);

  gst_gpu_allocation_get_hazards (allocation, access, &batcher->open->waits);
  gst_gpu_allocation_record (allocation, access, &job->point);

  if (new_in_batch && allocation->owned_outside)
    gst_gpu_transfers_add (
        &batcher->pending, allocation, VK_QUEUE_FAMILY_EXTERNAL, job->device->queue->family);
  else
    gst_gpu_transfers_add (
        &batcher->pending, allocation, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED);

  if (allocation->mirror) {
    if (atomic_exchange (&allocation->mirror_is_newer, FALSE))
      gst_gpu_batcher_update_images (batcher, allocation);
    allocation->mirror_is_older |= (access & GST_GPU_WRITE) != 0;
  }

  if (new_in_batch)
    g_ptr_array_add (batcher->used, allocation);
  allocation->batch = batcher->serial;
  /* Released with this batch, it needs no submit of its own on its way back to CUDA. */
  allocation->owned_outside = allocation->imported && !allocation->lent;
  /* A stock element submits at once, and would overtake us. */
  batcher->urgent |= allocation->lent;
  batcher->shares |= allocation->imported;
}

void
gst_gpu_job_wait (GstGpuJob *job, VkSemaphore semaphore, guint64 value)
{
  GstGpuBatcher *batcher = job->device->batcher;

  g_array_append_val (batcher->foreign_semaphores, semaphore);
  g_array_append_val (batcher->foreign_values, value);
}

VkCommandBuffer
gst_gpu_job_commands (GstGpuJob *job)
{
  GstGpuBatcher *batcher = job->device->batcher;

  gst_gpu_batcher_barrier (batcher);
  return batcher->open->commands;
}

VkCommandBuffer
gst_gpu_job_commands_overlapping (GstGpuJob *job)
{
  GstGpuBatcher *batcher = job->device->batcher;

  gst_gpu_batcher_barrier_if_needed (batcher);
  return batcher->open->commands;
}

void
gst_gpu_job_end (GstGpuJob *job, GstGpuPoint *point)
{
  GstGpuBatcher *batcher = job->device->batcher;
  const guint64 n_jobs = job->point.value - job->point.timeline->submitted;

  if (gst_gpu_transfers_any (&batcher->pending))
    gst_gpu_batcher_barrier (batcher);
  /* A failure stays with the batcher, and is reported to whoever needs the result. */
  if (batcher->urgent || (!batcher->shares && n_jobs >= MAX_UNSHARED_JOBS))
    gst_gpu_batcher_submit (batcher, NULL);
  g_mutex_unlock (&batcher->lock);

  if (point)
    gst_gpu_point_set (point, job->point.timeline, job->point.value);
}

static void
use_pair (GstGpuJob *job, GstGpuAllocation *input, GstGpuAllocation *output)
{
  gst_gpu_job_use (job, input, GST_GPU_READ);
  gst_gpu_job_use (job, output, GST_GPU_WRITE);
  gst_gpu_batcher_barrier (job->device->batcher);
}

/* Two jobs under one lock, with the library's work between their batches. */
gboolean
gst_gpu_job_begin_foreign (GstGpuJob *job, GstGpuAllocation *input, GstGpuAllocation *output,
    GstGpuPoint *ready, GError **error)
{
  GstGpuBatcher *batcher = input->device->batcher;

  if (!gst_gpu_job_begin (job, input->device, error))
    return FALSE;
  use_pair (job, input, output);
  /* Only the second batch gives them back to another API. */
  input->owned_outside = FALSE;
  output->owned_outside = FALSE;
  if (!gst_gpu_batcher_submit (batcher, error) || !gst_gpu_batcher_open (batcher, error)) {
    g_mutex_unlock (&batcher->lock);
    return FALSE;
  }

  gst_gpu_point_set (ready, job->point.timeline, job->point.value);
  job->point.value = ++batcher->last_value;
  use_pair (job, input, output);
  return TRUE;
}

gboolean
gst_gpu_allocation_announce (GstGpuAllocation *allocation, GError **error)
{
  GstGpuBatcher *batcher = allocation->device->batcher;
  g_auto (GstGpuPoint) ready = { 0 };

  gst_gpu_allocation_get_writer (allocation, &ready);
  if (!ready.timeline || ready.timeline == allocation->device->timeline)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&batcher->lock);
  return gst_gpu_batcher_anticipate (batcher, &ready, error);
}

gboolean
gst_gpu_device_submit (GstGpuDevice *device, const GstGpuPoint *point, GError **error)
{
  if (point->timeline != device->timeline || point->value <= device->timeline->submitted)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->batcher->lock);
  return point->value <= device->timeline->submitted ||
      gst_gpu_batcher_submit (device->batcher, error);
}

void
gst_gpu_device_wait_idle (GstGpuDevice *device)
{
  gst_vulkan_queue_submit_lock (device->queue);
  vkQueueWaitIdle (device->queue->queue);
  gst_vulkan_queue_submit_unlock (device->queue);
}

void
gst_gpu_device_finish (GstGpuDevice *device)
{
  if (gst_gpu_point_wait (&(GstGpuPoint) { device->timeline, device->timeline->submitted }, NULL))
    gst_gpu_device_wait_idle (device);
}

gboolean
gst_gpu_device_wait (GstGpuDevice *device, const GstGpuPoint *point, GError **error)
{
  if (gst_gpu_device_submit (device, point, error))
    return gst_gpu_point_wait (point, error);

  /* The caller may now free what earlier batches still use, or another library's work after them.
   */
  gst_gpu_device_finish (device);
  return FALSE;
}

gboolean
gst_gpu_allocation_pass (GstGpuAllocation *allocation, gboolean outside, GError **error)
{
  GstGpuJob job;

  if (!gst_gpu_job_begin (&job, allocation->device, error))
    return FALSE;
  gst_gpu_job_use (&job, allocation, GST_GPU_WRITE);
  if (outside)
    allocation->owned_outside = TRUE;
  gst_gpu_job_end (&job, NULL);
  return TRUE;
}

gboolean
gst_gpu_allocation_hand_over (GstGpuAllocation *allocation, GError **error)
{
  allocation->imported = TRUE;
  return (allocation->owned_outside && !allocation->lent) ||
      gst_gpu_allocation_pass (allocation, TRUE, error);
}

gboolean
gst_gpu_allocation_lend (GstGpuAllocation *allocation, GError **error)
{
  allocation->lent = TRUE;
  return gst_gpu_allocation_pass (allocation, FALSE, error);
}

gboolean
gst_gpu_allocation_reclaim (GstGpuAllocation *allocation, GError **error)
{
  return !atomic_exchange (&allocation->lent, FALSE) ||
      gst_gpu_allocation_pass (allocation, FALSE, error);
}

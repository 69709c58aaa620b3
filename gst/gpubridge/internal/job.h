/* Work for the device's queue.
 *
 * Switching the GPU between CUDA and Vulkan costs far more than a typical shader, so jobs are not
 * submitted one by one. They are recorded into the device's open batch, which is submitted when
 * somebody needs a result, and at the latest after 20 ms; until the device shares memory with
 * another API, also after 16 jobs. Jobs take effect in the order in which they were recorded.
 *
 *   GstGpuJob job;
 *   if (!gst_gpu_job_begin (&job, device, error))
 *     return FALSE;
 *   gst_gpu_job_use (&job, input, GST_GPU_READ);
 *   gst_gpu_job_use (&job, output, GST_GPU_WRITE);
 *   vkCmdDispatch (gst_gpu_job_commands (&job), ...);
 *   gst_gpu_job_end (&job, &point);
 *
 * A job holds the device's lock and cannot be abandoned. Do all that may fail, block, allocate or
 * drop an allocation before it begins. */
#pragma once

#include "allocation.h"

typedef struct {
  /*< private >*/
  GstGpuDevice *device;
  GstGpuPoint point;
} GstGpuJob;

gboolean gst_gpu_job_begin (GstGpuJob *job, GstGpuDevice *device, GError **error);

/* Declares an access: waits for other APIs, takes ownership, brings images to the general layout
 * and records the job as reader or writer. The memory then outlives the job. */
void gst_gpu_job_use (GstGpuJob *job, GstGpuAllocation *allocation, GstGpuAccess access);

/* Makes the job wait for a timeline semaphore that is not ours. Its signal must be submitted. */
void gst_gpu_job_wait (GstGpuJob *job, VkSemaphore semaphore, guint64 value);

/* The command buffer, behind a barrier against all that was recorded before. Call it again between
 * steps that depend on each other. Bound pipelines and descriptors are not kept between jobs.
 * The barrier holds back only direct dispatches and transfer commands. */
VkCommandBuffer gst_gpu_job_commands (GstGpuJob *job);
/* In place of the first such call, for a job that has declared all the memory that it touches. It
 * may then run beside earlier jobs that it does not depend on, as the frames of a stream do. */
VkCommandBuffer gst_gpu_job_commands_overlapping (GstGpuJob *job);

/* Sets @point, if given, to when the job will be over. Whatever else the commands refer to, such
 * as pipelines and descriptor sets, must stay as it is until then. */
void gst_gpu_job_end (GstGpuJob *job, GstGpuPoint *point);

/* Begins a job whose work another library submits to the queue by itself, before gst_gpu_job_end().
 * Once @ready is reached, whose signal is submitted, @input and @output are the queue's and in the
 * general layout. The library may change their layouts, since no other job can come between, but
 * must restore them. Pass the semaphore that it signals last to gst_gpu_job_wait(). */
gboolean gst_gpu_job_begin_foreign (GstGpuJob *job, GstGpuAllocation *input,
    GstGpuAllocation *output, GstGpuPoint *ready, GError **error);

/* Tells that CUDA's write to @allocation is queued, and that jobs will soon read it. */
gboolean gst_gpu_allocation_announce (GstGpuAllocation *allocation, GError **error);

/* Submits the open batch if @point is in it. */
gboolean gst_gpu_device_submit (GstGpuDevice *device, const GstGpuPoint *point, GError **error);
/* The same, and blocks until @point is reached. */
gboolean gst_gpu_device_wait (GstGpuDevice *device, const GstGpuPoint *point, GError **error);
/* Blocks until all that anybody has submitted is over. Nobody can submit meanwhile. */
void gst_gpu_device_wait_idle (GstGpuDevice *device);
/* The same, unless our own submitted work has failed. */
void gst_gpu_device_finish (GstGpuDevice *device);

/* A job that only passes @allocation on, with @outside to the external queue family. As its writer,
 * it is what every later user waits for. */
gboolean gst_gpu_allocation_pass (GstGpuAllocation *allocation, gboolean outside, GError **error);

/* Gives @allocation, in the general layout, to the external queue family. That is free if it is
 * there already, and must precede any use by another API. */
gboolean gst_gpu_allocation_hand_over (GstGpuAllocation *allocation, GError **error);

/* Makes @allocation ready, by queue order alone, for stock Vulkan elements. */
gboolean gst_gpu_allocation_lend (GstGpuAllocation *allocation, GError **error);
/* Once they have dropped it, records a point behind whatever they queued. */
gboolean gst_gpu_allocation_reclaim (GstGpuAllocation *allocation, GError **error);

/* For device.c. */
GstGpuBatcher *gst_gpu_batcher_new (GstGpuDevice *device, GError **error);
void gst_gpu_batcher_free (GstGpuBatcher *batcher);

/* Records one job into the open batch of the device's command queue.
 *
 *   GstGpuCommandEncoder encoder;
 *   if (!gst_gpu_command_encoder_begin (&encoder, device, error))
 *     return FALSE;
 *   gst_gpu_command_encoder_use (&encoder, input, GST_GPU_READ);
 *   gst_gpu_command_encoder_use (&encoder, output, GST_GPU_WRITE);
 *   vkCmdDispatch (gst_gpu_command_encoder_commands (&encoder), ...);
 *   gst_gpu_command_encoder_end (&encoder, &point);
 *
 * An encoder holds the queue's lock and cannot be abandoned. Do all that may fail, block, allocate
 * or drop an allocation before it begins. */
#pragma once

#include "allocation.h"

typedef struct {
  /*< private >*/
  GstGpuCommandQueue *queue;
  GstGpuPoint point;
} GstGpuCommandEncoder;

gboolean gst_gpu_command_encoder_begin (
    GstGpuCommandEncoder *encoder, GstGpuDevice *device, GError **error);

/* Declares an access: waits for other APIs, takes ownership, brings images to the general layout
 * and records the job as reader or writer. The memory then outlives the job. */
void gst_gpu_command_encoder_use (
    GstGpuCommandEncoder *encoder, GstGpuAllocation *allocation, GstGpuAccess access);

/* Makes the job wait for a timeline semaphore that is not ours. Its signal must be submitted. */
void gst_gpu_command_encoder_wait (
    GstGpuCommandEncoder *encoder, VkSemaphore semaphore, guint64 value);

/* The command buffer, behind a barrier against all that was recorded before. Call it again between
 * steps that depend on each other. Bound pipelines and descriptors are not kept between jobs.
 * The barrier holds back only direct dispatches and transfer commands. */
VkCommandBuffer gst_gpu_command_encoder_commands (GstGpuCommandEncoder *encoder);
/* In place of the first such call, for a job that has declared all the memory that it touches. It
 * may then run beside earlier jobs that it does not depend on, as the frames of a stream do. */
VkCommandBuffer gst_gpu_command_encoder_commands_overlapping (GstGpuCommandEncoder *encoder);

/* Sets @point, if given, to when the job will be over. Whatever else the commands refer to, such
 * as pipelines and descriptor sets, must stay as it is until then. */
void gst_gpu_command_encoder_end (GstGpuCommandEncoder *encoder, GstGpuPoint *point);

/* Begins a job whose work another library submits to the queue by itself, before
 * gst_gpu_command_encoder_end(). Once @ready is reached, whose signal is submitted, @input and
 * @output are the queue's and in the general layout. The library may change their layouts, since no
 * other job can come between, but must restore them. Pass the semaphore that it signals last to
 * gst_gpu_command_encoder_wait(). */
gboolean gst_gpu_command_encoder_begin_foreign (GstGpuCommandEncoder *encoder,
    GstGpuAllocation *input, GstGpuAllocation *output, GstGpuPoint *ready, GError **error);

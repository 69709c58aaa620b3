/* Gathers jobs into batches and submits them to a VkQueue.
 *
 * Switching the GPU between CUDA and Vulkan costs far more than a typical shader, so jobs are not
 * submitted one by one. They are recorded into the open batch, which is submitted when somebody
 * needs a result, and at the latest after 20 ms; until the device shares memory with another API,
 * also after 16 jobs. Jobs take effect in the order in which they were recorded. */
#pragma once

#include "barriers.h"
#include "point.h"

#include <gst/gpubridge/internal/util/deadline.h>

typedef struct {
  /* Submitted ahead of @commands, if any transfers were put forward. */
  VkCommandBuffer prologue;
  VkCommandBuffer commands;
  /* The timeline value of its last job, which the batch signals. */
  guint64 value;
  GstGpuPoints waits;
  /* What an empty submit before it waits for, whose semaphore must outlive that submit. */
  GstGpuPoint anticipated;
} GstGpuBatch;

typedef struct _GstGpuCommandQueue GstGpuCommandQueue;

struct _GstGpuCommandQueue {
  GstVulkanQueue *vulkan;
  GstGpuTimeline *timeline;
  /* Its work has failed, so new pipelines need a new device. */
  atomic_bool failed;
  GMutex lock;

  /* The open batch, or NULL, and what it has gathered. @serial numbers it from 1. */
  GstGpuBatch *open;
  guint64 serial;
  GPtrArray *used;
  /* Ends the use of the allocations in @used, and tells whether the host will read any. */
  gboolean (*release) (GstGpuCommandQueue *queue);
  GArray *foreign_semaphores;
  GArray *foreign_values;
  gboolean urgent;
  guint64 last_value;
  /* Some job, in any batch, has used memory that another API has imported. */
  gboolean shares;

  /* For the next barrier. */
  GstGpuBarriers pending;

  /*< private >*/
  GstGpuBarriers early;
  /* The last job that lies wholly before a barrier of the open batch, or 0. */
  guint64 fenced;
  /* The buffers that have come from CUDA since the last submit, and when the first did. */
  guint n_arrivals;
  gint64 first_arrival;
  /* The last batch that had any had one, and was submitted at once: so it goes in a live stream. */
  gboolean prompt;
  VkCommandPool command_pool;
  GQueue submitted;
  /* The last to finish comes first: its command buffers are still in the CPU's cache. */
  GQueue spare;
  GError *failure;
  GstGpuDeadline *timer;
};

/* Both arguments must outlive the result. */
GstGpuCommandQueue *gst_gpu_command_queue_new (
    GstVulkanQueue *vulkan, GstGpuTimeline *timeline, GError **error);
void gst_gpu_command_queue_free (GstGpuCommandQueue *queue);

/* Notes that a buffer has come from another API, to be ready at @point, for jobs to read soon. */
gboolean gst_gpu_command_queue_anticipate (
    GstGpuCommandQueue *queue, const GstGpuPoint *point, GError **error);
/* Submits the open batch unless the GPU has one waiting behind the one that it runs. */
gboolean gst_gpu_command_queue_feed (GstGpuCommandQueue *queue, GError **error);
/* Adds to @points one that lies behind all that anybody has queued, unless the queue has failed. */
void gst_gpu_command_queue_add_end (GstGpuCommandQueue *queue, GstGpuPoints *points);

/* Blocks until all that anybody has submitted is over. Nobody can submit meanwhile. */
void gst_gpu_command_queue_wait_idle (GstGpuCommandQueue *queue);
/* The same, unless our own submitted work has failed. */
void gst_gpu_command_queue_finish (GstGpuCommandQueue *queue);

/* The calls above are thread-safe. For those below, the caller holds @lock. */

/* Makes sure that a batch is open. */
gboolean gst_gpu_command_queue_open (GstGpuCommandQueue *queue, GError **error);
/* Submits the open batch, if any. After one failure, all later work on the device fails. */
gboolean gst_gpu_command_queue_submit (GstGpuCommandQueue *queue, GError **error);

/* Records a barrier between all earlier work and later jobs. */
void gst_gpu_command_queue_barrier (GstGpuCommandQueue *queue);
/* The same, but only if the newest job must wait for one that no barrier separates it from.
 * Otherwise its transfers are put forward to the start of the batch. */
void gst_gpu_command_queue_barrier_if_needed (GstGpuCommandQueue *queue);

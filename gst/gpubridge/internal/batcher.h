/* Gathers jobs into batches and submits them. For job.c, which holds @lock around these calls. */
#pragma once

#include "barriers.h"
#include "idletimer.h"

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

struct _GstGpuBatcher {
  GstGpuDevice *device;
  GMutex lock;

  /* The open batch, or NULL, and what it has gathered. @serial numbers it from 1. */
  GstGpuBatch *open;
  guint64 serial;
  GPtrArray *used;
  GArray *foreign_semaphores;
  GArray *foreign_values;
  gboolean urgent;
  guint64 last_value;
  /* Some job, in any batch, has used memory that another API has imported. */
  gboolean shares;

  /* For the next barrier. */
  GstGpuTransfers pending;

  /*< private >*/
  GstGpuTransfers early;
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
  GstGpuIdleTimer *timer;
};

/* Makes sure that a batch is open. */
gboolean gst_gpu_batcher_open (GstGpuBatcher *batcher, GError **error);
/* Submits the open batch, if any. After one failure, all later work on the device fails. */
gboolean gst_gpu_batcher_submit (GstGpuBatcher *batcher, GError **error);

/* Notes that a buffer has come from CUDA, to be ready at @point. May open a batch. */
gboolean gst_gpu_batcher_anticipate (
    GstGpuBatcher *batcher, const GstGpuPoint *point, GError **error);

/* Records a barrier between all earlier work and later jobs. */
void gst_gpu_batcher_barrier (GstGpuBatcher *batcher);
/* The same, but only if the newest job must wait for one that no barrier separates it from.
 * Otherwise its transfers are put forward to the start of the batch. */
void gst_gpu_batcher_barrier_if_needed (GstGpuBatcher *batcher);
/* Records a copy from the mirror of @allocation, between two barriers. The copy the other way comes
 * by itself, at the end of a batch that writes a frame which CUDA has imported. */
void gst_gpu_batcher_update_images (GstGpuBatcher *batcher, const GstGpuAllocation *allocation);

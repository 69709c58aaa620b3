/* Pipeline barriers, and the changes of layout and queue family that gather for the next one. */
#pragma once

#include "allocation.h"

typedef struct {
  GArray *images;
  GArray *buffers;
} GstGpuTransfers;

GstGpuTransfers gst_gpu_transfers_new (void);
void gst_gpu_transfers_clear (const GstGpuTransfers *transfers);

static inline gboolean
gst_gpu_transfers_any (const GstGpuTransfers *transfers)
{
  return transfers->images->len > 0 || transfers->buffers->len > 0;
}

/* Adds what moves @allocation between queue families and to the general layout. Pass
 * VK_QUEUE_FAMILY_IGNORED twice for the layout alone. */
void gst_gpu_transfers_add (
    GstGpuTransfers *transfers, GstGpuAllocation *allocation, guint32 from, guint32 to);
void gst_gpu_transfers_move (GstGpuTransfers *from, GstGpuTransfers *to);

/* What a barrier holds back. */
typedef enum {
  /* Compute shaders and transfer commands, which is all the work that jobs do. */
  GST_GPU_BEFORE_JOBS,
  GST_GPU_BEFORE_ALL_COMMANDS,
  GST_GPU_BEFORE_ALL_COMMANDS_AND_HOST,
} GstGpuBarrierScope;

/* Records a barrier behind all earlier work on the queue, and empties @transfers into it. */
void gst_gpu_barrier_record (
    VkCommandBuffer commands, GstGpuTransfers *transfers, GstGpuBarrierScope scope);

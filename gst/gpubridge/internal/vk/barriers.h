/* Pipeline barriers, and the changes of layout and queue family that gather for the next one. */
#pragma once

#include "image.h"

typedef struct {
  GArray *images;
  GArray *buffers;
} GstGpuBarriers;

GstGpuBarriers gst_gpu_barriers_new (void);
void gst_gpu_barriers_clear (const GstGpuBarriers *barriers);

static inline gboolean
gst_gpu_barriers_any (const GstGpuBarriers *barriers)
{
  return barriers->images->len > 0 || barriers->buffers->len > 0;
}

/* Add what moves a resource between queue families, and an image from @layout to the general one.
 * Pass VK_QUEUE_FAMILY_IGNORED twice for the layout alone. */
void gst_gpu_barriers_add_image (GstGpuBarriers *barriers, const GstGpuImage *image,
    VkImageLayout layout, guint32 from, guint32 to);
void gst_gpu_barriers_add_buffer (
    GstGpuBarriers *barriers, VkBuffer buffer, guint32 from, guint32 to);
void gst_gpu_barriers_move (GstGpuBarriers *from, GstGpuBarriers *to);

/* What a barrier holds back. */
typedef enum {
  /* Compute shaders and transfer commands, which is all the work that jobs do. */
  GST_GPU_BEFORE_JOBS,
  GST_GPU_BEFORE_ALL_COMMANDS,
  GST_GPU_BEFORE_ALL_COMMANDS_AND_HOST,
} GstGpuBarrierScope;

/* Records a barrier behind all earlier work on the queue, and empties @barriers into it. */
void gst_gpu_barriers_record (
    VkCommandBuffer commands, GstGpuBarriers *barriers, GstGpuBarrierScope scope);

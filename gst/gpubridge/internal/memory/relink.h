/* Vulkan buffers on their way to our own elements, which need nothing submitted for them. If the
 * pipeline is linked anew, a stock element may get them instead, so untracked access begins then.
 */
#pragma once

#include <gst/gpubridge/internal/vk/allocation.h>

/* Part of a view, and zero at first. */
typedef struct {
  GList link;
  /* Only compared. NULL unless it is listed. */
  gconstpointer sender;
  GstGpuAllocation *allocation;
} GstGpuRelinkEntry;

/* Our own elements list this in the allocation query. */
GType gst_gpu_relink_api_get_type (void);

/* From now on, each reconfigure event at the source pad @sender prepares what it has sent. */
void gst_gpu_relink_watch (GstPad *sender);

/* The view must keep @allocation alive until it has called gst_gpu_relink_remove(). */
void gst_gpu_relink_add (GstGpuRelinkEntry *entry, GstPad *sender, GstGpuAllocation *allocation);
/* Does nothing if @entry is not listed. Never call this inside a job. */
void gst_gpu_relink_remove (GstGpuRelinkEntry *entry);

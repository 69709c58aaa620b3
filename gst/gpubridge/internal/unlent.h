/* Vulkan views on their way to our own elements, which need nothing submitted for them. If the
 * pipeline is linked anew, a stock element may get them instead, so they are lent after all. */
#pragma once

#include "allocation.h"

/* Part of a view, and zero at first. */
typedef struct {
  GList link;
  /* Only compared. NULL unless it is listed. */
  gconstpointer sender;
  GstGpuAllocation *allocation;
} GstGpuUnlent;

/* From now on, each reconfigure event at the source pad @sender lends what it has sent. */
void gst_gpu_unlent_watch (GstPad *sender);

/* The view must keep @allocation alive until it has called gst_gpu_unlent_remove(). */
void gst_gpu_unlent_add (GstGpuUnlent *unlent, GstPad *sender, GstGpuAllocation *allocation);
/* Does nothing if @unlent is not listed. Never call this inside a job. */
void gst_gpu_unlent_remove (GstGpuUnlent *unlent);

/* A timeline semaphore, signalled by one Vulkan queue or one CUDA stream.
 *
 * Nothing in this project waits, on the GPU or the host, for a value whose signal has not been
 * submitted. That rule is what keeps a failure or an early stop from hanging a stream. */
#pragma once

#include "vk.h"

#include <gst/gpubridge/gstgpusyncmeta.h>
#include <stdatomic.h>

typedef struct {
  GstVulkanDevice *device;
  VkSemaphore semaphore;
  GstGpuApi api;
  /* Unique in the process and never used again. */
  guint64 id;
  /* The highest value whose signal was submitted, and the highest seen reached. */
  _Atomic guint64 submitted;
  _Atomic guint64 reached;
  /* Its work may have run without the input that it waited for. Waiting on it then fails. */
  atomic_bool spoiled;

  /*< private >*/
  GMutex lock;
  GThreadPool *waiter;
} GstGpuTimeline;

GstGpuTimeline *gst_gpu_timeline_new (
    GstVulkanDevice *device, GstGpuApi api, gboolean exportable, GError **error);
GstGpuTimeline *gst_gpu_timeline_ref (GstGpuTimeline *timeline);
void gst_gpu_timeline_unref (GstGpuTimeline *timeline);

/* A new opaque fd, which the caller owns, or -1. */
int gst_gpu_timeline_export (GstGpuTimeline *timeline, GError **error);

/* Signals, from the host, the submitted values that a dead signaller owes. */
void gst_gpu_timeline_abandon (GstGpuTimeline *timeline);

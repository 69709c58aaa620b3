/* A timeline semaphore, signalled by one Vulkan queue or one CUDA stream, and points on it.
 *
 * Nothing in this project waits, on the GPU or the host, for a value whose signal has not been
 * submitted. That rule is what keeps a failure or an early stop from hanging a stream. */
#pragma once

#include "common.h"

#include <gst/gpubridge/gstgpusyncmeta.h>
#include <gst/vulkan/vulkan.h>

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

/* A moment on a timeline. It holds a reference; the zeroed point has always been reached. */
typedef struct {
  GstGpuTimeline *timeline;
  guint64 value;
} GstGpuPoint;

void gst_gpu_point_set (GstGpuPoint *point, GstGpuTimeline *timeline, guint64 value);
void gst_gpu_point_clear (GstGpuPoint *point);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuPoint, gst_gpu_point_clear)

/* Never blocks. */
gboolean gst_gpu_point_is_reached (const GstGpuPoint *point);

/* These two need a submitted point: see gst_gpu_device_submit() and gst_gpu_device_wait(). */
gboolean gst_gpu_point_wait (const GstGpuPoint *point, GError **error);
/* Blocks for at most @timeout, and tells whether @point, a submitted one, is still to come. */
gboolean gst_gpu_point_outlasts (const GstGpuPoint *point, GstClockTime timeout);
/* Calls @func once @point is reached or the device is lost: at once, or from another thread. */
void gst_gpu_point_notify (const GstGpuPoint *point, GDestroyNotify func, gpointer data);

/* The latest point on each of a few timelines. Start it zeroed. */
typedef struct {
  GstGpuPoint *points;
  guint len;
} GstGpuPoints;

void gst_gpu_points_add (GstGpuPoints *set, const GstGpuPoint *point);
void gst_gpu_points_clear (GstGpuPoints *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuPoints, gst_gpu_points_clear)

/* GST_GPU_SYNC_META_API_TYPE, for the library beneath the public one. */
GType gst_gpu_sync_meta_api (void);
/* Adds a GstGpuSyncMeta that tells of @point, unless it is the zeroed point. */
void gst_gpu_buffer_add_sync_meta (GstBuffer *buffer, const GstGpuPoint *point);

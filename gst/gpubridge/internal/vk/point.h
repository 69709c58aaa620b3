/* Points on timelines, and sets of them. */
#pragma once

#include "timeline.h"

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

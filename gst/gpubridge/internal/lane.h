/* A CUDA stream with a timeline of its own, so that it can wait for points and make them.
 * Where semaphores cannot be shared, both happen on the host and are counted. Thread-safe.
 *
 * To fill an allocation from CUDA:
 *
 *   gst_gpu_lane_begin (lane, allocation, GST_GPU_WRITE, &pointer, stats, error);
 *   ... queue work on lane->handle ...
 *   gst_gpu_lane_signal (lane, &point, stats, error);
 *   gst_gpu_allocation_record (allocation, GST_GPU_WRITE, &point);
 *
 * Each @stats may be NULL. */
#pragma once

#include "allocation.h"
#include "cudadriver.h"
#include "idletimer.h"

typedef struct _GstGpuLane {
  GstGpuDevice *device;
  GstCudaContext *context;
  /* NULL for the default stream. */
  GstCudaStream *stream;
  CUstream handle;
  /* Its element is done with it, so pools should let go of what holds it. */
  atomic_bool abandoned;

  /*< private >*/
  GMutex lock;
  GstGpuTimeline *timeline;
  GArray *imports;
  GstGpuIdleTimer *watchdog;
  /* Under @lock: the value that should be reached when the watchdog next looks, or 0. */
  guint64 watched;
} GstGpuLane;

/* Fails if @context and @device are different GPUs, or @device cannot share memory. */
gboolean gst_gpu_lane_check_devices (GstGpuDevice *device, GstCudaContext *context, GError **error);

/* Makes that check first. */
GstGpuLane *gst_gpu_lane_new (
    GstGpuDevice *device, GstCudaContext *context, GstCudaStream *stream, GError **error);
/* The same on a new stream. */
GstGpuLane *gst_gpu_lane_new_with_own_stream (
    GstGpuDevice *device, GstCudaContext *context, GError **error);
GstGpuLane *gst_gpu_lane_ref (GstGpuLane *lane);
void gst_gpu_lane_unref (GstGpuLane *lane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuLane, gst_gpu_lane_unref)

/* Sets @point to the end of the work queued so far. */
gboolean gst_gpu_lane_signal (
    GstGpuLane *lane, GstGpuPoint *point, GstGpuStats *stats, GError **error);

/* Prepares @access by the stream: imports the memory the first time, takes it from Vulkan and
 * queues the waits. */
gboolean gst_gpu_lane_begin (GstGpuLane *lane, GstGpuAllocation *allocation, GstGpuAccess access,
    CUdeviceptr *pointer, GstGpuStats *stats, GError **error);

/* Says that @allocation is CUDA's own memory, at @pointer, and so needs no import. */
void gst_gpu_lane_adopt (GstGpuLane *lane, GstGpuAllocation *allocation, CUdeviceptr pointer);

/* Keeps a late CUDA producer or consumer from holding up the other streams of a device.
 *
 * All streams share one queue, so a job that waits there for CUDA delays every job behind it. While
 * a device has other streams, a peer that has been late is therefore waited for on its stream's
 * thread. One that is on time is not, except for its first buffer. One thread at a time. */
#pragma once

#include "device.h"

#include <gst/gpubridge/internal/util/stats.h>

/* Zeroed, it knows nothing. */
typedef struct {
  gboolean has_started;
  /* How many more buffers are waited for, and how many were after it was last late. */
  guint n_waits_left;
  guint penalty;
  /* A buffer that was not waited for, and when it came. */
  GstGpuPoint watched;
  gint64 since;
} GstGpuLateness;

void gst_gpu_lateness_clear (GstGpuLateness *lateness);

/* Call it before any job waits for @ready, the submitted point at which CUDA will be done with a
 * buffer. @stats may be NULL. */
gboolean gst_gpu_lateness_admit (GstGpuLateness *lateness, const GstGpuDevice *device,
    const GstGpuPoint *ready, GstGpuStats *stats, GError **error);

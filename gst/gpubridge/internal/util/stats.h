#pragma once

#include <gst/gst.h>
#include <stdatomic.h>

/* The counters behind a `stats` property. Any thread may increment them. */
typedef struct {
  _Atomic guint64 buffers;
  _Atomic guint64 copies;
  _Atomic guint64 host_waits;
  _Atomic guint64 imports;
} GstGpuStats;

void gst_gpu_stats_reset (GstGpuStats *stats);
GstStructure *gst_gpu_stats_to_structure (const GstGpuStats *stats);
GParamSpec *gst_gpu_stats_param_spec (void);

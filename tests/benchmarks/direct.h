/* Times a route that does not use GStreamer's elements, with the producer, the consumer and the
 * method of roundtrip.c. Frames are NV12, and all CUDA work goes on one stream. */
#pragma once

#include "report.h"

#include "tests/support/pattern/elements.h"

typedef struct {
  GpuTestKernels kernels;
  CUstream stream;
  CUdeviceptr result;
  gboolean rehearsing;
} BenchCuda;

/* Leaves the context current. */
void bench_cuda_open (BenchCuda *cuda, gboolean rehearsing);

typedef struct {
  BenchSize size;
  CUdeviceptr planes[2];
  gint pitch;
} BenchFrame;

typedef enum {
  BENCH_INVERTED,
  BENCH_UNCHANGED,
} BenchChange;

/* Queue the kernel that writes frame @number, and the one that checks all of it. */
void bench_produce (const BenchCuda *cuda, const BenchFrame *frame, guint number);
void bench_consume (
    const BenchCuda *cuda, const BenchFrame *frame, guint number, BenchChange change);

typedef struct {
  const gchar *name;
  BenchSize size;
  guint depth;
  /* Produces frame @number, and consumes one that is less than @depth older. */
  void (*step) (gpointer data, guint number);
  gpointer data;
  guint lap_frames;
} BenchRoute;

/* Reports the route's throughput, or with a depth of 1 its latency. Exits on a wrong byte. */
void bench_measure (const BenchCuda *cuda, const BenchRoute *route);

#define BENCH_CU(call) \
  G_STMT_START \
  { \
    if (!gst_cuda_result (call)) \
      bench_fail ("%s failed.", #call); \
  } \
  G_STMT_END

/* Each video filter on 4K frames that stay on the GPU, beside other routes to the same result.
 * Every route cycles through more frames than the GPU's cache holds, and its output is checked. */
#pragma once

#include "reference.h"

#include <gst/cuda/gstcuda.h>

/* Of each route's inputs, and of its outputs. Together they are 300 MB in NV12. */
#define BENCH_N_FRAMES 12

typedef struct {
  const gchar *name;
  /* Ours, in which LUT stands for the colour table's file and DATA for the source tree. */
  const gchar *elements;
  /* What it gives: one of these. */
  BenchSample sample;
  BenchShade shade;
  /* The input is P010 with PQ, not NV12. */
  gboolean is_hdr;
  gboolean halves;
  /* The input is interlaced, and a frame comes out when the next has gone in. */
  gboolean deinterlaces;
  /* Where frames are packed between its steps, or the GPU's own filter rounds: the root mean square
   * error to allow, in 8-bit code values. */
  gdouble tolerance;
  /* Optional: a kernel of twins.cu, options for vulkanplacebo, and a filter of FFmpeg's. */
  const gchar *twin;
  const gchar *placebo;
  const gchar *ffmpeg, *ffmpeg_options;
} BenchJob;

/* Ends with one that has no name. */
extern const BenchJob bench_jobs[];

typedef struct {
  const BenchJob *job;
  const BenchPicture *input;
  /* A route leaves its last frame here before it reports. */
  BenchPicture *output;
  guint lap_frames;
  gboolean rehearsing;
} BenchRun;

typedef void (*BenchFilterRoute) (const BenchRun *run);

typedef void (*BenchLapFunc) (gpointer data);

/* Microseconds a frame in several calls of @lap, which runs lap_frames and waits for the last.
 * @prepare may be NULL. It comes before each lap, and is not timed. */
GArray *bench_filters_time (
    const BenchRun *run, BenchLapFunc prepare, BenchLapFunc lap, gpointer data);

typedef enum {
  /* The route follows the filter's definition, so only rounding is allowed. */
  BENCH_EXACT,
  /* It is another program's version of the filter. */
  BENCH_ALIKE,
} BenchLikeness;

/* Checks the output and prints the result. @clock is "gpu", "queued" or "wall". */
void bench_filters_report (const BenchRun *run, const gchar *route, const gchar *clock,
    BenchLikeness likeness, GArray *microseconds);

/* The whole program. @peer is one more route, or NULL. */
int bench_filters_main (int argc, char **argv, BenchFilterRoute peer);

/* elements.c. With @shared, frames are of the kind that CUDA can see. */
void bench_elements_open (gboolean shared);
void bench_elements_close (void);
/* By timestamps around each element's work. */
void bench_elements_time_gpu (const BenchRun *run, const gchar *name, const gchar *elements);
/* As the twins are: by the wall clock, while the GPU works through frames that are all queued. */
void bench_elements_time_queued (const BenchRun *run, const gchar *name, const gchar *elements);
/* By the wall clock, with a submit for each frame. */
void bench_elements_time_wall (
    const BenchRun *run, const gchar *name, const gchar *elements, BenchLikeness likeness);

/* twins.c: the job's CUDA kernel from the file @source, or for "copy" the driver's own copy. */
void bench_twins_time (const BenchRun *run, const gchar *source);
/* It is current from the first call on. */
GstCudaContext *bench_twins_get_context (void);

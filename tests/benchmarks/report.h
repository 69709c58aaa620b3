/* What the benchmarks share: their start, and results as lines of JSON on standard output. */
#pragma once

#include <gst/gst.h>

/* Initialises GStreamer and parses @options. Without an NVIDIA GPU it exits, as skipped or, if
 * GPUBRIDGE_REQUIRE_GPU is set, as failed. The exception is --rehearse, which runs on any CUDA
 * driver and reports no time. Returns whether that was given. */
gboolean bench_start (int argc, char **argv, const GOptionEntry *options);

/* Latency is measured over so many frames, at so many a second. */
#define BENCH_LIVE_FRAMES 400
#define BENCH_LIVE_RATE 250

typedef struct {
  gint width, height;
} BenchSize;

/* 1080p and 4K, or something tiny in a rehearsal. */
#define BENCH_N_SIZES 2
BenchSize bench_size (guint index);

G_NORETURN void bench_fail (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Plays @pipeline until EOS and stops it. Exits on an error. */
void bench_play (GstElement *pipeline);

/* Exits unless the cudapatternsink @sink has checked @n_frames, in order. */
void bench_require_frames (GstElement *sink, guint64 n_frames);

/* Exits if @description is wrong. */
GstElement *bench_parse (const gchar *description);

/* Elements that start between these calls add each buffer's time on the GPU, by timestamps, to its
 * place in @microseconds, an array of gdouble that clears new places. */
void bench_start_gpu_times (GArray *microseconds);
void bench_stop_gpu_times (void);

/* Prints the fields of @result, with its name as "benchmark", and the count, median, range and,
 * given enough of them, 99th percentile of @microseconds, an array of gdouble that it sorts. */
void bench_report (const GstStructure *result, GArray *microseconds);

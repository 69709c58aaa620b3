/* One of FFmpeg's Vulkan filters on NV12 frames. Every function exits on a failure. */
#pragma once

#include "../direct.h"
#include "../filters/filters.h"

#include <libavfilter/avfilter.h>
#include <libavutil/hwcontext.h>

void bench_av_check (int result, const gchar *call);
#define BENCH_AV(call) bench_av_check (call, #call)

/* A pool of NV12 frames on @device, and a frame from one. */
AVBufferRef *bench_av_frames_new (AVBufferRef *device, enum AVPixelFormat format, BenchSize size);
AVFrame *bench_av_frame_new (AVBufferRef *frames);

typedef struct {
  AVFilterGraph *graph;
  AVFilterContext *source, *sink;
  gint64 pts;
} BenchGraph;

void bench_graph_open (
    BenchGraph *graph, AVBufferRef *frames, const gchar *filter, const gchar *options);
/* Both leave @input as it is. */
void bench_graph_push (BenchGraph *graph, AVFrame *input);
AVFrame *bench_graph_run (BenchGraph *graph, AVFrame *input);

/* The two parts of the benchmark. */
void bench_ffmpeg_roundtrip (void);
void bench_ffmpeg_filter (const BenchRun *run);

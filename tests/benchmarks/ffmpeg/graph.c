#include "graph.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

void
bench_av_check (int result, const gchar *call)
{
  if (result < 0)
    bench_fail ("%s: %s", call, av_err2str (result));
}

AVBufferRef *
bench_av_frames_new (AVBufferRef *device, enum AVPixelFormat format, BenchSize size)
{
  AVBufferRef *frames = av_hwframe_ctx_alloc (device);
  AVHWFramesContext *context = (AVHWFramesContext *) frames->data;

  context->format = format;
  context->sw_format = AV_PIX_FMT_NV12;
  context->width = size.width;
  context->height = size.height;
  BENCH_AV (av_hwframe_ctx_init (frames));
  return frames;
}

AVFrame *
bench_av_frame_new (AVBufferRef *frames)
{
  AVFrame *frame = av_frame_alloc ();

  BENCH_AV (av_hwframe_get_buffer (frames, frame, 0));
  return frame;
}

void
bench_graph_open (BenchGraph *graph, AVBufferRef *frames, const gchar *filter, const gchar *options)
{
  const AVHWFramesContext *context = (AVHWFramesContext *) frames->data;
  AVBufferSrcParameters *parameters = av_buffersrc_parameters_alloc ();
  AVFilterContext *middle;

  *graph = (BenchGraph) { .graph = avfilter_graph_alloc () };
  graph->source = avfilter_graph_alloc_filter (graph->graph, avfilter_get_by_name ("buffer"), "in");
  parameters->format = context->format;
  parameters->width = context->width;
  parameters->height = context->height;
  parameters->time_base = (AVRational) { 1, 30 };
  parameters->hw_frames_ctx = frames;
  BENCH_AV (av_buffersrc_parameters_set (graph->source, parameters));
  av_free (parameters);
  BENCH_AV (avfilter_init_str (graph->source, NULL));

  BENCH_AV (avfilter_graph_create_filter (
      &middle, avfilter_get_by_name (filter), filter, options, NULL, graph->graph));
  BENCH_AV (avfilter_graph_create_filter (
      &graph->sink, avfilter_get_by_name ("buffersink"), "out", NULL, NULL, graph->graph));
  BENCH_AV (avfilter_link (graph->source, 0, middle, 0));
  BENCH_AV (avfilter_link (middle, 0, graph->sink, 0));
  BENCH_AV (avfilter_graph_config (graph->graph, NULL));
}

void
bench_graph_push (BenchGraph *graph, AVFrame *input)
{
  input->pts = graph->pts++;
  BENCH_AV (av_buffersrc_add_frame_flags (graph->source, input, AV_BUFFERSRC_FLAG_KEEP_REF));
}

AVFrame *
bench_graph_run (BenchGraph *graph, AVFrame *input)
{
  AVFrame *output = av_frame_alloc ();

  bench_graph_push (graph, input);
  BENCH_AV (av_buffersink_get_frame (graph->sink, output));
  return output;
}

/* FFmpeg's route in the filter benchmark. It submits once a frame. */
#include "graph.h"

#include <libavutil/hwcontext_vulkan.h>

typedef struct {
  const BenchRun *run;
  BenchGraph graph;
  AVFrame *inputs[BENCH_N_FRAMES], *outputs[BENCH_N_FRAMES];
} Route;

static void
await (const AVFrame *frame)
{
  const AVHWFramesContext *frames = (AVHWFramesContext *) frame->hw_frames_ctx->data;
  const AVVulkanDeviceContext *device = frames->device_ctx->hwctx;
  const AVVkFrame *planes = (AVVkFrame *) frame->data[0];
  const VkSemaphoreWaitInfo info = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
    .semaphoreCount = 1,
    .pSemaphores = planes->sem,
    .pValues = planes->sem_value,
  };

  vkWaitSemaphores (device->act_dev, &info, UINT64_MAX);
}

static void
run_lap (gpointer data)
{
  Route *route = data;

  for (guint i = 0; i < route->run->lap_frames; i++) {
    AVFrame **output = &route->outputs[i % BENCH_N_FRAMES];

    av_frame_free (output);
    *output = bench_graph_run (&route->graph, route->inputs[i % BENCH_N_FRAMES]);
  }
  for (guint i = 0; i < MIN (BENCH_N_FRAMES, route->run->lap_frames); i++)
    await (route->outputs[i]);
}

static AVFrame *
new_host_frame (const GstVideoInfo *info)
{
  AVFrame *frame = av_frame_alloc ();

  frame->format = AV_PIX_FMT_NV12;
  frame->width = info->width;
  frame->height = info->height;
  BENCH_AV (av_frame_get_buffer (frame, 0));
  return frame;
}

/* Rows count on through the second plane. */
static guint8 *
get_row (const AVFrame *frame, gssize row)
{
  const gint plane = row >= frame->height;

  return frame->data[plane] + row % frame->height * frame->linesize[plane];
}

static void
upload (AVBufferRef *frames, Route *route)
{
  const BenchPicture *picture = route->run->input;
  AVFrame *frame = new_host_frame (&picture->info);

  for (gssize row = 0; row < frame->height * 3L / 2; row++)
    memcpy (get_row (frame, row), picture->bytes + row * frame->width, frame->width);
  for (guint i = 0; i < BENCH_N_FRAMES; i++) {
    route->inputs[i] = bench_av_frame_new (frames);
    BENCH_AV (av_hwframe_transfer_data (route->inputs[i], frame, 0));
    await (route->inputs[i]);
  }
  av_frame_free (&frame);
}

static void
download (const AVFrame *on_gpu, BenchPicture *picture)
{
  AVFrame *frame = new_host_frame (&picture->info);

  BENCH_AV (av_hwframe_transfer_data (frame, on_gpu, 0));
  for (gssize row = 0; row < frame->height * 3L / 2; row++)
    memcpy (picture->bytes + row * frame->width, get_row (frame, row), frame->width);
  av_frame_free (&frame);
}

void
bench_ffmpeg_filter (const BenchRun *run)
{
  const BenchSize size = { run->input->info.width, run->input->info.height };
  g_autofree gchar *name = g_strconcat ("ffmpeg ", av_version_info (), NULL);
  AVDictionary *options = NULL;
  AVBufferRef *device = NULL;
  Route route = { .run = run };

  av_dict_set (&options, "disable_multiplane", "1", 0);
  BENCH_AV (av_hwdevice_ctx_create (&device, AV_HWDEVICE_TYPE_VULKAN, NULL, options, 0));
  av_dict_free (&options);

  AVBufferRef *frames = bench_av_frames_new (device, AV_PIX_FMT_VULKAN, size);
  upload (frames, &route);
  bench_graph_open (&route.graph, frames, run->job->ffmpeg, run->job->ffmpeg_options);
  if (run->job->deinterlaces)
    bench_graph_push (&route.graph, route.inputs[BENCH_N_FRAMES - 1]);

  g_autoptr (GArray) samples = bench_filters_time (run, NULL, run_lap, &route);
  download (route.outputs[0], run->output);
  bench_filters_report (run, name, "wall", BENCH_ALIKE, samples);

  for (guint i = 0; i < BENCH_N_FRAMES; i++) {
    av_frame_free (&route.inputs[i]);
    av_frame_free (&route.outputs[i]);
  }
  avfilter_graph_free (&route.graph.graph);
  av_buffer_unref (&frames);
  av_buffer_unref (&device);
}

/* Built-in filters against FFmpeg's for the same job, on a 4K frame that stays on the GPU. Both
 * submit once a frame; ours is also timed as it runs before another of our elements, in batches. A
 * lap ends when its last result is ready. The results must agree. */
#include "graph.h"

#include <errno.h>
#include <gst/check/gstharness.h>
#include <libavutil/hwcontext_vulkan.h>
#include <math.h>
#include <sched.h>

#include "gst/gpubridge/internal/memory/relink.h"
#include "gst/gpubridge/internal/memory/vkmemory.h"

#define N_LAPS 5
/* Loose, since FFmpeg 7.1 shifts the picture when it flips or blurs. The tests hold our filters to
 * exact references. */
#define MIN_PSNR 25

static const struct Job {
  const gchar *name;
  const gchar *ours;
  const gchar *filter, *options;
  gint divisor;
} jobs[] = {
  { "blur", "builtin=blur params=\"sigma=2,radius=6\"", "gblur_vulkan", "sigma=2:size=13", 1 },
  { "scale", "builtin=scale params=method=bilinear", "scale_vulkan", "w=iw/2:h=ih/2", 2 },
  { "flip", "builtin=flip", "hflip_vulkan", NULL, 1 },
};

static guint lap_frames;
/* Every route is timed on this one, since the cores of a virtual machine can differ threefold. */
static gint core;

/* Rings, which stay smooth enough for filters that differ at the edges to agree. */
static GstBuffer *
make_picture (const GstVideoInfo *info)
{
  guint8 *bytes = g_malloc (info->size);

  for (gsize i = 0; i < info->size; i++) {
    const gsize row = i / info->width;

    bytes[i] = (guint8) (128 + 100 * sin (hypot ((gdouble) (i % info->width), (gdouble) row) / 9));
  }
  return gst_buffer_new_wrapped (bytes, info->size);
}

static void
run_on (const cpu_set_t *cores)
{
  if (sched_setaffinity (0, sizeof *cores, cores) != 0)
    bench_fail ("Cannot choose a core: %s", g_strerror (errno));
}

/* @lap runs lap_frames frames and waits for the last. */
static void
measure (const struct Job *job, const gchar *route, void (*lap) (gpointer data), gpointer data)
{
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_autoptr (GstStructure) result = gst_structure_new ("filter", "job", G_TYPE_STRING, job->name,
      "route", G_TYPE_STRING, route, "core", G_TYPE_INT, core, NULL);
  cpu_set_t all, one;

  /* First, or the threads that it starts would be bound to the core too. */
  lap (data);
  sched_getaffinity (0, sizeof all, &all);
  CPU_ZERO (&one);
  CPU_SET (core, &one);
  run_on (&one);
  for (guint i = 0; i < N_LAPS; i++) {
    const GstClockTime start = gst_util_get_timestamp ();

    lap (data);

    const gdouble sample = (gdouble) (gst_util_get_timestamp () - start) / GST_USECOND / lap_frames;
    g_array_append_val (samples, sample);
  }
  run_on (&all);
  bench_report (result, samples);
}

typedef struct {
  GstHarness *harness;
  GstBuffer *input, *output;
} Ours;

static void
our_lap (gpointer data)
{
  Ours *ours = data;

  for (guint i = 0; i < lap_frames; i++) {
    gst_clear_buffer (&ours->output);
    if (gst_harness_push (ours->harness, gst_buffer_ref (ours->input)) != GST_FLOW_OK)
      bench_fail ("vulkancompute failed.");
    ours->output = gst_harness_pull (ours->harness);
  }

  if (!gst_gpu_allocation_wait (
          gst_gpu_vk_memory_get_allocation (ours->output), GST_GPU_READ, NULL))
    bench_fail ("The GPU failed.");
}

typedef enum {
  IN_SYSTEM_MEMORY,
  /* For a stock Vulkan element, which needs each frame submitted at once. */
  FOR_STOCK,
  FOR_OURS,
} Delivery;

static GstHarness *
open_harness (
    const gchar *settings, BenchSize in, gboolean in_vulkan, BenchSize out, Delivery delivery)
{
  static const gchar caps[] = "video/x-raw%s,format=NV12,width=%d,height=%d,framerate=30/1";
  g_autofree gchar *text = g_strconcat ("vulkancompute ", settings, NULL);
  g_autofree gchar *in_caps =
      g_strdup_printf (caps, in_vulkan ? "(memory:VulkanImage)" : "", in.width, in.height);
  g_autofree gchar *out_caps = g_strdup_printf (
      caps, delivery == IN_SYSTEM_MEMORY ? "" : "(memory:VulkanImage)", out.width, out.height);
  GstHarness *harness = gst_harness_new_parse (text);

  /* Before the caps, with which the element asks. */
  if (delivery == FOR_OURS)
    gst_harness_add_propose_allocation_meta (harness, gst_gpu_relink_api_get_type (), NULL);
  gst_harness_set_caps_str (harness, in_caps, out_caps);
  return harness;
}

/* Moves a frame to or from the GPU, by two turns of 0 degrees. Takes @buffer. */
static GstBuffer *
move (GstBuffer *buffer, BenchSize size, gboolean up)
{
  const gchar *settings = "builtin=rotate params=angle=0";
  GstHarness *first = open_harness (settings, size, !up, size, FOR_OURS);
  GstHarness *second =
      open_harness (settings, size, TRUE, size, up ? FOR_OURS : IN_SYSTEM_MEMORY);

  buffer = gst_harness_push_and_pull (second, gst_harness_push_and_pull (first, buffer));
  gst_harness_teardown (first);
  gst_harness_teardown (second);
  return buffer;
}

static GstBuffer *
run_ours (const struct Job *job, GstBuffer *on_gpu, BenchSize size, Delivery delivery)
{
  const BenchSize out = { size.width / job->divisor, size.height / job->divisor };
  Ours ours = { open_harness (job->ours, size, TRUE, out, delivery), on_gpu, NULL };

  measure (job, delivery == FOR_OURS ? "gpubridge, batched" : "gpubridge", our_lap, &ours);
  gst_harness_teardown (ours.harness);
  return move (ours.output, out, FALSE);
}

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

typedef struct {
  BenchGraph graph;
  AVFrame *input, *output;
} Theirs;

static void
their_lap (gpointer data)
{
  Theirs *theirs = data;

  for (guint i = 0; i < lap_frames; i++) {
    av_frame_free (&theirs->output);
    theirs->output = bench_graph_run (&theirs->graph, theirs->input);
  }
  await (theirs->output);
}

static gdouble
luma_psnr (GstBuffer *ours, const AVFrame *theirs)
{
  gdouble sum = 0;
  GstMapInfo map;

  gst_buffer_map (ours, &map, GST_MAP_READ);
  for (gssize y = 0; y < theirs->height; y++) {
    for (gssize x = 0; x < theirs->width; x++)
      sum +=
          pow (map.data[y * theirs->width + x] - theirs->data[0][y * theirs->linesize[0] + x], 2);
  }
  gst_buffer_unmap (ours, &map);
  return 10 * log10 (255.0 * 255 * theirs->width * theirs->height / MAX (sum, 1));
}

static AVFrame *
upload (AVBufferRef *frames, GstBuffer *picture, BenchSize size)
{
  AVFrame *on_gpu = bench_av_frame_new (frames);
  AVFrame *frame = av_frame_alloc ();

  frame->format = AV_PIX_FMT_NV12;
  frame->width = size.width;
  frame->height = size.height;
  BENCH_AV (av_frame_get_buffer (frame, 0));
  for (gssize y = 0; y < size.height / 2 * 3; y++) {
    const gint plane = y >= size.height;

    gst_buffer_extract (picture, y * size.width,
        frame->data[plane] + (y % size.height) * frame->linesize[plane], size.width);
  }
  BENCH_AV (av_hwframe_transfer_data (on_gpu, frame, 0));
  await (on_gpu);
  av_frame_free (&frame);
  return on_gpu;
}

void
bench_ffmpeg_filters (gboolean rehearsing)
{
  const BenchSize size = bench_size (1);
  AVDictionary *options = NULL;
  AVBufferRef *device = NULL;
  guint n_differing = 0;
  GstVideoInfo info;

  lap_frames = rehearsing ? 2 : 200;
  core = sched_getcpu ();
  av_dict_set (&options, "disable_multiplane", "1", 0);
  BENCH_AV (av_hwdevice_ctx_create (&device, AV_HWDEVICE_TYPE_VULKAN, NULL, options, 0));
  av_dict_free (&options);
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, size.width, size.height);

  g_autoptr (GstBuffer) picture = make_picture (&info);
  g_autoptr (GstBuffer) on_gpu = move (gst_buffer_ref (picture), size, TRUE);
  AVBufferRef *frames = bench_av_frames_new (device, AV_PIX_FMT_VULKAN, size);
  Theirs theirs = {
    .input = upload (frames, picture, size),
  };

  for (const struct Job *job = jobs; job < jobs + G_N_ELEMENTS (jobs); job++) {
    g_autoptr (GstBuffer) our_result = run_ours (job, on_gpu, size, FOR_STOCK);
    g_autoptr (GstBuffer) batched_result = run_ours (job, on_gpu, size, FOR_OURS);
    AVFrame *their_result = av_frame_alloc ();

    bench_graph_open (&theirs.graph, frames, job->filter, job->options);
    measure (job, "ffmpeg", their_lap, &theirs);
    BENCH_AV (av_hwframe_transfer_data (their_result, theirs.output, 0));

    const gdouble psnr =
        MIN (luma_psnr (our_result, their_result), luma_psnr (batched_result, their_result));
    g_printerr ("The results of %s agree to %.1f dB.\n", job->name, psnr);
    n_differing += psnr < MIN_PSNR;
    av_frame_free (&their_result);
    av_frame_free (&theirs.output);
    avfilter_graph_free (&theirs.graph.graph);
  }
  av_frame_free (&theirs.input);
  av_buffer_unref (&frames);
  av_buffer_unref (&device);
  if (n_differing > 0)
    bench_fail ("Some filters did not do the same job.");
}

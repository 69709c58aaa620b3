/* Several streams in one process: NVDEC with and without a shader behind it, and sixteen live
 * sources with and without max-delay. */
#include "report.h"

#include "needs.h"

#include <glib/gstdio.h>
#include <gmodule.h>
#include <gst/cuda/gstcuda.h>
#include <sys/resource.h>

#define N_LAPS 5
#define LAP_FRAMES 240
#define CLIP_FRAMES 30
#define N_LIVE 16
#define LIVE_RATE 30

static gboolean rehearsing;

static gchar *
describe_bridge (GstClockTime max_delay)
{
  return g_strdup_printf ("cudatovulkan ! vulkancompute planes=each location=\"%s\" ! "
                          "vulkantocuda max-delay=%" G_GUINT64_FORMAT " ! ",
      gpu_test_data_file ("tests/support/shaders/invert-plane.comp"), max_delay);
}

typedef struct {
  GMutex lock;
  guint n_streams, n_frames;
  GstClockTime lap_start;
  GArray *samples;
} Laps;

/* The first two laps are warm-up, and one more keeps all streams running to the end. */
static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Laps *laps = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&laps->lock);
  const guint lap_frames = LAP_FRAMES * laps->n_streams;

  if (++laps->n_frames % lap_frames == 0) {
    const GstClockTime now = gst_util_get_timestamp ();
    const gdouble sample = (gdouble) (now - laps->lap_start) / GST_USECOND / lap_frames;

    if (laps->n_frames > 2 * lap_frames && laps->samples->len < N_LAPS)
      g_array_append_val (laps->samples, sample);
    laps->lap_start = now;
  }
  return GST_PAD_PROBE_OK;
}

static void
measure_decoding (const gchar *stream_file, guint n_streams, gboolean with_shader)
{
  const guint n_frames = (N_LAPS + 3) * LAP_FRAMES;
  g_autofree gchar *bridge = with_shader ? describe_bridge (0) : g_strdup ("");
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (gdouble));
  Laps laps = { .n_streams = n_streams, .samples = samples };

  for (guint i = 0; i < n_streams; i++)
    g_string_append_printf (text,
        "multifilesrc location=\"%s\" num-buffers=%u caps=video/x-h264,stream-format=byte-stream ! "
        "h264parse ! nvh264dec ! video/x-raw(memory:CUDAMemory) ! %s "
        "fakesink async=false enable-last-sample=false ",
        stream_file, n_frames / CLIP_FRAMES, bridge);

  g_autoptr (GstElement) pipeline = bench_parse (text->str);
  for (const GList *child = GST_BIN_CHILDREN (pipeline); child; child = child->next) {
    if (GST_OBJECT_FLAG_IS_SET (child->data, GST_ELEMENT_FLAG_SINK))
      gst_pad_add_probe (GST_ELEMENT (child->data)->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
          count_frame, &laps, NULL);
  }
  bench_play (pipeline);
  if (laps.n_frames != n_frames * n_streams)
    bench_fail ("%u frames came out, not %u.", laps.n_frames, n_frames * n_streams);

  g_autoptr (GstStructure) result = gst_structure_new (
      "decode", "streams", G_TYPE_UINT, n_streams, "shaders", G_TYPE_INT, with_shader, NULL);
  bench_report (result, samples);
}

static void
measure_all_decoding (guint n_streams)
{
  g_autofree gchar *file = NULL;

  g_close (g_file_open_tmp ("gpubridge-XXXXXX.h264", &file, NULL), NULL);

  g_autofree gchar *text =
      g_strdup_printf ("filesrc location=\"%s/h264-1080p.mp4\" ! qtdemux ! h264parse ! "
                       "video/x-h264,stream-format=byte-stream ! filesink location=\"%s\"",
          g_getenv ("GPUBRIDGE_CLIPS"), file);
  g_autoptr (GstElement) extract = bench_parse (text);

  bench_play (extract);
  measure_decoding (file, n_streams, FALSE);
  measure_decoding (file, n_streams, TRUE);
  g_unlink (file);
}

/* The share of the last moments in which the GPU was busy, from NVIDIA's management library. */
static gdouble
read_gpu_load (void)
{
  static int (*get_rates) (gpointer device, guint rates[2]);
  static gpointer device;
  guint rates[2];

  if (rehearsing)
    return 0;
  if (!device) {
    GModule *module = g_module_open ("libnvidia-ml.so.1", G_MODULE_BIND_LOCAL);
    int (*init) (void);
    int (*get_device) (guint index, gpointer *device);

    if (!module || !g_module_symbol (module, "nvmlInit_v2", (gpointer *) &init) ||
        !g_module_symbol (module, "nvmlDeviceGetHandleByIndex_v2", (gpointer *) &get_device) ||
        !g_module_symbol (module, "nvmlDeviceGetUtilizationRates", (gpointer *) &get_rates) ||
        init () != 0 || get_device (0, &device) != 0)
      bench_fail ("Cannot use libnvidia-ml.so.1.");
  }
  if (get_rates (device, rates) != 0)
    bench_fail ("Cannot read the GPU's load.");
  return rates[0] / 100.0;
}

static gdouble
read_cpu_seconds (void)
{
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  return (gdouble) (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
      (gdouble) (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
}

typedef struct {
  GstElement *pipeline;
  GstClockTime start, warm;
  guint n_late;
} Live;

static GstPadProbeReturn
count_late (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Live *live = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  const GstClockTime due = GST_BUFFER_PTS (buffer);

  if (due == 0)
    live->start = gst_buffer_get_reference_timestamp_meta (buffer, NULL)->timestamp;
  live->n_late +=
      due >= live->warm && gst_util_get_timestamp () > live->start + due + GST_SECOND / LIVE_RATE;
  return GST_PAD_PROBE_OK;
}

/* The sources are spread evenly over the frame interval, which is the worst case for sharing. */
static void
measure_live (GstContext *cuda, GstClockTime max_delay)
{
  const guint warm_seconds = rehearsing ? 0 : 1;
  const guint n_frames = rehearsing ? 3 : (warm_seconds + 3) * LIVE_RATE;
  g_autofree gchar *bridge = describe_bridge (max_delay);
  g_autofree gchar *text = g_strdup_printf (
      "cudapatternsrc is-live=true num-buffers=%u ! video/x-raw(memory:CUDAMemory),format=NV12,"
      "width=%d,height=%d,framerate=%d/1 ! %s cudapatternsink name=sink invert=true",
      n_frames, bench_size (0).width, bench_size (0).height, LIVE_RATE, bridge);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (gdouble));
  GstElement *sinks[N_LIVE];
  Live streams[N_LIVE];
  guint n_late = 0;

  for (guint i = 0; i < N_LIVE; i++) {
    streams[i] = (Live) { bench_parse (text), .warm = warm_seconds * GST_SECOND };
    sinks[i] = gst_bin_get_by_name (GST_BIN (streams[i].pipeline), "sink");
    gst_pad_add_probe (
        sinks[i]->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, count_late, &streams[i], NULL);
    gst_element_set_context (streams[i].pipeline, cuda);
    gst_element_set_state (streams[i].pipeline, GST_STATE_PAUSED);
  }

  for (guint i = 0; i < N_LIVE; i++) {
    gst_element_set_state (streams[i].pipeline, GST_STATE_PLAYING);
    g_usleep (G_USEC_PER_SEC / LIVE_RATE + G_USEC_PER_SEC / LIVE_RATE / N_LIVE);
  }

  g_usleep ((gulong) warm_seconds * G_USEC_PER_SEC);
  read_gpu_load ();
  const gdouble cpu_before = read_cpu_seconds ();
  for (guint i = 0; i < (rehearsing ? 1 : 8); i++) {
    g_usleep (G_USEC_PER_SEC / 4);

    const gdouble sample = read_gpu_load () * G_USEC_PER_SEC / (N_LIVE * LIVE_RATE);
    g_array_append_val (samples, sample);
  }
  const gdouble cpu_load = (read_cpu_seconds () - cpu_before) / (samples->len / 4.0);

  for (guint i = 0; i < N_LIVE; i++) {
    bench_play (streams[i].pipeline);
    bench_require_frames (sinks[i], n_frames);
    n_late += streams[i].n_late;
    gst_object_unref (sinks[i]);
    gst_object_unref (streams[i].pipeline);
  }

  /* clang-format off */
  g_autoptr (GstStructure) result = gst_structure_new ("live-gpu-time",
      "streams", G_TYPE_UINT, N_LIVE,
      "max-delay-ms", G_TYPE_UINT, (guint) GST_TIME_AS_MSECONDS (max_delay),
      "late-frames", G_TYPE_UINT, rehearsing ? 0 : n_late,
      "percent-of-a-core", G_TYPE_UINT, rehearsing ? 0 : (guint) (cpu_load * 100 + 0.5),
      NULL);
  /* clang-format on */
  bench_report (result, samples);
}

int
main (int argc, char **argv)
{
  static gint n_decoders;
  static const GOptionEntry options[] = {
    { "decode", 0, 0, G_OPTION_ARG_INT, &n_decoders, "Measure N decoders, not live streams", "N" },
    G_OPTION_ENTRY_NULL,
  };

  rehearsing = bench_start (argc, argv, options);
  if (n_decoders > 0) {
    measure_all_decoding (n_decoders);
    return EXIT_SUCCESS;
  }

  GstCudaContext *context = gst_cuda_load_library () ? gst_cuda_context_new (0) : NULL;
  if (!context)
    bench_fail ("Cannot open CUDA.");

  g_autoptr (GstContext) cuda = gst_context_new_cuda_context (context);
  gst_object_unref (context);
  measure_live (cuda, 0);
  measure_live (cuda, 5 * GST_MSECOND);
  return EXIT_SUCCESS;
}

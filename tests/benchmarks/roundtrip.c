/* CUDA producer ! cudatovulkan ! vulkancompute ! vulkantocuda ! CUDA consumer. The producer writes
 * and the consumer checks every byte of every frame.
 *
 * Throughput is the time per frame over consecutive laps of one steady stream. A lap ends when the
 * GPU has checked its last frame; the first lap is warm-up. Latency runs from just before a live
 * frame is written until it has been checked. */
#include "report.h"

#include "needs.h"

#define NO_BRIDGE (-1)
/* Keeps the stream in its steady state past the last lap. */
#define TAIL_FRAMES 100

/* Neither can take NV12. The stock Vulkan elements have no shader of the user's, only a copy. */
static const struct Peer {
  const gchar *name;
  const gchar *format;
  const gchar *elements;
  gboolean inverts;
} peers[] = {
  { "opengl", "RGBA",
      "cudadownload ! video/x-raw(memory:GLMemory) ! glshader fragment=\"#version 100\n"
      "precision highp float; varying vec2 v_texcoord; uniform sampler2D tex;"
      "void main () { gl_FragColor = 1.0 - texture2D (tex, v_texcoord); }\" ! cudaupload",
      TRUE },
  { "system-memory", "BGRA",
      "cudadownload ! video/x-raw ! vulkanupload ! vulkanimageidentity ! vulkandownload ! "
      "video/x-raw ! cudaupload",
      FALSE },
};

typedef struct {
  const gchar *format;
  gint width, height;
  /* In a row, or NO_BRIDGE. */
  gint n_shaders;
  gint max_in_flight;
  gboolean live;
  /* A stock route in place of ours, or NULL. */
  const struct Peer *peer;
  /* The one shader is builtin=invert, on full-range NV12, in place of a user's. */
  gboolean builtin;
} Setup;

typedef struct {
  guint64 copies, host_waits, imports;
} Counts;

typedef struct {
  const Setup *setup;
  GstElement *pipeline;
  guint n_warm_up, n_wanted, n_waits;
  GstClockTime lap_start;
  GArray *samples;
  Counts warm, last;
} Run;

static gint lap_frames = 1000, n_laps = 7, live_frames = BENCH_LIVE_FRAMES;
static gboolean rehearsing;

/* Summed over the elements that have `stats`. */
static Counts
read_counts (GstElement *pipeline)
{
  Counts sum = { 0 };
  for (const GList *child = GST_BIN_CHILDREN (pipeline); child; child = child->next) {
    if (GST_OBJECT_FLAG_IS_SET (child->data, GST_ELEMENT_FLAG_SINK) ||
        !g_object_class_find_property (G_OBJECT_GET_CLASS (child->data), "stats"))
      continue;
    g_autoptr (GstStructure) stats = NULL;
    Counts one = { 0 };
    g_object_get (child->data, "stats", &stats, NULL);
    gst_structure_get (stats, "copies", G_TYPE_UINT64, &one.copies, "host-waits", G_TYPE_UINT64,
        &one.host_waits, "imports", G_TYPE_UINT64, &one.imports, NULL);
    sum.copies += one.copies;
    sum.host_waits += one.host_waits;
    sum.imports += one.imports;
  }
  return sum;
}

static void
on_waited (GstElement *sink, GstBuffer *buffer, Run *run)
{
  const GstClockTime now = gst_util_get_timestamp ();
  if (++run->n_waits > run->n_warm_up && run->samples->len < run->n_wanted) {
    const GstReferenceTimestampMeta *began = gst_buffer_get_reference_timestamp_meta (buffer, NULL);
    if (run->setup->live && !began)
      bench_fail ("A frame lost its reference timestamp.");
    const gdouble nanoseconds = run->setup->live ? (gdouble) (now - began->timestamp)
                                                 : (gdouble) (now - run->lap_start) / lap_frames;
    const gdouble sample = nanoseconds / GST_USECOND;
    g_array_append_val (run->samples, sample);
    if (run->samples->len == run->n_wanted)
      run->last = read_counts (run->pipeline);
  }
  if (run->n_waits == run->n_warm_up)
    run->warm = read_counts (run->pipeline);
  run->lap_start = now;
}

static GstElement *
make_pipeline (const Setup *setup, guint n_frames)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_string_printf (text,
      "cudapatternsrc num-buffers=%u is-live=%d ! "
      "video/x-raw(memory:CUDAMemory),format=%s,width=%d,height=%d,framerate=%d/1%s ! ",
      n_frames, setup->live, setup->format, setup->width, setup->height, BENCH_LIVE_RATE,
      setup->builtin ? ",colorimetry=1:3:5:1" : "");
  if (setup->peer) {
    g_string_append_printf (text, "%s ! ", setup->peer->elements);
  } else if (setup->n_shaders != NO_BRIDGE) {
    g_string_append (text, "cudatovulkan ! ");
    if (setup->builtin)
      g_string_append (text, "vulkancompute builtin=invert ! ");
    for (gint i = setup->builtin; i < setup->n_shaders; i++)
      g_string_append_printf (text, "vulkancompute planes=each location=\"%s\" ! ",
          gpu_test_data_file ("tests/support/shaders/invert-plane.comp"));
    g_string_append_printf (text, "vulkantocuda max-in-flight=%d ! ", setup->max_in_flight);
  }
  g_string_append_printf (text, "cudapatternsink name=sink lift-chroma=%d invert=%d wait-every=%d",
      setup->builtin, setup->peer ? setup->peer->inverts : setup->n_shaders % 2 == 1,
      setup->live ? 1 : lap_frames);

  return bench_parse (text->str);
}

static void
measure (const Setup *setup)
{
  const guint n_warm_up = setup->live ? live_frames / 5 + 1 : 1;
  const guint n_wanted = setup->live ? live_frames : n_laps;
  const guint n_frames = (n_warm_up + n_wanted) * (setup->live ? 1 : lap_frames) +
      (setup->live || rehearsing ? 0 : TAIL_FRAMES);
  g_autoptr (GstElement) pipeline = make_pipeline (setup, n_frames);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (gdouble));
  Run run = { setup, pipeline, n_warm_up, n_wanted, .samples = samples };
  g_signal_connect (sink, "waited", G_CALLBACK (on_waited), &run);
  bench_play (pipeline);
  bench_require_frames (sink, n_frames);

  const gchar *route = setup->n_shaders == NO_BRIDGE ? "producer and consumer" : "gpubridge";
  if (setup->peer)
    route = setup->peer->name;
  /* clang-format off */
  g_autoptr (GstStructure) result = gst_structure_new (setup->live ? "latency" : "throughput",
      "route", G_TYPE_STRING, route,
      "format", G_TYPE_STRING, setup->format,
      "width", G_TYPE_INT, setup->width,
      "height", G_TYPE_INT, setup->height,
      "shaders", G_TYPE_INT, MAX (setup->n_shaders, 0),
      "builtin", G_TYPE_BOOLEAN, setup->builtin,
      "max-in-flight", G_TYPE_INT, setup->max_in_flight,
      "copies", G_TYPE_UINT64, run.last.copies - run.warm.copies,
      "host-waits", G_TYPE_UINT64, run.last.host_waits - run.warm.host_waits,
      "imports", G_TYPE_UINT64, run.last.imports - run.warm.imports,
      NULL);
  /* clang-format on */
  bench_report (result, samples);
}

static void
measure_all (const gchar *format, gint width, gint height)
{
  static const Setup variants[] = {
    { .n_shaders = 1 },
    { .n_shaders = 1, .builtin = TRUE },
    { .n_shaders = 1, .live = TRUE },
    { .n_shaders = NO_BRIDGE },
    { .n_shaders = 0 },
    { .n_shaders = 8 },
    { .n_shaders = 1, .max_in_flight = 8 },
  };
  for (guint i = 0; i < G_N_ELEMENTS (variants); i++) {
    const Setup *v = &variants[i];
    measure (&(Setup) {
        format, width, height, v->n_shaders, v->max_in_flight, v->live, NULL, v->builtin });
  }
}

static void
measure_peer (const gchar *name)
{
  const struct Peer *peer = g_str_equal (name, peers[0].name) ? &peers[0] : &peers[1];

  if (!g_str_equal (name, peer->name))
    bench_fail ("--peer is opengl or system-memory.");

  /* EGL needs no display, and CUDA shares memory only with desktop OpenGL. */
  g_setenv ("GST_GL_PLATFORM", "egl", FALSE);
  g_setenv ("GST_GL_WINDOW", "egl-device", FALSE);
  g_setenv ("GST_GL_API", "opengl3", FALSE);
  lap_frames = rehearsing ? 4 : 40;
  for (guint i = 0; i < (rehearsing ? 1 : BENCH_N_SIZES); i++) {
    const BenchSize size = bench_size (i);

    measure (&(Setup) { peer->format, size.width, size.height, .n_shaders = 1, .peer = peer });
  }
}

int
main (int argc, char **argv)
{
  static Setup one = { .format = "NV12", .n_shaders = 1 };
  static const gchar *size, *peer;
  static const GOptionEntry options[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, (gpointer) &one.format, "Video format", "NV12" },
    { "laps", 0, 0, G_OPTION_ARG_INT, &n_laps, "Timed laps", "N" },
    { "lap-frames", 0, 0, G_OPTION_ARG_INT, &lap_frames, "Frames in a lap", "N" },
    { "size", 0, 0, G_OPTION_ARG_STRING, (gpointer) &size, "Measure only one setup", "WxH" },
    { "shaders", 0, 0, G_OPTION_ARG_INT, &one.n_shaders, "Its shaders (-1: no bridge)", "N" },
    { "max-in-flight", 0, 0, G_OPTION_ARG_INT, &one.max_in_flight, "Its max-in-flight", "N" },
    { "builtin", 0, 0, G_OPTION_ARG_NONE, &one.builtin, "Its shader is builtin=invert", NULL },
    { "live", 0, 0, G_OPTION_ARG_NONE, &one.live, "Its latency, not its throughput", NULL },
    { "peer", 0, 0, G_OPTION_ARG_STRING, (gpointer) &peer, "Measure a stock route",
        "opengl|system-memory" },
    G_OPTION_ENTRY_NULL,
  };
  rehearsing = bench_start (argc, argv, options);
  if (lap_frames < 1 || n_laps < 1)
    bench_fail ("There must be a lap, and a frame in it.");

  if (peer) {
    measure_peer (peer);
  } else if (rehearsing) {
    lap_frames = live_frames = 4;
    n_laps = 2;
    measure_all (one.format, 64, 48);
  } else if (size) {
    gchar *rest;
    one.width = (gint) g_ascii_strtoll (size, &rest, 10);
    one.height = *rest == 'x' ? (gint) g_ascii_strtoll (rest + 1, NULL, 10) : 0;
    measure (&one);
  } else {
    for (guint i = 0; i < BENCH_N_SIZES; i++) {
      const BenchSize frame = bench_size (i);

      measure_all (one.format, frame.width, frame.height);
      measure (&(Setup) { "RGBA", frame.width, frame.height, .n_shaders = 1 });
    }
  }
  return EXIT_SUCCESS;
}

/* The routes that are GStreamer elements. */
#include "filters.h"

#include <gst/check/gstharness.h>

#include "gst/gpubridge/internal/cuda/cudatrial.h"
#include "gst/gpubridge/internal/memory/relink.h"
#include "gst/gpubridge/internal/memory/vkmemory.h"

#define MOVE "vulkancompute builtin=rotate params=angle=0"
#define MAX_TRIES 5

/* Of the last picture that was asked for. They also keep the device that all elements share. */
static GstBuffer *inputs[BENCH_N_FRAMES];
static const BenchPicture *uploaded;

typedef enum {
  IN_SYSTEM_MEMORY,
  /* For a stock Vulkan element, which needs each frame submitted at once. */
  FOR_STOCK,
  FOR_OURS,
} Delivery;

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer unused)
{
  GError *error;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    bench_fail ("%s", error->message);
  }
  return GST_BUS_DROP;
}

static GstCaps *
make_caps (const BenchPicture *picture, gboolean in_vulkan)
{
  GstCaps *caps = gst_video_info_to_caps (&picture->info);

  if (in_vulkan)
    gst_caps_set_features_simple (caps, gst_caps_features_from_string ("memory:VulkanImage"));
  return caps;
}

/* Takes @in. */
static GstHarness *
open_harness (const gchar *elements, GstCaps *in, const BenchPicture *out, Delivery delivery)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GstElement) bin = gst_parse_bin_from_description_full (
      elements, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!bin)
    bench_fail ("%s", error->message);
  gst_bus_set_sync_handler (bus, on_message, NULL, NULL);
  gst_element_set_bus (gst_object_ref_sink (bin), bus);

  GstHarness *harness = gst_harness_new_with_element (bin, "sink", "src");
  /* Before the caps, with which the element asks. */
  if (delivery == FOR_OURS)
    gst_harness_add_propose_allocation_meta (harness, gst_gpu_relink_api_get_type (), NULL);
  gst_harness_set_caps (harness, in, make_caps (out, delivery != IN_SYSTEM_MEMORY));
  return harness;
}

static GstBuffer *
pass (GstHarness *harness, GstBuffer *buffer)
{
  if (gst_harness_push (harness, gst_buffer_ref (buffer)) != GST_FLOW_OK)
    bench_fail ("An element refused a frame.");
  return gst_harness_pull (harness);
}

static void
await (GstBuffer *buffer)
{
  if (!gst_gpu_allocation_wait (gst_gpu_vk_memory_get_allocation (buffer), GST_GPU_READ, NULL))
    bench_fail ("The GPU failed.");
}

static void
upload (const BenchPicture *picture)
{
  if (picture == uploaded)
    return;

  const gsize size = picture->info.size;
  g_autoptr (GstBuffer) frame = gst_buffer_new_wrapped_full (
      GST_MEMORY_FLAG_READONLY, picture->bytes, size, 0, size, NULL, NULL);
  GstHarness *harness = open_harness (MOVE, make_caps (picture, FALSE), picture, FOR_OURS);

  for (guint i = 0; i < BENCH_N_FRAMES; i++) {
    g_autoptr (GstBuffer) on_gpu = pass (harness, frame);

    await (on_gpu);
    gst_buffer_replace (&inputs[i], on_gpu);
  }
  gst_harness_teardown (harness);
  uploaded = picture;
}

static void
download (GstBuffer *buffer, BenchPicture *picture)
{
  GstHarness *harness = open_harness (MOVE, make_caps (picture, TRUE), picture, IN_SYSTEM_MEMORY);
  g_autoptr (GstBuffer) frame = pass (harness, buffer);

  gst_buffer_extract (frame, 0, picture->bytes, picture->info.size);
  gst_harness_teardown (harness);
}

void
bench_elements_open (gboolean shared)
{
  g_autoptr (BenchPicture) small =
      bench_picture_new (GST_VIDEO_FORMAT_NV12, (BenchSize) { 64, 64 }, "bt709");
  g_autoptr (GError) error = NULL;

  upload (small);
  uploaded = NULL;
  if (shared &&
      !gst_gpu_cuda_trial_run (
          gst_gpu_vk_memory_get_allocation (inputs[0])->device, bench_twins_get_context (), &error))
    bench_fail ("%s", error->message);
}

void
bench_elements_close (void)
{
  for (guint i = 0; i < BENCH_N_FRAMES; i++)
    gst_clear_buffer (&inputs[i]);
}

typedef struct {
  const BenchRun *run;
  GstHarness *harness;
  /* They are held so that the element cannot write one frame over and over. */
  GstBuffer *outputs[BENCH_N_FRAMES];
} Route;

static void
queue_lap (gpointer data)
{
  Route *route = data;

  for (guint i = 0; i < route->run->lap_frames; i++) {
    GstBuffer **output = &route->outputs[i % BENCH_N_FRAMES];

    gst_clear_buffer (output);
    *output = pass (route->harness, inputs[i % BENCH_N_FRAMES]);
  }
}

static void
await_lap (gpointer data)
{
  const Route *route = data;

  await (route->outputs[(route->run->lap_frames - 1) % BENCH_N_FRAMES]);
}

static void
run_lap (gpointer data)
{
  queue_lap (data);
  await_lap (data);
}

static void
open_route (Route *route, const gchar *elements, Delivery delivery)
{
  const BenchRun *run = route->run;

  route->harness = open_harness (elements, make_caps (run->input, TRUE), run->output, delivery);
  if (run->job->deinterlaces)
    gst_harness_push (route->harness, gst_buffer_ref (inputs[BENCH_N_FRAMES - 1]));
}

static void
close_route (Route *route)
{
  for (const GList *l = GST_BIN_CHILDREN (route->harness->element); l; l = l->next) {
    g_autoptr (GstStructure) stats = NULL;
    guint64 copies = 0;

    if (g_object_class_find_property (G_OBJECT_GET_CLASS (l->data), "stats"))
      g_object_get (l->data, "stats", &stats, NULL);
    if (stats && gst_structure_get_uint64 (stats, "copies", &copies) && copies > 0)
      bench_fail ("%s copied frames, which timestamps would not show.", GST_OBJECT_NAME (l->data));
  }
  gst_harness_teardown (route->harness);
  bench_stop_gpu_times ();
  download (route->outputs[0], route->run->output);
  for (guint i = 0; i < BENCH_N_FRAMES; i++)
    gst_clear_buffer (&route->outputs[i]);
}

void
bench_elements_time_gpu (const BenchRun *run, const gchar *name, const gchar *elements)
{
  g_autoptr (GArray) on_gpu = g_array_new (FALSE, TRUE, sizeof (gdouble));
  Route route = { .run = run };

  upload (run->input);
  bench_start_gpu_times (on_gpu);
  open_route (&route, elements, FOR_OURS);
  run_lap (&route);
  run_lap (&route);
  close_route (&route);

  /* The first lap is warm-up. */
  g_array_remove_range (on_gpu, 0, MIN (on_gpu->len, run->lap_frames));
  bench_filters_report (run, name, "gpu", BENCH_EXACT, on_gpu);
}

/* A device that shares memory with CUDA holds its batch back until it is awaited, or 20 ms old. */
static void
hold_lap (gpointer data)
{
  const Route *route = data;
  const GstGpuTimeline *timeline = gst_gpu_vk_memory_get_allocation (inputs[0])->device->timeline;

  for (guint tries = 0; tries < MAX_TRIES; tries++) {
    const guint64 submitted = timeline->submitted;

    queue_lap (data);
    if (timeline->submitted == submitted || route->run->rehearsing)
      return;
    await_lap (data);
  }
  bench_fail ("The GPU has started on frames before the clock.");
}

void
bench_elements_time_queued (const BenchRun *run, const gchar *name, const gchar *elements)
{
  Route route = { .run = run };

  upload (run->input);
  open_route (&route, elements, FOR_OURS);

  g_autoptr (GArray) samples = bench_filters_time (run, hold_lap, await_lap, &route);
  close_route (&route);
  bench_filters_report (run, name, "queued", BENCH_EXACT, samples);
}

void
bench_elements_time_wall (
    const BenchRun *run, const gchar *name, const gchar *elements, BenchLikeness likeness)
{
  Route route = { .run = run };

  upload (run->input);
  open_route (&route, elements, FOR_STOCK);

  g_autoptr (GArray) samples = bench_filters_time (run, NULL, run_lap, &route);
  close_route (&route);
  bench_filters_report (run, name, "wall", likeness, samples);
}

#include "direct.h"

#define N_LAPS 7

static void
transfer_result (const BenchCuda *cuda, GpuTestPatternResult *found)
{
  if (!gpu_test_kernels_transfer_result (cuda->result, found, cuda->stream))
    bench_fail ("CUDA failed.");
}

void
bench_cuda_open (BenchCuda *cuda, gboolean rehearsing)
{
  g_autoptr (GstElement) owner = gst_object_ref_sink (gst_pipeline_new (NULL));

  *cuda = (BenchCuda) { .rehearsing = rehearsing };
  if (!gpu_test_kernels_open (&cuda->kernels, owner) ||
      !gst_cuda_context_push (cuda->kernels.context))
    bench_fail ("Cannot load the pattern's CUDA kernels.");
  cuda->stream = gst_cuda_stream_get_handle (cuda->kernels.stream);
  BENCH_CU (CuMemAlloc (&cuda->result, sizeof (GpuTestPatternResult)));
  transfer_result (cuda, NULL);
}

static void
launch (const BenchCuda *cuda, CUfunction kernel, const BenchFrame *frame, GpuTestPatternArgs args)
{
  const guint height = frame->size.height;
  const gboolean in_one = frame->planes[1] == frame->planes[0] + (gsize) frame->pitch * height;

  args.row_size = frame->size.width;
  args.pitch = frame->pitch;
  for (guint plane = 0; plane < (in_one ? 1 : 2); plane++) {
    args.data = frame->planes[plane];
    args.first_row = plane * height;
    if (!gpu_test_kernels_launch (
            kernel, &args, in_one ? height / 2 * 3 : height >> plane, cuda->kernels.stream))
      bench_fail ("Cannot launch a kernel.");
  }
}

void
bench_produce (const BenchCuda *cuda, const BenchFrame *frame, guint number)
{
  launch (cuda, cuda->kernels.fill, frame, (GpuTestPatternArgs) { .number = number });
}

void
bench_consume (const BenchCuda *cuda, const BenchFrame *frame, guint number, BenchChange change)
{
  const GpuTestPatternArgs args = {
    .result = cuda->result,
    .number = number,
    .mask = change == BENCH_INVERTED ? G_MAXUINT32 : 0,
  };

  launch (cuda, cuda->kernels.check, frame, args);
}

void
bench_measure (const BenchCuda *cuda, const BenchRoute *route)
{
  const gboolean live = route->depth == 1;
  const guint n_wanted = cuda->rehearsing ? 2 : (live ? BENCH_LIVE_FRAMES : N_LAPS);
  const guint n_warm_up = n_wanted / 5 + 1;
  /* Whole rounds, so that each lap of a route that works in batches holds the same work. */
  const guint lap_frames =
      live ? 1 : (cuda->rehearsing ? 2 : route->lap_frames / route->depth + 1) * route->depth;
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (gdouble));
  GpuTestPatternResult result;
  guint number = 0;

  for (guint lap = 0; lap < n_warm_up + n_wanted; lap++) {
    const GstClockTime start = gst_util_get_timestamp ();

    for (guint i = 0; i < lap_frames; i++)
      route->step (route->data, number++);
    BENCH_CU (CuStreamSynchronize (cuda->stream));

    const gdouble sample = (gdouble) (gst_util_get_timestamp () - start) / GST_USECOND / lap_frames;
    if (lap >= n_warm_up)
      g_array_append_val (samples, sample);
    if (live && sample * BENCH_LIVE_RATE < G_USEC_PER_SEC)
      g_usleep (G_USEC_PER_SEC / BENCH_LIVE_RATE - (gulong) sample);
  }

  transfer_result (cuda, &result);
  if (result.n_wrong > 0)
    bench_fail ("%s: %u words are wrong.", route->name, result.n_wrong);

  /* clang-format off */
  g_autoptr (GstStructure) fields = gst_structure_new (live ? "latency" : "throughput",
      "route", G_TYPE_STRING, route->name,
      "format", G_TYPE_STRING, "NV12",
      "width", G_TYPE_INT, route->size.width,
      "height", G_TYPE_INT, route->size.height,
      "shaders", G_TYPE_INT, 1,
      "max-in-flight", G_TYPE_INT, route->depth,
      NULL);
  /* clang-format on */
  bench_report (fields, samples);
}

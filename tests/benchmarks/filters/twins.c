/* The routes that are CUDA alone. They are timed in both of the ways that ours are. */
#include "filters.h"

#include "../direct.h"
#include "cudacall.h"

#include <math.h>
#include <stdatomic.h>

#include "twins.h"

#define MAX_STREAMS 4

typedef struct {
  const BenchRun *run;
  /* NULL for the driver's copy. */
  CUfunction kernel;
  CUdeviceptr inputs, outputs;
  TwinArgs args;
  /* Frames on different streams may overlap. */
  CUstream streams[MAX_STREAMS];
  guint n_streams;
  atomic_bool started;
} Twin;

static BenchCuda cuda;

GstCudaContext *
bench_twins_get_context (void)
{
  if (!cuda.kernels.context)
    bench_cuda_open (&cuda, FALSE);
  return cuda.kernels.context;
}

static CUfunction
load_kernel (const gchar *file, const gchar *name)
{
  static CUmodule module;
  CUfunction kernel;

  if (!module) {
    g_autofree gchar *header = NULL, *kernels = NULL;
    gint device;

    if (!g_file_get_contents (
            gpu_test_data_file ("tests/benchmarks/filters/twins.h"), &header, NULL, NULL) ||
        !g_file_get_contents (file, &kernels, NULL, NULL))
      bench_fail ("Cannot read %s.", file);
    if (!gst_cuda_nvrtc_load_library ())
      bench_fail (
          "The twins need NVRTC. Name its library in GST_CUDA_NVRTC_LIBNAME, or use --ours.");
    g_object_get (cuda.kernels.context, "cuda-device-id", &device, NULL);

    g_autofree gchar *source = g_strconcat (header, "#line 1\n", kernels, NULL);
    g_autofree gchar *cubin = gst_cuda_nvrtc_compile_cubin (source, device);
    if (!cubin)
      bench_fail ("%s does not compile. GST_DEBUG=cudanvrtc:2 says why.", file);
    BENCH_CU (CuModuleLoadData (&module, cubin));
  }
  BENCH_CU (CuModuleGetFunction (&kernel, module, name));
  return kernel;
}

static void
fill_tables (TwinTables *tables)
{
  for (gint i = 0; i < TWIN_CURVE_SIZE; i++) {
    const gdouble signal = (gdouble) i / (TWIN_CURVE_SIZE - 1);
    const gdouble next = MIN (signal + 1.0 / (TWIN_CURVE_SIZE - 1), 1);

    tables->curves[0][i][0] = (float) (bench_pq_to_light (signal) / BENCH_WHITE);
    tables->curves[0][i][1] =
        (float) ((bench_pq_to_light (next) - bench_pq_to_light (signal)) / BENCH_WHITE);
    tables->curves[1][i][0] = (float) bench_roll_off (signal);
    tables->curves[1][i][1] = (float) (bench_roll_off (next) - bench_roll_off (signal));
  }
  for (gint i = 0; i < (gint) G_N_ELEMENTS (tables->lut); i++) {
    const BenchRgb entry = bench_lut_entry (i);

    tables->lut[i][0] = (float) entry.r;
    tables->lut[i][1] = (float) entry.g;
    tables->lut[i][2] = (float) entry.b;
  }
}

static TwinArgs
make_args (const GstVideoInfo *info)
{
  const gdouble angle = BENCH_HUE * G_PI / 180, gain = BENCH_CONTRAST * BENCH_SATURATION;
  g_autofree TwinTables *tables = g_new0 (TwinTables, 1);
  TwinArgs args = {
    .width = info->width,
    .height = info->height,
    .amount = 1,
    .contrast = (float) BENCH_CONTRAST,
    .lift = (float) (0.5 - 0.5 * BENCH_CONTRAST + BENCH_BRIGHTNESS),
    .cosine = (float) (gain * cos (angle)),
    .sine = (float) (gain * sin (angle)),
  };

  G_STATIC_ASSERT (TWIN_LUT_SIZE == BENCH_LUT_SIZE);
  fill_tables (tables);
  BENCH_CU (CuMemAlloc (&args.tables, sizeof *tables));
  GPU_TEST_CU (cuMemcpyHtoDAsync, args.tables, tables, sizeof *tables, cuda.stream);
  BENCH_CU (CuStreamSynchronize (cuda.stream));
  return args;
}

static void
launch (Twin *twin, guint frame, CUstream stream)
{
  TwinArgs *args = &twin->args;
  const gsize size = twin->run->input->info.size;
  const guint n_blocks = (args->width + 63) / 64 * ((args->height + 63) / 64);

  args->input = twin->inputs + frame % BENCH_N_FRAMES * size;
  args->output = twin->outputs + frame % BENCH_N_FRAMES * size;
  if (twin->kernel)
    BENCH_CU (CuLaunchKernel (
        twin->kernel, n_blocks, 1, 1, TWIN_THREADS, 1, 1, 0, stream, (void *[]) { args }, NULL));
  else
    GPU_TEST_CU (cuMemcpyDtoDAsync, args->output, args->input, size, stream);
}

static void
wait_for_start (void *data)
{
  const Twin *twin = data;

  while (!twin->started)
    g_thread_yield ();
}

/* Keeps the GPU from starting on what is queued, until run_lap(). */
static void
hold_streams (Twin *twin)
{
  CUevent start;

  twin->started = FALSE;
  GPU_TEST_CU (cuEventCreate, &start, CU_EVENT_DISABLE_TIMING);
  GPU_TEST_CU (cuLaunchHostFunc, twin->streams[0], wait_for_start, twin);
  GPU_TEST_CU (cuEventRecord, start, twin->streams[0]);
  for (guint i = 1; i < twin->n_streams; i++)
    GPU_TEST_CU (cuStreamWaitEvent, twin->streams[i], start, 0);
  GPU_TEST_CU (cuEventDestroy, start);
}

static void
queue_lap (gpointer data)
{
  Twin *twin = data;

  hold_streams (twin);
  for (guint i = 0; i < twin->run->lap_frames; i++)
    launch (twin, i, twin->streams[i % twin->n_streams]);
}

static void
run_lap (gpointer data)
{
  Twin *twin = data;

  twin->started = TRUE;
  for (guint i = 0; i < twin->n_streams; i++)
    BENCH_CU (CuStreamSynchronize (twin->streams[i]));
}

/* An event on each side of each launch, as our frames have a timestamp on each side. */
static GArray *
time_alone (Twin *twin)
{
  const gsize n = twin->run->lap_frames;
  g_autofree CUevent *events = g_new (CUevent, 2 * n);
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (gdouble));

  for (gsize i = 0; i < 2 * n; i++)
    GPU_TEST_CU (cuEventCreate, &events[i], CU_EVENT_DEFAULT);
  hold_streams (twin);
  for (gsize i = 0; i < n; i++) {
    GPU_TEST_CU (cuEventRecord, events[2 * i], twin->streams[0]);
    launch (twin, i, twin->streams[0]);
    GPU_TEST_CU (cuEventRecord, events[2 * i + 1], twin->streams[0]);
  }
  run_lap (twin);
  for (gsize i = 0; i < n; i++) {
    float milliseconds;

    GPU_TEST_CU (cuEventElapsedTime, &milliseconds, events[2 * i], events[2 * i + 1]);
    g_array_append_vals (samples, &(gdouble) { 1000 * (gdouble) milliseconds }, 1);
    GPU_TEST_CU (cuEventDestroy, events[2 * i]);
    GPU_TEST_CU (cuEventDestroy, events[2 * i + 1]);
  }
  return samples;
}

/* Takes @samples. */
static void
report (const Twin *twin, const gchar *route, const gchar *clock, GArray *samples)
{
  const BenchRun *run = twin->run;

  GPU_TEST_CU (
      cuMemcpyDtoHAsync, run->output->bytes, twin->outputs, run->input->info.size, cuda.stream);
  BENCH_CU (CuStreamSynchronize (cuda.stream));
  bench_filters_report (run, route, clock, BENCH_EXACT, samples);
  g_array_unref (samples);
}

void
bench_twins_time (const BenchRun *run, const gchar *source)
{
  const gboolean is_real = gpu_test_cuda () == GPU_TEST_CUDA_REAL;
  const gboolean copies = g_str_equal (run->job->twin, "copy");
  const gsize size = run->input->info.size;
  Twin twin = { .run = run };

  if (!copies && !is_real) {
    g_printerr ("Skipped the twin of %s: the test driver runs no kernels.\n", run->job->name);
    return;
  }
  bench_twins_get_context ();
  twin.kernel = copies ? NULL : load_kernel (source, run->job->twin);
  twin.args = make_args (&run->input->info);
  BENCH_CU (CuMemAlloc (&twin.inputs, BENCH_N_FRAMES * size));
  BENCH_CU (CuMemAlloc (&twin.outputs, BENCH_N_FRAMES * size));
  GPU_TEST_CU (cuMemcpyHtoDAsync, twin.inputs, run->input->bytes, size, cuda.stream);
  for (guint i = 1; i < BENCH_N_FRAMES; i++)
    GPU_TEST_CU (cuMemcpyDtoDAsync, twin.inputs + i * size, twin.inputs, size, cuda.stream);
  /* The first launch loads the kernel, which may wait for all streams. */
  launch (&twin, 0, cuda.stream);
  BENCH_CU (CuStreamSynchronize (cuda.stream));

  for (guint i = 0; i < MAX_STREAMS; i++)
    GPU_TEST_CU (cuStreamCreate, &twin.streams[i], CU_STREAM_NON_BLOCKING);
  for (guint n = MAX_STREAMS; n > 0; n /= 2) {
    g_autofree gchar *route = n > 1 ? g_strdup_printf ("cuda on %u streams", n) : g_strdup ("cuda");

    twin.n_streams = n;
    report (&twin, route, "queued", bench_filters_time (run, queue_lap, run_lap, &twin));
  }
  if (is_real)
    report (&twin, "cuda", "gpu", time_alone (&twin));
  for (guint i = 0; i < MAX_STREAMS; i++)
    GPU_TEST_CU (cuStreamDestroy, twin.streams[i]);
  BENCH_CU (CuMemFree (twin.inputs));
  BENCH_CU (CuMemFree (twin.outputs));
  BENCH_CU (CuMemFree (twin.args.tables));
}

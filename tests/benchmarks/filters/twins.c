/* The routes that are CUDA alone. Their launches follow each other with no wait between, so the
 * wall clock gives the GPU's time. */
#include "filters.h"

#include "../direct.h"
#include "cudacall.h"

#include <math.h>

#include "twins.h"

typedef struct {
  const BenchRun *run;
  /* NULL for the driver's copy. */
  CUfunction kernel;
  CUdeviceptr inputs, outputs;
  TwinArgs args;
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
run_lap (gpointer data)
{
  Twin *twin = data;
  TwinArgs *args = &twin->args;
  const gsize size = twin->run->input->info.size;
  const guint n_blocks = (args->width + 63) / 64 * ((args->height + 63) / 64);

  for (guint i = 0; i < twin->run->lap_frames; i++) {
    args->input = twin->inputs + i % BENCH_N_FRAMES * size;
    args->output = twin->outputs + i % BENCH_N_FRAMES * size;
    if (twin->kernel)
      BENCH_CU (CuLaunchKernel (twin->kernel, n_blocks, 1, 1, TWIN_THREADS, 1, 1, 0, cuda.stream,
          (void *[]) { args }, NULL));
    else
      GPU_TEST_CU (cuMemcpyDtoDAsync, args->output, args->input, size, cuda.stream);
  }
  BENCH_CU (CuStreamSynchronize (cuda.stream));
}

void
bench_twins_time (const BenchRun *run, const gchar *source)
{
  const gboolean copies = g_str_equal (run->job->twin, "copy");
  const gsize size = run->input->info.size;
  Twin twin = { .run = run };

  if (!copies && gpu_test_cuda () != GPU_TEST_CUDA_REAL) {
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

  g_autoptr (GArray) samples = bench_filters_time (run, NULL, run_lap, &twin);
  GPU_TEST_CU (cuMemcpyDtoHAsync, run->output->bytes, twin.outputs, size, cuda.stream);
  BENCH_CU (CuStreamSynchronize (cuda.stream));
  bench_filters_report (run, "cuda", "queued", BENCH_EXACT, samples);
  BENCH_CU (CuMemFree (twin.inputs));
  BENCH_CU (CuMemFree (twin.outputs));
  BENCH_CU (CuMemFree (twin.args.tables));
}

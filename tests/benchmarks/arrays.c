/* A WGSL kernel, an upload and a readback, each beside the same job in CUDA, and the built-ins that
 * pytorch.py times too. Every time is wall time on the host up to the moment when the result is
 * known to be there, and every result is checked. */
#include "cudacall.h"
#include "report.h"
#include "tests/examples/example.h"

#include <gst/app/app.h>
#include <gst/gpubridge/gpubridge.h>
#include <math.h>

#define WORKGROUP 64
#define N_WARMUPS 3
#define N_SAMPLES 7

/* times-ten.wgsl, instruction for instruction. */
static const gchar ptx[] = ".version 6.3\n"
                           ".target sm_52\n"
                           ".address_size 64\n"
                           ".visible .entry times_ten (.param .u64 in, .param .u64 out,\n"
                           "    .param .u32 count) {\n"
                           "  .reg .pred %past;\n"
                           "  .reg .b32 %i, %a, %b;\n"
                           "  .reg .b64 %place;\n"
                           "  .reg .f32 %x;\n"
                           "  mov.u32 %i, %ctaid.x;\n"
                           "  mov.u32 %a, %ntid.x;\n"
                           "  mov.u32 %b, %tid.x;\n"
                           "  mad.lo.u32 %i, %i, %a, %b;\n"
                           "  ld.param.u32 %a, [count];\n"
                           "  setp.ge.u32 %past, %i, %a;\n"
                           "  @%past ret;\n"
                           "  ld.param.u64 %place, [in];\n"
                           "  cvta.to.global.u64 %place, %place;\n"
                           "  mad.wide.u32 %place, %i, 4, %place;\n"
                           "  ld.global.nc.f32 %x, [%place];\n"
                           "  mul.f32 %x, %x, 0f41200000;\n"
                           "  ld.param.u64 %place, [out];\n"
                           "  cvta.to.global.u64 %place, %place;\n"
                           "  mad.wide.u32 %place, %i, 4, %place;\n"
                           "  st.global.f32 [%place], %x;\n"
                           "  ret;\n"
                           "}\n";

/* Shows that an upload has arrived, and costs next to nothing. */
static const gchar last_element[] =
    "@group(0) @binding(0) var<storage, read> input: array<f32>;"
    "@group(0) @binding(1) var<storage, read_write> output: array<f32>;"
    "@compute @workgroup_size(1) fn main() { output[0] = input[arrayLength(&input) - 1u]; }";

static GstGpuContext *gpu;
static GstGpuArrayInfo info;
/* In one sample, so that its start and the wait at its end weigh little. */
static guint n_kernel_runs = 200;
static guint count;
static gsize size;
static GError *error;
static float *values, *plain, *pinned;
static CUdeviceptr cuda_in, cuda_out;
static CUfunction cuda_kernel;
static GstElement *pipeline;
static GstSample *input, *output;
static GstGpuArrayType output_type = GST_GPU_ARRAY_TYPE_FLOAT32;
static GBytes *bytes;
static GstGpuKernel *kernel;

static gpointer
must (gpointer result)
{
  check (error);
  return result;
}

static void
expect (const float *actual, float factor)
{
  for (guint i = 0; i < count; i++) {
    if (actual[i] != values[i] * factor)
      bench_fail ("Element %u is %g, not %g.", i, actual[i], values[i] * factor);
  }
}

static float
read_first (GstSample *array)
{
  float first = 0;

  gst_gpu_array_read (gpu, array, info.type, &first, 1, NULL, &error);
  check (error);
  return first;
}

static void
launch (const gchar *settings, const gchar *property, const gchar *value)
{
  g_autofree gchar *text =
      g_strdup_printf ("appsrc name=in max-bytes=0 ! vulkancompute name=shader %s ! "
                       "tensor/strided(memory:VulkanBuffer) ! appsink name=out max-buffers=1 "
                       "sync=false enable-last-sample=false",
          settings);
  pipeline = must (gst_parse_launch (text, &error));

  g_autoptr (GstElement) shader = gst_bin_get_by_name (GST_BIN (pipeline), "shader");
  g_object_set (shader, property, value, NULL);
  gst_gpu_context_attach (gpu, pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
}

static void
stop (void)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_clear_object (&pipeline);
}

static void
run_pipeline (guint n_runs)
{
  g_autoptr (GstElement) in = gst_bin_get_by_name (GST_BIN (pipeline), "in");

  for (guint i = 0; i < n_runs; i++)
    gst_app_src_push_sample (GST_APP_SRC (in), input);
  for (guint i = 0; i < n_runs; i++) {
    g_clear_pointer (&output, gst_sample_unref);
    output = pull (pipeline, "out");
  }
}

static void
kernel_vulkan (void)
{
  guint64 first;

  run_pipeline (n_kernel_runs);
  gst_gpu_array_read (gpu, output, output_type, &first, 1, NULL, &error);
  check (error);
}

static void
kernel_cuda (void)
{
  void *args[] = { &cuda_in, &cuda_out, &count };

  for (guint i = 0; i < n_kernel_runs; i++)
    GPU_TEST_CU (cuLaunchKernel, cuda_kernel, (count + WORKGROUP - 1) / WORKGROUP, 1, 1, WORKGROUP,
        1, 1, 0, NULL, args, NULL);
  GPU_TEST_CU (cuStreamSynchronize, NULL);
}

/* Like the filling of CUDA's pinned memory, this is not timed. */
static void
fill_staging (void)
{
  g_clear_pointer (&input, gst_sample_unref);
  input = must (gst_gpu_array_new (gpu, &info, NULL, count, GST_GPU_LOCATION_CPU, &error));
  gst_buffer_fill (gst_sample_get_buffer (input), 0, values, size);
}

static void
upload_staging (void)
{
  run_pipeline (1);
  if (read_first (output) != values[count - 1])
    bench_fail ("The upload did not arrive.");
}

static void
upload_plain (void)
{
  g_clear_pointer (&input, gst_sample_unref);
  input = must (gst_gpu_array_new (gpu, &info, values, count, GST_GPU_LOCATION_VULKAN, &error));
  read_first (input);
}

static void
upload_cuda_pinned (void)
{
  GPU_TEST_CU (cuMemcpyHtoD, cuda_in, pinned, size);
}

static void
upload_cuda_plain (void)
{
  GPU_TEST_CU (cuMemcpyHtoD, cuda_in, values, size);
  GPU_TEST_CU (cuStreamSynchronize, NULL);
}

static void
read_staging (void)
{
  g_clear_pointer (&bytes, g_bytes_unref);
  bytes = must (gst_gpu_array_read_bytes (gpu, output, info.type, count, NULL, &error));
}

static void
read_plain (void)
{
  gst_gpu_array_read (gpu, output, info.type, plain, count, NULL, &error);
  check (error);
}

static void
read_cuda_pinned (void)
{
  GPU_TEST_CU (cuMemcpyDtoH, pinned, cuda_in, size);
}

static void
read_cuda_plain (void)
{
  GPU_TEST_CU (cuMemcpyDtoH, plain, cuda_in, size);
}

static void run_builtin (void);

static void
measure (const gchar *job, const gchar *route, void (*prepare) (void), void (*run) (void))
{
  const gboolean is_kernel = run == kernel_vulkan || run == run_builtin || run == kernel_cuda;
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_autoptr (GstStructure) result = gst_structure_new ("arrays", "job", G_TYPE_STRING, job, "route",
      G_TYPE_STRING, route, "input-bytes", G_TYPE_UINT64, (guint64) size, NULL);

  for (guint i = 0; i < N_WARMUPS + N_SAMPLES; i++) {
    if (prepare)
      prepare ();
    const gint64 start = g_get_monotonic_time ();
    run ();
    const gdouble time =
        (gdouble) (g_get_monotonic_time () - start) / (is_kernel ? n_kernel_runs : 1);
    if (i >= N_WARMUPS)
      g_array_append_val (times, time);
  }
  bench_report (result, times);
}

static void
measure_cuda (gboolean has_kernels)
{
  CUmodule module;

  GPU_TEST_CU (cuMemAlloc, &cuda_in, size);
  GPU_TEST_CU (cuMemAlloc, &cuda_out, size);
  GPU_TEST_CU (cuMemAllocHost, (void **) &pinned, size);
  memcpy (pinned, values, size);

  measure ("upload", "cuda-pinned", NULL, upload_cuda_pinned);
  measure ("upload", "cuda-plain", NULL, upload_cuda_plain);
  measure ("readback", "cuda-pinned", NULL, read_cuda_pinned);
  measure ("readback", "cuda-plain", NULL, read_cuda_plain);
  expect (plain, 1);
  if (has_kernels) {
    GPU_TEST_CU (cuModuleLoadData, &module, ptx);
    GPU_TEST_CU (cuModuleGetFunction, &cuda_kernel, module, "times_ten");
    measure ("kernel", "cuda", NULL, kernel_cuda);
    GPU_TEST_CU (cuMemcpyDtoH, pinned, cuda_out, size);
    expect (pinned, 10);
    GPU_TEST_CU (cuModuleUnload, module);
  }
  GPU_TEST_CU (cuMemFreeHost, pinned);
  GPU_TEST_CU (cuMemFree, cuda_in);
  GPU_TEST_CU (cuMemFree, cuda_out);
}

static void
run_builtin (void)
{
  guint64 first;

  for (guint i = 0; i < n_kernel_runs; i++) {
    g_clear_pointer (&output, gst_sample_unref);
    g_autoptr (GPtrArray) outputs = must (gst_gpu_kernel_run (kernel, &input, 1, NULL, &error));
    output = gst_sample_ref (outputs->pdata[0]);
  }
  gst_gpu_array_read (gpu, output, output_type, &first, 1, NULL, &error);
  check (error);
}

static void
load_builtin (const gchar *builtin, const gchar *params, GstGpuArrayType type)
{
  g_clear_object (&kernel);
  kernel = must (gst_gpu_kernel_new (
      gpu, (const gchar *[]) { "builtin", builtin, "params", params, NULL }, &error));
  output_type = type;
}

/* The result is valid until the next call. */
static gconstpointer
measure_builtin (const gchar *job, const gchar *builtin, const gchar *params, GstGpuArrayType type)
{
  load_builtin (builtin, params, type);
  measure (job, "builtin", NULL, run_builtin);
  g_bytes_unref (bytes);
  bytes = must (
      gst_gpu_array_read_bytes (gpu, output, type, gst_gpu_array_get_count (output), NULL, &error));
  return g_bytes_get_data (bytes, NULL);
}

static void
require (gboolean is_right, const gchar *job)
{
  if (!is_right)
    bench_fail ("The result of %s is wrong.", job);
}

static void
measure_builtins (void)
{
  const GstGpuArrayType single = GST_GPU_ARRAY_TYPE_FLOAT32;
  gdouble sum = 0, largest = 0, sorted_sum = 0;
  guint n_kept = 0;

  expect (measure_builtin ("affine", "affine", "scale=10", single), 10);

  const guint16 *half =
      measure_builtin ("cast", "cast", "type=float16", GST_GPU_ARRAY_TYPE_FLOAT16);
  for (guint i = 0; i < count; i++)
    require (fabs (ldexp (1024 + half[i] % 1024, half[i] / 1024 - 25) - values[i]) <=
            MAX (values[i], 1) / 2048,
        "cast");

  const float *sums = measure_builtin ("scan", "scan", "", single);
  for (guint i = 0; i < count; i++) {
    sum += values[i];
    largest = MAX (largest, values[i]);
    require (sums[i] == (float) sum, "scan");
  }
  require (*(const float *) measure_builtin ("max", "reduce", "op=max", single) == largest, "max");
  require (
      *(const gdouble *) measure_builtin ("sum", "reduce", "", GST_GPU_ARRAY_TYPE_FLOAT64) == sum,
      "sum");

  const float *kept = measure_builtin ("compact", "compact", "keep=lt,value=16384", single);
  const gsize n_found = gst_gpu_array_get_count (output);
  for (guint i = 0; i < count; i++) {
    require (values[i] >= 16384 || (n_kept < n_found && kept[n_kept] == values[i]), "compact");
    n_kept += values[i] < 16384;
  }
  require (n_kept == n_found, "compact");

  n_kernel_runs = MAX (n_kernel_runs / 10, 1);
  const float *sorted = measure_builtin ("sort", "sort", "", single);
  for (guint i = 0; i < count; i++) {
    require (i == 0 || sorted[i - 1] <= sorted[i], "sort");
    sorted_sum += sorted[i];
  }
  require (sorted_sum == sum, "sort");
}

/* From a C array to a C array. */
static void
call_on_small_array (void)
{
  const gsize n = 1000;
  g_autoptr (GstSample) array =
      must (gst_gpu_array_new (gpu, &info, values, n, GST_GPU_LOCATION_VULKAN, &error));
  g_autoptr (GPtrArray) outputs = must (gst_gpu_kernel_run (kernel, &array, 1, NULL, &error));

  gst_gpu_array_read (gpu, outputs->pdata[0], info.type, plain, n, NULL, &error);
  check (error);
  require (plain[n - 1] == 10 * values[n - 1], "a call");
}

static void
measure_call (void)
{
  g_clear_object (&kernel);
  g_object_unref (gpu);
  gpu = must (gst_gpu_context_new (NULL, &error));
  load_builtin ("affine", "scale=10", info.type);
  size = 1000 * sizeof (float);
  for (guint i = 0; i < 20; i++)
    call_on_small_array ();
  measure ("call", "without-cuda", NULL, call_on_small_array);
  g_object_unref (kernel);
}

static void
measure_vulkan (void)
{
  launch ("output-dims=1 workgroups=1", "code", last_element);
  measure ("upload", "staging", fill_staging, upload_staging);
  stop ();
  measure ("upload", "plain", NULL, upload_plain);

  launch ("", "location", gpu_test_data_file ("tests/examples/times-ten.wgsl"));
  measure ("kernel", "wgsl", NULL, kernel_vulkan);
  stop ();

  measure ("readback", "staging", NULL, read_staging);
  expect (g_bytes_get_data (bytes, NULL), 10);
  measure ("readback", "plain", NULL, read_plain);
  expect (plain, 10);
  measure_builtins ();
  g_bytes_unref (bytes);
  gst_sample_unref (input);
  gst_sample_unref (output);
}

int
main (int argc, char **argv)
{
  gint mebibytes = 256;
  const GOptionEntry options[] = {
    { "size", 0, 0, G_OPTION_ARG_INT, &mebibytes, "The size of the array (256)", "MIB" },
    G_OPTION_ENTRY_NULL,
  };
  const gboolean rehearsing = bench_start (argc, argv, options);
  CUcontext context;

  size = rehearsing ? 1 << 16 : (gsize) CLAMP (mebibytes, 1, 2047) << 20;
  if (rehearsing)
    n_kernel_runs = 2;
  count = size / sizeof (float);
  values = g_new (float, count);
  plain = g_new (float, count);
  /* Noise, since GPUs compress memory. A sum of these is exact as a double. */
  for (guint i = 0; i < count; i++)
    values[i] = (float) g_random_int_range (0, 1 << 24) / 512;
  gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_FLOAT32, 0, NULL);

  GPU_TEST_CU (cuDevicePrimaryCtxRetain, &context, 0);
  GPU_TEST_CU (cuCtxPushCurrent, context);
  gpu = must (gst_gpu_context_new_for_cuda (context, &error));
  measure_cuda (gpu_test_cuda () == GPU_TEST_CUDA_REAL);
  measure_vulkan ();
  measure_call ();

  g_object_unref (gpu);
  g_free (values);
  g_free (plain);
  return EXIT_SUCCESS;
}

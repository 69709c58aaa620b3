/* Kernels that an application calls. */
#include "apptest.h"

#define KERNEL(...) OK (gst_gpu_kernel_new (gpu, (const gchar *[]) { __VA_ARGS__, NULL }, &error))
#define HEAD "layout(local_size_x = 64) in;\n#define i gl_GlobalInvocationID.x\n"
#define ADD \
  HEAD "buffer A { uint a[]; }; uniform uint step = 1, more = 0;\n" \
       "void main() { if (i < a.length()) a[i] += step + more; }"

static void
close_gpu (void)
{
  g_assert_finalize_object (g_steal_pointer (&gpu));
}

static void
open_gpu (gboolean for_cuda)
{
  gpu = OK (
      for_cuda ? gst_gpu_context_new_for_cuda (NULL, &error) : gst_gpu_context_new (NULL, &error));
  gpu_test_at_end (close_gpu);
}

/* The kernel must add @step to @count elements from @location. */
static void
expect_step (
    GstGpuKernel *kernel, const gchar *params, guint step, gsize count, GstGpuLocation location)
{
  g_autoptr (GstSample) input = new_sequence (10, count, location);
  g_autoptr (GPtrArray) outputs = OK (gst_gpu_kernel_run (kernel, &input, 1, params, &error));

  fail_unless_equals_int (outputs->len, 1);
  fail_unless_equals_int (gst_gpu_buffer_get_location (gst_sample_get_buffer (outputs->pdata[0])),
      location == GST_GPU_LOCATION_CPU ? GST_GPU_LOCATION_VULKAN : location);
  assert_array (outputs->pdata[0], 10 + step, count);
  assert_array (input, 10, count);
}

GST_START_TEST (test_parameters_last_for_one_call)
{
  open_gpu (FALSE);
  g_autoptr (GstGpuKernel) kernel = KERNEL ("code", (ADD), "params", "more=100");

  expect_step (kernel, NULL, 101, 70, GST_GPU_LOCATION_VULKAN);
  expect_step (kernel, "step=5", 105, 70, GST_GPU_LOCATION_VULKAN);
  expect_step (kernel, "step=5", 105, 0, GST_GPU_LOCATION_VULKAN);
  expect_step (kernel, "more=2", 3, 999, GST_GPU_LOCATION_CPU);
  expect_step (kernel, NULL, 101, 3, GST_GPU_LOCATION_CPU);
}
GST_END_TEST;

/* They come faster than the GPU works, so most share a submit. */
GST_START_TEST (test_calls_follow_each_other_with_no_wait)
{
  const gsize count = 200000;

  open_gpu (FALSE);
  g_autoptr (GstGpuKernel) kernel = KERNEL ("code", (ADD));
  g_autoptr (GstSample) array = new_sequence (10, count, GST_GPU_LOCATION_VULKAN);
  for (guint i = 0; i < 50; i++) {
    g_autoptr (GPtrArray) outputs = OK (gst_gpu_kernel_run (kernel, &array, 1, NULL, &error));
    gst_sample_unref (array);
    array = gst_sample_ref (outputs->pdata[0]);
  }
  assert_array (array, 60, count);
}
GST_END_TEST;

GST_START_TEST (test_the_call_after_an_error_works)
{
  open_gpu (FALSE);
  g_autoptr (GstGpuKernel) kernel = KERNEL ("code", "//gst:require step < 50 -- too far\n" ADD);
  g_autoptr (GstSample) words = new_sequence (0, 4, GST_GPU_LOCATION_VULKAN);
  GstGpuArrayInfo info;

  gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_FLOAT32, 0, NULL);
  g_autoptr (GstSample) floats =
      OK (gst_gpu_array_new (gpu, &info, NULL, 4, GST_GPU_LOCATION_VULKAN, &error));
  for (guint round = 0; round < 2; round++) {
    REFUSED (gst_gpu_kernel_run (kernel, &floats, 1, NULL, &error), "declared as uint32");
    expect_step (kernel, NULL, 1, 4, GST_GPU_LOCATION_VULKAN);
    REFUSED (gst_gpu_kernel_run (kernel, &words, 1, "stpe=2", &error), "stpe");
    REFUSED (gst_gpu_kernel_run (kernel, &words, 1, "stpe=2", &error), "stpe");
    REFUSED (gst_gpu_kernel_run (kernel, &words, 1, "step=60", &error), "too far");
    expect_step (kernel, "step=7", 7, 4, GST_GPU_LOCATION_VULKAN);
    REFUSED (
        gst_gpu_kernel_run (kernel, (GstSample *[]) { words, words }, 2, NULL, &error), "sink_1");
  }
  REFUSED (
      gst_gpu_kernel_new (gpu, (const gchar *[]) { "code", "void main() { x; }", NULL }, &error),
      "undeclared");
  REFUSED (gst_gpu_kernel_new (gpu, (const gchar *[]) { "file", "a.comp", NULL }, &error),
      "one of location");
}
GST_END_TEST;

GST_START_TEST (test_two_inputs_and_two_outputs)
{
  open_gpu (FALSE);
  g_autoptr (GstGpuKernel) kernel = KERNEL ("code",
      HEAD "buffer A { uint a[]; }; buffer B { uint b[]; }; buffer C { uint c[]; }; buffer D { "
           "uint next[]; };"
           "void main() { if (i < a.length()) { c[i] = a[i] + b[0]; next[i] = a[i] + 1; } }");
  g_autoptr (GstSample) a = new_sequence (3, 100, GST_GPU_LOCATION_CPU);
  g_autoptr (GstSample) b = new_sequence (40, 1, GST_GPU_LOCATION_VULKAN);
  g_autoptr (GPtrArray) outputs =
      OK (gst_gpu_kernel_run (kernel, (GstSample *[]) { a, b }, 2, NULL, &error));

  fail_unless_equals_int (outputs->len, 2);
  assert_array (outputs->pdata[0], 43, 100);
  assert_array (outputs->pdata[1], 4, 100);
  fail_unless_equals_string (
      gst_structure_get_string (gst_sample_get_info (outputs->pdata[1]), "name"), "next");
}
GST_END_TEST;

GST_START_TEST (test_a_parameter_may_change_the_output)
{
  open_gpu (FALSE);
  g_autoptr (GstGpuKernel) kernel = KERNEL ("builtin", "reduce");
  g_autoptr (GstSample) input = new_sequence (1, 100, GST_GPU_LOCATION_VULKAN);
  g_autoptr (GPtrArray) most = OK (gst_gpu_kernel_run (kernel, &input, 1, "op=max", &error));
  g_autoptr (GPtrArray) total = OK (gst_gpu_kernel_run (kernel, &input, 1, NULL, &error));
  guint64 sum;

  assert_array (most->pdata[0], 100, 1);
  OK (gst_gpu_array_read (gpu, total->pdata[0], GST_GPU_ARRAY_TYPE_UINT64, &sum, 1, NULL, &error));
  fail_unless_equals_uint64 (sum, 5050);
}
GST_END_TEST;

GST_START_TEST (test_cuda_arrays_stay_there)
{
  gpu_test_need_cuda ();
  open_gpu (TRUE);
  g_autoptr (GstGpuKernel) kernel = KERNEL ("code", ADD);

  expect_step (kernel, "step=2", 2, 1000, GST_GPU_LOCATION_CUDA);
  expect_step (kernel, "step=2", 2, 1000, GST_GPU_LOCATION_VULKAN);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_parameters_last_for_one_call),
    GPU_TEST (test_calls_follow_each_other_with_no_wait),
    GPU_TEST (test_the_call_after_an_error_works), GPU_TEST (test_two_inputs_and_two_outputs),
    GPU_TEST (test_a_parameter_may_change_the_output), GPU_TEST (test_cuda_arrays_stay_there))

/* The properties that choose a device or an entry point. */
#include "computetest.h"

static void
expect_result (const gchar *code, const gchar *properties, guint32 expected)
{
  gpu_test_note ("%s", properties);
  GstElement *pipeline = compute_start (WORDS, code, properties);

  compute_check (pipeline, ARRAY (guint32, 5), &expected, sizeof expected, NULL);
  gpu_test_stop (pipeline);
}

static void
check_entry_points (const gchar *code, const gchar *unknown)
{
  GstElement *pipeline = compute_start (WORDS, code, "entry-point=twice");

  compute_check (pipeline, ARRAY (guint32, 5), ARRAY (guint32, 10), NULL);
  compute_set (pipeline, "entry-point", "square");
  compute_check (pipeline, ARRAY (guint32, 5), ARRAY (guint32, 25), NULL);
  compute_set (pipeline, "entry-point", "cube");
  compute_check (pipeline, ARRAY (guint32, 6), ARRAY (guint32, 36), NULL);
  assert_warning (unknown);
  gpu_test_stop (pipeline);

  compute_expect_error (WORDS, 4, code, "entry-point=cube", unknown);
}

GST_START_TEST (test_entry_point_of_glsl)
{
  const gchar *code = GLSL_MAIN (
      BUFFER (0, "uint a[]") "void twice () { a[0] *= 2; } void square () { a[0] *= a[0]; }",
      "a[0]++;");

  expect_result (code, "", 6);
  check_entry_points (code, "no function 'void cube");
}
GST_END_TEST;

GST_START_TEST (test_entry_point_of_wgsl)
{
  const gchar *code = "@group(0) @binding(0) var<storage, read_write> a: array<u32>;\n"
                      "@compute @workgroup_size(1) fn twice() { a[0] *= 2u; }\n"
                      "@compute @workgroup_size(1) fn square() { a[0] *= a[0]; }\n";

  gpu_test_need_wgsl ();
  compute_expect_error (WORDS, 4, code, "", "entry-point to one of twice, square");
  check_entry_points (code, "'cube'.*twice, square");
}
GST_END_TEST;

GST_START_TEST (test_device_by_index_or_part_of_its_name)
{
  gpu_test_need_no_real_gpu ();
  expect_result (ADD_ONE, "device=0", 6);
  expect_result (ADD_ONE, "device=LVMp", 6);
}
GST_END_TEST;

GST_START_TEST (test_an_unknown_device_gets_the_list)
{
  static const gchar *const elements[] = { "vulkancompute builtin=invert",
    "vulkancomputemulti builtin=invert", "vulkanplacebo" };
  static const gchar *const devices[] = { "99", "abacus" };

  for (guint i = 0; i < G_N_ELEMENTS (elements) - !gpu_test_have_element ("vulkanplacebo"); i++) {
    for (guint k = 0; k < G_N_ELEMENTS (devices); k++) {
      g_autofree gchar *pattern = g_strdup_printf ("matches \"%s\".*0: \\w+", devices[k]);

      gpu_test_note ("%s device=%s", elements[i], devices[k]);
      gpu_test_expect_error (
          gpu_test_parse ("videotestsrc ! %s device=%s ! fakesink", elements[i], devices[k]),
          pattern);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_a_bad_cuda_device_id_is_named_and_can_be_mended)
{
  static const gchar *const elements[] = { "cudatovulkan", "vulkantocuda" };

  gpu_test_need_cuda ();
  for (guint i = 0; i < G_N_ELEMENTS (elements); i++) {
    gpu_test_expect_error (gpu_test_parse ("appsrc ! %s cuda-device-id=99 ! fakesink", elements[i]),
        "CUDA device 99.*cuda-device-id");
  }

  GstElement *pipeline = gpu_test_parse ("cudapatternsrc num-buffers=3 ! video/x-raw(ANY) ! "
                                         "%s cuda-device-id=99 ! cudapatternsink name=sink",
      gpu_test_bridge (0));
  fail_unless (gst_element_set_state (pipeline, GST_STATE_READY) == GST_STATE_CHANGE_FAILURE);
  gst_message_unref (gpu_test_wait_for_end (pipeline));
  g_object_set (gpu_test_element (pipeline, "from"), "cuda-device-id", 0, NULL);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "sink", 3);
  gpu_test_stop (pipeline);
  gpu_test_assert_all_released ();
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_entry_point_of_glsl), GPU_TEST (test_entry_point_of_wgsl),
    GPU_TEST (test_device_by_index_or_part_of_its_name),
    GPU_TEST (test_an_unknown_device_gets_the_list),
    GPU_TEST (test_a_bad_cuda_device_id_is_named_and_can_be_mended))

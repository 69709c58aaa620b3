/* The test support itself: a check that cannot fail would pass every other suite. */
#include "gputest.h"

#include <vulkan/vulkan_core.h>

#define INNER_RUN "GPUBRIDGE_TEST_INNER_RUN"

/* Runs the case @name of this program with INNER_RUN set, and looks for @line in its report. */
static void
assert_inner_run_reports (const gchar *name, const gchar *mode, const gchar *line)
{
  g_autofree gchar *program = g_file_read_link ("/proc/self/exe", NULL);
  gchar *argv[] = { program, NULL };
  g_auto (GStrv) env = g_environ_setenv (g_get_environ (), "GST_CHECKS", name, TRUE);
  env = g_environ_setenv (env, INNER_RUN, mode, TRUE);
  g_autofree gchar *results = NULL, *reasons = NULL;
  fail_unless (g_spawn_sync (NULL, argv, env, 0, NULL, NULL, &results, &reasons, NULL, NULL));
  g_autofree gchar *output = g_strconcat (results, reasons, NULL);
  fail_unless (g_regex_match_simple (line, output, G_REGEX_MULTILINE, 0), "%.1000s", output);
}

static void
misuse_vulkan (void)
{
  VkInstance instance;
  VkPhysicalDevice device;
  guint32 count = 1;
  const VkInstanceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO };
  fail_unless (vkCreateInstance (&info, NULL, &instance) == VK_SUCCESS);
  fail_unless (vkEnumeratePhysicalDevices (instance, &count, &device) >= VK_SUCCESS);
  VkImageFormatProperties properties;
  vkGetPhysicalDeviceImageFormatProperties (
      device, VK_FORMAT_R8_UNORM, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_LINEAR, 0, 0, &properties);
  vkDestroyInstance (instance, NULL);
}

GST_START_TEST (test_reports_validation_messages_and_skips)
{
  const gchar *mode = g_getenv (INNER_RUN);
  if (!mode) {
    if (!g_getenv ("VK_INSTANCE_LAYERS"))
      gpu_test_skip ("the validation layer is off");
    assert_inner_run_reports (__func__, "misuse", "^not ok 1 ");
    assert_inner_run_reports (__func__, "excuse", "^ok 1 \\w+$");
    assert_inner_run_reports (__func__, "skip", "^ok 1 \\w+ # SKIP no nosuch element$");
  } else if (g_str_equal (mode, "skip")) {
    gpu_test_need_element ("nosuch");
  } else {
    if (g_str_equal (mode, "excuse")) {
      /* Its name depends on the layer's version. */
      gpu_test_excuse ("VUID-vkGetPhysicalDeviceImageFormatProperties-usage-requiredbitmask");
      gpu_test_excuse ("VUID-vkGetPhysicalDeviceImageFormatProperties-usage-parameter");
    }
    misuse_vulkan ();
  }
}
GST_END_TEST;

GST_START_TEST (test_compares_the_last_sample)
{
  if (!g_getenv (INNER_RUN)) {
    assert_inner_run_reports (__func__, "1", "plane 1, row 1, sample 3 is");
    return;
  }
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 3, 3);
  g_autoptr (GstBuffer) frame = gpu_test_noise_frame (&info, 0);
  g_autoptr (GstBuffer) changed = gst_buffer_copy_deep (frame);
  guint8 last;
  gst_buffer_extract (frame, info.size - 1, &last, 1);
  gst_buffer_memset (changed, info.size - 1, last ^ 1, 1);
  gpu_test_assert_frame (&info, changed, frame, 0);
}
GST_END_TEST;

GST_START_TEST (test_expects_one_error)
{
  GstElement *pipeline = gpu_test_parse ("fakesrc ! queue ! identity error-after=2 ! fakesink");

  if (g_getenv (INNER_RUN)) {
    for (guint i = 0; i < 2; i++)
      GST_ELEMENT_ERROR (pipeline, STREAM, FAILED, ("Twice, as requested"), (NULL));
  } else {
    assert_inner_run_reports (__func__, "1", "^not ok 1 ");
  }
  gpu_test_expect_error (pipeline, "as requested");
}
GST_END_TEST;

GST_START_TEST (test_reports_refused_caps)
{
  if (!g_getenv (INNER_RUN)) {
    assert_inner_run_reports (__func__, "1", "error from source: .*not-negotiated");
    return;
  }
  GstElement *pipeline = gpu_test_parse ("videotestsrc name=source ! capsfilter name=f ! fakesink");
  gst_util_set_object_arg (G_OBJECT (gpu_test_element (pipeline, "f")), "caps", "audio/x-raw");
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_reports_an_error_while_stopping)
{
  if (!g_getenv (INNER_RUN)) {
    assert_inner_run_reports (__func__, "1", "error from .*On the way down");
    return;
  }
  GstElement *pipeline = gpu_test_launch ("fakesrc name=source ! fakesink");
  gpu_test_set_state (pipeline, GST_STATE_READY);
  GST_ELEMENT_ERROR (
      gpu_test_element (pipeline, "source"), STREAM, FAILED, ("On the way down"), (NULL));
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_reads_no_counter_without_the_test_driver)
{
  if (g_getenv (INNER_RUN))
    gpu_test_driver_count ("host-waits");
  else
    assert_inner_run_reports (__func__, "1", "only the test driver counts host-waits");
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_reports_validation_messages_and_skips),
    GPU_TEST (test_compares_the_last_sample), GPU_TEST (test_expects_one_error),
    GPU_TEST (test_reports_refused_caps), GPU_TEST (test_reports_an_error_while_stopping),
    GPU_TEST (test_reads_no_counter_without_the_test_driver))

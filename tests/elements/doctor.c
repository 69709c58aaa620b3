/* gst-gpubridge-doctor finds a sound machine sound, and names the fix on a broken one. */
#include "gputest.h"

#include <sys/wait.h>

/* @pattern sees the output with each run of white space as one space. */
static void
expect_doctor (gint exit_status, const gchar *pattern)
{
  const gchar *argv[] = { g_getenv ("GPUBRIDGE_DOCTOR") ?: "gst-gpubridge-doctor", NULL };
  g_autoptr (GRegex) spaces = g_regex_new ("\\s+", 0, 0, NULL);
  g_autofree gchar *output = NULL;
  gint status = 0;

  fail_unless (g_spawn_sync (
      NULL, (gchar **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, NULL));
  g_autofree gchar *flat = g_regex_replace_literal (spaces, output, -1, 0, " ", 0, NULL);
  fail_unless (WIFEXITED (status) && WEXITSTATUS (status) == exit_status &&
          g_regex_match_simple (pattern, flat, 0, 0) && !strstr (flat, "Validation"),
      "status %#x: %s", status, flat);
}

GST_START_TEST (test_a_sound_machine_has_no_problems)
{
  gpu_test_need_cuda ();
  expect_doctor (0,
      gpu_test_shares_semaphores ()
          ? "is Vulkan device \\d.*ok CUDA device 0 .* exact, with 0 copies and 0 host waits"
          : "CPU waits at each crossing.*note CUDA device 0 .* exact, with 0 copies and [1-9]");
}
GST_END_TEST;

GST_START_TEST (test_no_vulkan_driver_names_the_graphics_capability)
{
  g_setenv ("VK_DRIVER_FILES", gpu_test_temp_file ("none.json", NULL, 0), TRUE);
  expect_doctor (1, "PROBLEM No Vulkan driver.*\"graphics\".* 1 problem");
}
GST_END_TEST;

GST_START_TEST (test_a_gpu_that_vulkan_lacks_names_the_graphics_capability)
{
  g_setenv ("FAKE_CUDA_OTHER_GPU", "1", TRUE);
  gpu_test_need_test_driver ();
  expect_doctor (1, "PROBLEM CUDA test driver.*does not list that GPU.*\"graphics\".* 1 problem");
}
GST_END_TEST;

GST_START_TEST (test_no_nvidia_gpu_is_no_problem)
{
  gpu_test_need_test_driver ();
  g_setenv ("FAKE_CUDA_NO_DEVICE", "1", TRUE);
  expect_doctor (0, "note CUDA is not available.*ok A GLSL shader.*No problems");
}
GST_END_TEST;

GST_START_TEST (test_missing_plugins_name_the_path)
{
  g_setenv ("GST_REGISTRY", gpu_test_temp_file ("registry.bin", NULL, 0), TRUE);
  g_setenv ("GST_PLUGIN_PATH", "", TRUE);
  g_setenv ("GST_PLUGIN_SYSTEM_PATH_1_0", "", TRUE);
  gpu_test_need_cuda ();
  expect_doctor (1, "PROBLEM No vulkancompute.*GST_PLUGIN_PATH.*PROBLEM No cudaupload.*\"video\"");
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_sound_machine_has_no_problems),
    GPU_TEST (test_no_vulkan_driver_names_the_graphics_capability),
    GPU_TEST (test_a_gpu_that_vulkan_lacks_names_the_graphics_capability),
    GPU_TEST (test_no_nvidia_gpu_is_no_problem), GPU_TEST (test_missing_plugins_name_the_path))

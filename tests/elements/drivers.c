/* Machines that lack a display or a driver, or whose GPUs do not match. */
#include "gputest.h"

#include <gst/vulkan/vulkan.h>

#define SHORT_TRIP \
  "cudapatternsrc num-buffers=3 ! video/x-raw(ANY) ! %s ! cudapatternsink invert=true"

static void
hide_vulkan_drivers (void)
{
  g_setenv ("VK_DRIVER_FILES", gpu_test_temp_file ("none.json", NULL, 0), TRUE);
}

static void
hide_cuda_devices (void)
{
  g_setenv ("FAKE_CUDA_NO_DEVICE", "1", TRUE);
  g_setenv ("CUDA_VISIBLE_DEVICES", "", TRUE);
}

GST_START_TEST (test_needs_no_display)
{
  g_unsetenv ("DISPLAY");
  g_unsetenv ("WAYLAND_DISPLAY");
  gpu_test_need_cuda ();
  gpu_test_run (SHORT_TRIP, gpu_test_bridge (1));
  gpu_test_assert_all_released ();
}
GST_END_TEST;

GST_START_TEST (test_no_vulkan_driver_is_one_error)
{
  const gchar *remedy = "Vulkan.*([Ii]nstall|graphics)";
  hide_vulkan_drivers ();
  gpu_test_expect_error (
      gpu_test_parse ("videotestsrc ! %s ! fakesink", gpu_test_invert ()), remedy);
  gpu_test_need_cuda ();
  gpu_test_expect_error (gpu_test_parse (SHORT_TRIP, gpu_test_bridge (1)), remedy);
}
GST_END_TEST;

GST_START_TEST (test_no_cuda_device_is_one_error)
{
  hide_cuda_devices ();
  gpu_test_expect_error (
      gpu_test_parse ("appsrc ! %s ! fakesink", gpu_test_bridge (1)), "(CUDA|NVIDIA).*driver");
  gpu_test_run ("videotestsrc num-buffers=3 ! %s ! video/x-raw ! fakesink", gpu_test_invert ());
}
GST_END_TEST;

GST_START_TEST (test_elements_are_listed_without_drivers)
{
  hide_vulkan_drivers ();
  hide_cuda_devices ();
  g_setenv ("GST_REGISTRY", gpu_test_temp_file ("registry.bin", NULL, 0), TRUE);
  g_setenv ("GST_PLUGIN_SYSTEM_PATH", "", TRUE);
  g_autofree gchar *list = NULL;
  fail_unless (g_spawn_command_line_sync ("gst-inspect-1.0", &list, NULL, NULL, NULL));
  fail_unless (strstr (list, " cudatovulkan:") && strstr (list, " vulkantocuda:") &&
      strstr (list, " vulkancompute:"));
}
GST_END_TEST;

/* Returns the application's own device on a second GPU. */
static GstContext *
add_decoy (void)
{
  gpu_test_add_decoy ();

  g_autoptr (GstVulkanInstance) instance = gst_vulkan_instance_new ();
  fail_unless (gst_vulkan_instance_open (instance, NULL));
  fail_unless (instance->n_physical_devices >= 2);

  g_autoptr (GstVulkanDevice) device = gst_vulkan_device_new_with_index (instance, 0);
  fail_unless_equals_string (device->physical_device->properties.deviceName, "Decoy GPU");
  fail_unless (gst_vulkan_device_open (device, NULL));

  GstContext *context = gst_context_new (GST_VULKAN_DEVICE_CONTEXT_TYPE_STR, TRUE);
  gst_context_set_vulkan_device (context, device);
  return context;
}

GST_START_TEST (test_cudas_gpu_is_chosen_and_another_is_refused)
{
  gpu_test_need_cuda ();
  g_autoptr (GstContext) decoy = add_decoy ();

  /* The bridge would refuse any other choice, as the second half shows. */
  gpu_test_run (SHORT_TRIP, gpu_test_bridge (1));

  GstElement *pipeline = gpu_test_parse (SHORT_TRIP, gpu_test_bridge (1));
  gst_element_set_context (pipeline, decoy);
  gpu_test_expect_error (pipeline, "^(?=.*Decoy GPU)(?=.*(CUDA test driver|NVIDIA))");
}
GST_END_TEST;

GST_START_TEST (test_a_gpu_that_vulkan_lacks_is_an_error_naming_both)
{
  g_setenv ("FAKE_CUDA_OTHER_GPU", "1", TRUE);
  gpu_test_need_test_driver ();
  gpu_test_expect_error (
      gpu_test_parse (SHORT_TRIP, gpu_test_bridge (1)), "^(?=.*llvmpipe)(?=.*CUDA test driver)");
}
GST_END_TEST;

GST_START_TEST (test_a_vulkan_1_1_instance_is_one_error)
{
  g_autoptr (GstVulkanInstance) instance = g_object_new (
      GST_TYPE_VULKAN_INSTANCE, "requested-api-major", 1, "requested-api-minor", 1, NULL);
  g_autoptr (GstContext) context = gst_context_new (GST_VULKAN_INSTANCE_CONTEXT_TYPE_STR, TRUE);
  GstElement *pipeline = gpu_test_parse ("videotestsrc ! %s ! fakesink", gpu_test_invert ());

  gst_context_set_vulkan_instance (context, gst_object_ref_sink (instance));
  gst_element_set_context (pipeline, context);
  gpu_test_expect_error (pipeline, "instance.*1\\.2");
}
GST_END_TEST;

GST_START_TEST (test_the_host_waits_if_cuda_refuses_a_semaphore)
{
  gpu_test_need_test_driver ();
  if (!gpu_test_shares_semaphores ())
    gpu_test_skip ("no semaphore is ever imported");

  guint n_with_waits = 0;
  for (guint nth = 1; nth <= 4; nth++) {
    gpu_test_driver_fail ("cuImportExternalSemaphore", nth);
    GstElement *pipeline =
        gpu_test_launch ("cudapatternsrc num-buffers=8 ! "
                         "video/x-raw(memory:CUDAMemory),format=NV12,width=64,height=48 ! %s ! "
                         "cudapatternsink name=sink",
            gpu_test_bridge (2));

    gpu_test_finish_pattern (pipeline, "sink", 8);
    n_with_waits += gpu_test_stat (pipeline, "to", "host-waits") +
            gpu_test_stat (pipeline, "from", "host-waits") >
        0;
    gpu_test_stop (pipeline);
  }
  fail_unless (n_with_waits > 0);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_needs_no_display), GPU_TEST (test_no_vulkan_driver_is_one_error),
    GPU_TEST (test_no_cuda_device_is_one_error),
    GPU_TEST (test_elements_are_listed_without_drivers),
    GPU_TEST (test_cudas_gpu_is_chosen_and_another_is_refused),
    GPU_TEST (test_a_gpu_that_vulkan_lacks_is_an_error_naming_both),
    GPU_TEST (test_a_vulkan_1_1_instance_is_one_error),
    GPU_TEST (test_the_host_waits_if_cuda_refuses_a_semaphore))

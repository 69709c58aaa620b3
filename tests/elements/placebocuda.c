/* vulkanplacebo on CUDA's memory. libplacebo submits by itself, and must still keep its turn. */
#include "gputest.h"

#define SMALL "video/x-raw(memory:CUDAMemory),format=GBR,width=67,height=48"
/* More than any pool holds, so that memory is used again while the slow side is behind. */
#define N_FRAMES 100

static const gchar *
invert (void)
{
  return gpu_test_text ("vulkanplacebo options=dither=no location=\"%s\"",
      gpu_test_data_file ("tests/support/shaders/invert.hook"));
}

GST_START_TEST (test_a_late_producer_costs_no_copy_and_no_wait)
{
  static const gchar *const names[] = { "to", "placebo", "from" };

  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_launch (
      "cudapatternsrc num-buffers=8 delay=20000 ! " SMALL " ! cudatovulkan name=to ! "
      "%s name=placebo ! vulkantocuda name=from ! cudapatternsink name=sink invert=true",
      invert ());

  gpu_test_finish_pattern (pipeline, "sink", 8);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    gpu_test_note ("%s", names[i]);
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, names[i], "copies"), 0);
    if (gpu_test_shares_semaphores ())
      fail_unless_equals_uint64 (gpu_test_stat (pipeline, names[i], "host-waits"), 0);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_branches_share_an_input_while_cuda_is_slow)
{
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_launch (
      "cudapatternsrc num-buffers=%u pool-size=2 ! " SMALL " ! cudatovulkan ! tee name=t "
      "t. ! queue ! %s ! vulkantocuda ! cudapatternsink name=slow invert=true delay=3000 "
      "t. ! queue ! %s ! %s ! vulkantocuda ! cudapatternsink name=mixed",
      N_FRAMES, invert (), gpu_test_invert (), invert ());

  gpu_test_finish_pattern (pipeline, "slow", N_FRAMES);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "mixed", "buffers"), N_FRAMES);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_only_peak_detection_makes_tone_mapping_wait)
{
  gpu_test_share_devices ();
  for (guint detects = 0; detects < 2; detects++) {
    GstElement *pipeline = gpu_test_launch (
        "cudapatternsrc num-buffers=3 ! video/x-raw(memory:CUDAMemory),format=P010_10LE,width=16,"
        "height=8,colorimetry=bt2100-pq ! cudatovulkan ! vulkanplacebo name=placebo %s ! "
        "vulkantocuda ! video/x-raw(memory:CUDAMemory),format=NV12,colorimetry=bt709 ! fakesink",
        detects ? "options=peak_detect=yes" : "");

    gpu_test_finish (pipeline);
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, "placebo", "host-waits"), detects ? 3 : 0);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_stopping_mid_stream_leaves_nothing)
{
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_parse ("cudapatternsrc ! " SMALL " ! cudatovulkan ! %s ! "
                                         "vulkantocuda ! cudapatternsink invert=true",
      invert ());

  for (guint i = 0; i < 3; i++) {
    gpu_test_set_state (pipeline, GST_STATE_READY);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    gpu_test_preroll (pipeline);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_late_producer_costs_no_copy_and_no_wait),
    GPU_TEST (test_branches_share_an_input_while_cuda_is_slow),
    GPU_TEST (test_only_peak_detection_makes_tone_mapping_wait),
    GPU_TEST (test_stopping_mid_stream_leaves_nothing))

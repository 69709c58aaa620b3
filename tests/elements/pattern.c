/* The pattern elements against the CPU, with none of the product in between. */
#include "gputest.h"

GST_START_TEST (test_source_writes_and_sink_checks_the_pattern)
{
  gpu_test_need_cuda ();
  const GstVideoInfo infos[] = {
    gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 1030, 50),
    gpu_test_video_info (GST_VIDEO_FORMAT_I420, 322, 242),
    gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 321, 241),
  };
  for (guint i = 0; i < G_N_ELEMENTS (infos); i++) {
    GstElement *pipeline = gpu_test_launch (
        "cudapatternsrc num-buffers=3 delay=2000 ! %s ! tee name=t ! queue ! cudapatternsink "
        "name=check offer-stream=false t. ! queue ! cudadownload ! video/x-raw ! appsink name=out "
        "sync=false",
        gpu_test_cuda_caps (&infos[i]));
    for (guint number = 0; number < 3; number++) {
      g_autoptr (GstBuffer) frame = gpu_test_pull_buffer (pipeline, "out");
      g_autoptr (GstBuffer) expected = gpu_test_pattern_frame (&infos[i], number);
      gpu_test_assert_frame (&infos[i], frame, expected, 0);
    }
    gpu_test_finish (pipeline);
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, "check", "buffers"), 3);
    gpu_test_stop (pipeline);
  }
  gpu_test_run ("cudapatternsrc num-buffers=3 blocksize=4097 ! tensor/strided(memory:CUDAMemory) "
                "! cudapatternsink");
}
GST_END_TEST;

GST_START_TEST (test_sink_notices_one_wrong_bit)
{
  gpu_test_need_cuda ();
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_Y444, 5, 2);
  GstElement *pipeline =
      gpu_test_launch ("appsrc name=in format=time caps=%s ! cudaupload ! cudapatternsink",
          gpu_test_video_caps (&info));

  for (guint number = 0; number < 3; number++) {
    GstBuffer *frame = gpu_test_pattern_frame (&info, number);
    GstMapInfo map;
    fail_unless (gst_buffer_map (frame, &map, GST_MAP_WRITE));
    if (number == 1) {
      map.data[0] ^= 1;
      map.data[info.offset[2] + info.stride[2] + 4] ^= 1;
    }
    gst_buffer_unmap (frame, &map);
    gpu_test_push (pipeline, "in", frame);
  }
  gpu_test_push_eos (pipeline, "in");
  gpu_test_expect_error (pipeline, "^2 words differ .* buffer 1\\.");
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_source_writes_and_sink_checks_the_pattern),
    GPU_TEST (test_sink_notices_one_wrong_bit))

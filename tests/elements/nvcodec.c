/* Real clips, and nvcodec's elements on either side of the bridge. */
#include "gputest.h"

#define DOWNLOAD "cudadownload ! video/x-raw ! " GPU_TEST_APPSINK

/* Returns the copies per frame. */
static gdouble
invert_clip (const gchar *decoder, guint n_shaders)
{
  gpu_test_note ("%u shaders after %s", n_shaders, decoder);
  GstElement *reference = gpu_test_launch ("%s ! " DOWNLOAD, decoder);
  GstElement *pipeline =
      gpu_test_launch ("%s ! %s ! " DOWNLOAD, decoder, gpu_test_bridge (n_shaders));
  const guint n_frames = gpu_test_compare_outputs (pipeline, reference, TRUE);

  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "from", "buffers"), n_frames);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "shader0", "copies"), 0);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "from", "copies"), 0);
  if (gpu_test_shares_semaphores ()) {
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, "to", "host-waits"), 0);
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, "shader0", "host-waits"), 0);
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, "from", "host-waits"), 0);
  }
  const guint64 copies = gpu_test_stat (pipeline, "to", "copies");
  gpu_test_stop (pipeline);
  gpu_test_stop (reference);
  return (gdouble) copies / n_frames;
}

GST_START_TEST (test_decoded_clips_are_inverted_exactly)
{
  gpu_test_share_devices ();
  /* The 1080p recording is slow on lavapipe. */
  const gchar *clip = gpu_test_cuda () == GPU_TEST_CUDA_REAL ? "recording.mp4" : "h264-360p.mp4";
  fail_unless_equals_float (invert_clip (gpu_test_decode (clip, "h264", ""), 1), 0);
  fail_unless_equals_float (invert_clip (gpu_test_decode (clip, "h264", ""), 3), 0);
  fail_unless_equals_float (invert_clip (gpu_test_decode ("h265-10bit.mp4", "h265", ""), 1), 0);
}
GST_END_TEST;

GST_START_TEST (test_nvdec_coded_size_is_not_the_display_size)
{
  static const gchar *const clips[] = { "h264-360p.mp4", "h264-1080p.mp4" };
  gpu_test_need_real_gpu ();
  gpu_test_share_devices ();
  for (guint i = 0; i < G_N_ELEMENTS (clips); i++) {
    /* With one surface the decoder fills our pool. With more it pushes its own, which we copy. */
    const gchar *filling = gpu_test_decode (clips[i], "h264", "num-output-surfaces=1");
    const gchar *pushing = gpu_test_decode (clips[i], "h264", "num-output-surfaces=8");
    fail_unless_equals_float (invert_clip (filling, 1), 0);
    fail_unless_equals_float (invert_clip (pushing, 1), 1);
  }
}
GST_END_TEST;

#define SOURCE \
  "videotestsrc pattern=ball num-buffers=10 ! video/x-raw,format=I420,width=854,height=480 ! " \
  "cudaupload"

GST_START_TEST (test_nvjpegenc_encodes_our_memory)
{
  gpu_test_need_real_gpu ();
  gpu_test_need_element ("nvjpegenc");
  gpu_test_share_devices ();
  GstElement *reference = gpu_test_launch (SOURCE " ! nvjpegenc ! jpegdec ! " GPU_TEST_APPSINK);
  GstElement *pipeline = gpu_test_launch (
      SOURCE " ! %s ! nvjpegenc ! jpegdec ! " GPU_TEST_APPSINK, gpu_test_bridge (2));
  fail_unless_equals_int (gpu_test_compare_outputs (pipeline, reference, FALSE), 10);
  gpu_test_stop (pipeline);
  gpu_test_stop (reference);
}
GST_END_TEST;

#define CONVERT_TO(format) "cudaconvert ! video/x-raw(memory:CUDAMemory),format=" format

GST_START_TEST (test_cudaconvert_on_either_side)
{
  gpu_test_need_real_gpu ();
  gpu_test_need_element ("cudaconvert");
  gpu_test_share_devices ();
  GstElement *reference =
      gpu_test_launch (SOURCE " ! " CONVERT_TO ("NV12") " ! " CONVERT_TO ("RGBA") " ! " DOWNLOAD);
  GstElement *pipeline = gpu_test_launch (SOURCE
      " ! " CONVERT_TO ("NV12") " ! %s ! " CONVERT_TO ("RGBA") " ! " DOWNLOAD,
      gpu_test_bridge (2));
  fail_unless_equals_int (gpu_test_compare_outputs (pipeline, reference, FALSE), 10);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "to", "copies"), 0);
  gpu_test_stop (pipeline);
  gpu_test_stop (reference);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_decoded_clips_are_inverted_exactly),
    GPU_TEST (test_nvdec_coded_size_is_not_the_display_size),
    GPU_TEST (test_nvjpegenc_encodes_our_memory), GPU_TEST (test_cudaconvert_on_either_side))

/* Shader elements between CUDA elements, with no bridge. */
#include "gputest.h"

#define SOURCE \
  "cudapatternsrc num-buffers=20 delay=2000 ! video/x-raw(ANY),format=%s,width=66,height=50"
#define CHECK "cudapatternsink name=check invert=true async=false"
#define IN_CUDA "video/x-raw(memory:CUDAMemory)"

static gboolean
is_in_cuda (GstElement *element, const gchar *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  fail_unless (caps != NULL);
  return gst_caps_features_contains (gst_caps_get_features (caps, 0), "memory:CUDAMemory");
}

static void
assert_no_cost (GstElement *pipeline)
{
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "shader", "copies"), 0);
  if (gpu_test_shares_semaphores ())
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, "shader", "host-waits"), 0);
}

static void
pass_pattern (GstElement *pipeline)
{
  gpu_test_finish_pattern (pipeline, "check", 20);
  assert_no_cost (pipeline);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_frames_pass_with_no_copy_or_wait)
{
  const gchar *multi = gpu_test_text ("vulkancomputemulti%s", strchr (gpu_test_invert (), ' '));

  gpu_test_share_devices ();
  pass_pattern (gpu_test_launch (SOURCE " ! %s name=shader ! " CHECK, "NV12", gpu_test_invert ()));
  pass_pattern (gpu_test_launch (SOURCE " ! %s name=shader ! " CHECK, "RGBA", multi));
}
GST_END_TEST;

/* These lie in their images in another way than shaders see them, or are rare in CUDA memory. */
GST_START_TEST (test_other_formats_come_out_as_from_system_memory)
{
  static const gchar *const formats[] = { "YV12", "NV21", "Y42B", "I420_10LE", "I420_12LE",
    "I422_10LE", "Y444_10LE", "YUY2", "UYVY", "RGB", "BGR", "ARGB", "ABGR", "BGR10A2_LE", "RGBP" };

  gpu_test_share_devices ();
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    /* cudadownload loses the last sample of an odd row of YUY2. */
    const gboolean in_pairs = g_str_equal (formats[i], "YUY2") || g_str_equal (formats[i], "UYVY");
    const GstVideoInfo info = gpu_test_video_info (gst_video_format_from_string (formats[i]),
        gpu_test_random (1, 200) * (in_pairs ? 2 : 1), gpu_test_random (1, 40));
    const gchar *source = gpu_test_text ("cudapatternsrc num-buffers=2 memory=%s ! %s",
        i % 2 ? "offered" : "own-stream", gpu_test_cuda_caps (&info));
    const gchar *on_host = gpu_test_video_caps (&info);

    gpu_test_note ("%s", source);
    GstElement *pipeline = gpu_test_launch ("%s ! %s ! %s ! cudadownload ! %s ! " GPU_TEST_APPSINK,
        source, gpu_test_invert (), gpu_test_cuda_caps (&info), on_host);
    GstElement *reference =
        gpu_test_launch (GPU_TEST_APPSRC " caps=%s ! %s ! %s ! " GPU_TEST_APPSINK, on_host,
            gpu_test_invert (), on_host);

    for (guint number = 0; number < 2; number++)
      gpu_test_push (reference, "in", gpu_test_pattern_frame (&info, number));
    gpu_test_push_eos (reference, "in");
    gpu_test_compare_outputs (pipeline, reference, FALSE);
    gpu_test_stop (reference);
    gpu_test_stop (pipeline);
    gpu_test_run ("%s ! %s ! cudapatternsink", source, gpu_test_bridge (0));
  }
}
GST_END_TEST;

GST_START_TEST (test_a_format_that_cuda_lacks_goes_by_system_memory)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_GRAY8, 33, 5);

  gpu_test_share_devices ();
  gpu_test_pass_noise (
      gpu_test_text (
          "%s ! capsfilter caps=\"" IN_CUDA ",format=GRAY8;video/x-raw\"", gpu_test_invert ()),
      &info, TRUE);
}
GST_END_TEST;

GST_START_TEST (test_vulkanplacebo_passes_frames_likewise)
{
  gpu_test_need_element ("vulkanplacebo");
  gpu_test_share_devices ();
  GstElement *reference = gpu_test_launch (SOURCE " ! cudadownload ! video/x-raw ! vulkanplacebo ! "
                                                  "video/x-raw ! " GPU_TEST_APPSINK,
      "NV12");
  GstElement *pipeline = gpu_test_launch (SOURCE
      " ! vulkanplacebo name=shader ! " IN_CUDA " ! cudadownload ! video/x-raw ! " GPU_TEST_APPSINK,
      "NV12");

  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 66, 50);
  for (guint number = 0; number < 20; number++) {
    g_autoptr (GstBuffer) actual = gpu_test_pull_buffer (pipeline, "out");
    g_autoptr (GstBuffer) expected = gpu_test_pull_buffer (reference, "out");

    /* Each element dithers in its own way. */
    gpu_test_assert_frame (&info, actual, expected, 1);
  }
  assert_no_cost (pipeline);
  gpu_test_stop (pipeline);
  gpu_test_stop (reference);
}
GST_END_TEST;

GST_START_TEST (test_arrays_pass_likewise)
{
  gpu_test_share_devices ();
  const gchar *shader = gpu_test_temp_file ("not.comp",
      "#version 450\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer A { uint a[]; };\n"
      "void main() { uint i = gl_GlobalInvocationID.x; if (i < a.length()) a[i] = ~a[i]; }\n",
      -1);

  pass_pattern (gpu_test_launch ("cudapatternsrc num-buffers=20 delay=2000 blocksize=4096 ! "
                                 "tensor/strided(memory:CUDAMemory),type=uint32 ! "
                                 "vulkancompute name=shader location=\"%s\" ! " CHECK,
      shader));
}
GST_END_TEST;

/* No CUDA element has a context to give. */
GST_START_TEST (test_caps_alone_ask_for_cuda_memory)
{
  gpu_test_need_cuda ();
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 66, 50);
  const gchar *invert = gpu_test_invert ();

  gpu_test_pass_noise (gpu_test_text ("%s ! " IN_CUDA " ! %s", invert, invert), &info, FALSE);
  gpu_test_assert_all_released ();
}
GST_END_TEST;

GST_START_TEST (test_no_cuda_element_means_no_cuda)
{
  gpu_test_need_test_driver ();
  GstElement *pipeline = gpu_test_launch ("videotestsrc num-buffers=3 ! %s ! queue ! %s ! fakesink",
      gpu_test_invert (), gpu_test_invert ());

  gpu_test_finish (pipeline);
  fail_unless_equals_int64 (gpu_test_driver_count ("live-contexts"), 0);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_a_sink_that_takes_anything_gets_unpadded_rows)
{
  static const gchar *const ways[] = { "queue", "cudadownload", "videoconvert ! cudadownload",
    "tee name=t ! cudaupload ! " CHECK " t." };

  gpu_test_share_devices ();
  for (guint i = 0; i < G_N_ELEMENTS (ways); i++) {
    gpu_test_note ("%s", ways[i]);
    GstElement *pipeline =
        gpu_test_launch (SOURCE " ! %s name=shader ! %s ! " GPU_TEST_APPSINK " async=false", "RGBA",
            gpu_test_invert (), ways[i]);
    g_autoptr (GstBuffer) frame = gpu_test_pull_buffer (pipeline, "out");

    fail_unless (is_in_cuda (gpu_test_element (pipeline, "shader"), "sink"));
    fail_if (is_in_cuda (gpu_test_element (pipeline, "out"), "sink"));
    fail_unless_equals_uint64 (gst_buffer_get_size (frame), (gsize) 66 * 50 * 4);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_another_gpus_neighbours_get_system_memory)
{
  g_setenv ("FAKE_CUDA_OTHER_GPU", "1", TRUE);
  gpu_test_need_test_driver ();
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 66, 50);
  const gchar *invert = gpu_test_invert ();

  gpu_test_pass_noise (gpu_test_text ("cudaupload ! " IN_CUDA " ! cudadownload ! %s ! cudaupload "
                                      "! " IN_CUDA " ! cudadownload",
                           invert),
      &info, TRUE);
  gpu_test_pass_noise (gpu_test_text ("cudaupload ! " IN_CUDA " ! %s", invert), &info, TRUE);
  gpu_test_expect_error (
      gpu_test_parse ("videotestsrc ! %s ! " CHECK, invert), "^(?=.*llvmpipe)(?=.*CUDA)");
  gpu_test_expect_error (gpu_test_parse ("videotestsrc ! %s ! " IN_CUDA " ! fakesink", invert),
      "llvmpipe.*not one of CUDA's GPUs");
}
GST_END_TEST;

/* NVIDIA's decoder and encoder */

#define JPEG "nvjpegenc ! jpegdec ! " GPU_TEST_APPSINK

static const gchar *
need_nvcodec_and_clip (void)
{
  gpu_test_need_real_gpu ();
  gpu_test_need_element ("nvjpegenc");
  return gpu_test_need_clip ("h264-1080p.mp4");
}

/* The same pictures must come by way of system memory. */
static void
compare_with_host (GstElement *pipeline, const gchar *clip)
{
  gpu_test_preroll (pipeline);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (gpu_test_element (pipeline, "shader"), "src");
  g_autoptr (GstCaps) made = gst_pad_get_current_caps (pad);
  GstElement *reference = gpu_test_launch (
      "filesrc location=\"%s\" ! parsebin ! nvh264dec ! video/x-raw ! %s ! video/x-raw,format=%s ! "
      "cudaupload ! " IN_CUDA " ! " JPEG,
      clip, gpu_test_invert (),
      gst_structure_get_string (gst_caps_get_structure (made, 0), "format"));

  fail_unless_equals_int (gpu_test_compare_outputs (pipeline, reference, FALSE), 30);
  gpu_test_stop (reference);
  assert_no_cost (pipeline);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_nvh264dec_to_nvjpegenc)
{
  const gchar *clip = need_nvcodec_and_clip ();

  compare_with_host (
      gpu_test_launch ("filesrc location=\"%s\" ! parsebin ! nvh264dec ! %s name=shader ! " JPEG,
          clip, gpu_test_invert ()),
      clip);
}
GST_END_TEST;

GST_START_TEST (test_decodebin_to_nvjpegenc)
{
  const gchar *clip = need_nvcodec_and_clip ();

  compare_with_host (
      gpu_test_launch (
          "filesrc location=\"%s\" ! decodebin ! %s name=shader ! " JPEG, clip, gpu_test_invert ()),
      clip);
}
GST_END_TEST;

GST_START_TEST (test_playbins_video_filter)
{
  const gchar *clip = need_nvcodec_and_clip ();
  g_autofree gchar *uri = gst_filename_to_uri (clip, NULL);
  GstElement *playbin = gpu_test_parse ("playbin uri=\"%s\"", uri);

  g_object_set (playbin, "video-filter",
      gst_parse_launch (gpu_test_text ("%s name=shader", gpu_test_invert ()), NULL), "video-sink",
      gst_parse_bin_from_description (JPEG, TRUE, NULL), NULL);
  gpu_test_set_state (playbin, GST_STATE_PLAYING);
  compare_with_host (playbin, clip);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_frames_pass_with_no_copy_or_wait),
    GPU_TEST (test_other_formats_come_out_as_from_system_memory),
    GPU_TEST (test_a_format_that_cuda_lacks_goes_by_system_memory),
    GPU_TEST (test_vulkanplacebo_passes_frames_likewise), GPU_TEST (test_arrays_pass_likewise),
    GPU_TEST (test_caps_alone_ask_for_cuda_memory), GPU_TEST (test_no_cuda_element_means_no_cuda),
    GPU_TEST (test_a_sink_that_takes_anything_gets_unpadded_rows),
    GPU_TEST (test_another_gpus_neighbours_get_system_memory),
    GPU_TEST (test_nvh264dec_to_nvjpegenc), GPU_TEST (test_decodebin_to_nvjpegenc),
    GPU_TEST (test_playbins_video_filter))

/* GStreamer's own Vulkan elements next to ours. Before 1.28.3 they mishandle padded strides, so
 * widths here are multiples of 4. */
#include "gputest.h"

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_RGBA,
  GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_RGBx, GST_VIDEO_FORMAT_BGRx };

static void
pass_each_format (const gchar *before, const gchar *after)
{
  g_autofree gchar *plain = g_strdup_printf ("%s ! %s", before, after);
  g_autofree gchar *shaded = g_strdup_printf ("%s ! %s ! %s", before, gpu_test_invert (), after);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const GstVideoInfo info = gpu_test_video_info (formats[i], 324, 50);
    gpu_test_pass_noise (plain, &info, FALSE);
    gpu_test_pass_noise (shaded, &info, TRUE);
  }
}

GST_START_TEST (test_vulkandownload_after_ours)
{
  gpu_test_share_devices ();
  pass_each_format ("cudaupload ! cudatovulkan", "vulkandownload");
}
GST_END_TEST;

GST_START_TEST (test_vulkanupload_before_ours)
{
  /* In 1.24 it refuses planes that share a memory, so there cudadownload fills its pool. */
  const gchar *upload = GST_CHECK_VERSION (1, 26, 0)
      ? "vulkanupload"
      : "cudaupload ! video/x-raw(memory:CUDAMemory) ! cudadownload ! video/x-raw ! vulkanupload";
  gpu_test_share_devices ();
  pass_each_format (upload, "vulkantocuda ! cudadownload");
}
GST_END_TEST;

static GstPadProbeReturn
expect_cuda_had_it (GstPad *pad, GstPadProbeInfo *info, gpointer lead)
{
  fail_unless (g_atomic_int_dec_and_test ((gint *) lead),
      "vulkantocuda still holds a frame whose layout vulkandownload is about to change");
  return GST_PAD_PROBE_OK;
}

/* A held frame could leave on the idle timer's thread, in the middle of that change. */
GST_START_TEST (test_a_frame_shared_with_vulkandownload_is_not_held)
{
  gint lead = 0;
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_parse (
      "cudapatternsrc num-buffers=20 ! video/x-raw(ANY),width=64,height=48 ! cudatovulkan ! %s ! "
      "tee name=t ! vulkantocuda max-in-flight=4 ! cudapatternsink name=check invert=true "
      "async=false t. ! vulkandownload name=stock ! video/x-raw ! fakesink async=false",
      gpu_test_invert ());
  gpu_test_count_buffers (pipeline, "check", "sink", &lead);
  gpu_test_probe (pipeline, "stock", "sink", GST_PAD_PROBE_TYPE_BUFFER, expect_cuda_had_it, &lead);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", 20);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

#define CONVERT \
  "vulkancolorconvert ! video/x-raw(memory:VulkanImage),format=%s ! vulkandownload " \
  "! " GPU_TEST_APPSINK

GST_START_TEST (test_vulkancolorconvert_after_a_late_producer)
{
  /* Each kind of our memory as its input. Its conversion to NV12 is no reference: in 1.28 it
   * writes only a quarter of the chroma. RGBA has BT.709's curve, since 1.24's vulkanupload would
   * put sRGB in an image that is linearised as it is read. */
  static const gchar *const pairs[][2] = { { "NV12", "RGBA" },
    { "RGBA,colorimetry=1:1:5:1", "BGRA" } };
  const guint n_frames = 20;
  gpu_test_share_devices ();

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
    gpu_test_note ("%s to %s", pairs[i][0], pairs[i][1]);
    g_autofree gchar *source = g_strdup_printf (
        "cudapatternsrc num-buffers=%u delay=3000 ! video/x-raw(ANY),format=%s,width=324,height=50",
        n_frames, pairs[i][0]);
    /* One after the other: vulkancolorconvert keeps its uniforms in a static table. */
    GstElement *pipeline = gpu_test_launch (
        "%s ! cudadownload ! video/x-raw ! vulkanupload ! " CONVERT, source, pairs[i][1]);
    g_autoptr (GPtrArray) expected =
        g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
    for (guint number = 0; number < n_frames; number++)
      g_ptr_array_add (expected, gpu_test_pull_buffer (pipeline, "out"));
    gpu_test_stop (pipeline);

    const GstVideoInfo info =
        gpu_test_video_info (gst_video_format_from_string (pairs[i][1]), 324, 50);
    pipeline = gpu_test_launch ("%s ! cudatovulkan ! " CONVERT, source, pairs[i][1]);
    for (guint number = 0; number < n_frames; number++)
      gpu_test_expect_frame (pipeline, &info, expected->pdata[number], FALSE);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_vulkandownload_after_ours), GPU_TEST (test_vulkanupload_before_ours),
    GPU_TEST (test_a_frame_shared_with_vulkandownload_is_not_held),
    GPU_TEST (test_vulkancolorconvert_after_a_late_producer))

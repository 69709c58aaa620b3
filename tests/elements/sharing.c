/* Frames stay right whichever way the GPU lets CUDA share them. */
#include "gputest.h"

#include "gst/gpubridge/internal/cuda/cudatrial.h"

#define N_FRAMES 5
#define SOURCE "cudapatternsrc num-buffers=%d ! video/x-raw(ANY),format=%s,width=%d,height=%d"

/* The first @count imports that the library tries will not work. */
static void
blind_cuda (const gchar *count)
{
  g_setenv ("FAKE_CUDA_BLIND_IMPORTS", count, TRUE);
  gpu_test_need_test_driver ();
  gpu_test_share_devices ();
}

static void
expect_copies (const gchar *format, gint width, gint height, guint per_crossing)
{
  gpu_test_note ("%s %dx%d", format, width, height);
  GstElement *pipeline = gpu_test_launch (SOURCE " ! %s ! cudapatternsink name=check invert=true",
      N_FRAMES, format, width, height, gpu_test_bridge (1));

  gpu_test_finish_pattern (pipeline, "check", N_FRAMES);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "to", "copies"), per_crossing * N_FRAMES);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "from", "copies"), per_crossing * N_FRAMES);
  if (gpu_test_shares_semaphores ())
    fail_unless_equals_uint64 (gpu_test_stat (pipeline, "from", "host-waits"), 0);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_the_last_resort_copies_and_counts)
{
  static const gchar *const formats[] = { "NV12", "P010_10LE", "I420", "Y444_16LE", "RGBA" };

  blind_cuda ("1");
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    expect_copies (formats[i], gpu_test_random (1, 600), gpu_test_random (1, 50), 1);
}
GST_END_TEST;

/* libplacebo submits the shader's batch before CUDA's branch has asked for the frame. */
GST_START_TEST (test_a_mirror_is_current_beside_libplacebo)
{
  gpu_test_need_element ("vulkanplacebo");
  blind_cuda ("1");
  GstElement *pipeline = gpu_test_launch (SOURCE
      " ! cudatovulkan ! %s ! tee name=t ! vulkanplacebo ! fakesink async=false "
      "t. ! vulkantocuda max-in-flight=1 ! cudapatternsink name=check invert=true async=false",
      50, "RGBA", 512, 256, gpu_test_invert ());
  gpu_test_finish_pattern (pipeline, "check", 50);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_with_no_way_at_all_there_is_one_error)
{
  blind_cuda ("1000");
  gpu_test_expect_error (
      gpu_test_parse (SOURCE " ! %s ! fakesink", N_FRAMES, "NV12", 64, 48, gpu_test_bridge (1)),
      "Vulkan does not read the frame that CUDA wrote.*driver");
}
GST_END_TEST;

/* Encoders and CUDA's textures take one pitch and no offsets. */
GST_START_TEST (test_planes_have_one_pitch_and_no_gaps)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I420,
    GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_Y444 };

  if (gpu_test_cuda () != GPU_TEST_CUDA_REAL && !g_getenv ("FAKE_CUDA_NVIDIA_IMAGES"))
    gpu_test_skip ("lavapipe by itself cannot choose a pitch");
  gpu_test_share_devices ();
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    const GstVideoInfo info =
        gpu_test_video_info (formats[f], gpu_test_random (1, 1500), gpu_test_random (1, 50));
    gpu_test_note ("%s", gpu_test_cuda_caps (&info));
    GstElement *pipeline =
        gpu_test_launch ("cudapatternsrc num-buffers=1 ! %s ! %s ! " GPU_TEST_APPSINK,
            gpu_test_cuda_caps (&info), gpu_test_bridge (1));
    g_autoptr (GstBuffer) buffer = gpu_test_pull_buffer (pipeline, "out");
    const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
    gsize end = 0;

    /* NVIDIA's driver chooses the pitch of 16-bit planes itself. Where that does not suit, the
     * frame gets a mirror, which has this layout too. */
    if (gpu_test_cuda () != GPU_TEST_CUDA_REAL || GST_VIDEO_INFO_COMP_DEPTH (&info, 0) == 8) {
      fail_unless (meta->stride[0] % 512 == 0, "the pitch is %d", meta->stride[0]);
      fail_unless_equals_uint64 (gpu_test_stat (pipeline, "from", "copies"), 0);
    }
    for (guint p = 0; p < meta->n_planes; p++) {
      fail_unless_equals_int (meta->stride[p], meta->stride[0]);
      fail_unless_equals_uint64 (meta->offset[p], end);
      fail_unless_equals_uint64 (end % 512, 0);
      end += (gsize) meta->stride[p] * GST_VIDEO_INFO_COMP_HEIGHT (&info, p);
    }
    gst_clear_buffer (&buffer);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

/* lavapipe's own pitch follows each plane's width, so I420 cannot have the one that encoders take.
 */
GST_START_TEST (test_a_layout_that_encoders_cannot_take_is_mirrored)
{
  g_unsetenv ("FAKE_CUDA_NVIDIA_IMAGES");
  blind_cuda ("0");
  expect_copies ("I420", 1024, 16, 0);

  g_autoptr (GstGpuDevice) device = gst_gpu_device_open (NULL, NULL, NULL, NULL);
  device->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  expect_copies ("NV12", 1024, 16, 0);
  expect_copies ("I420", 1024, 16, 1);
}
GST_END_TEST;

GST_START_TEST (test_a_frame_from_before_cuda_came_is_copied)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 64, 48);

  gpu_test_share_devices ();
  GstElement *first = gpu_test_launch (GPU_TEST_APPSRC
      " caps=%s ! %s ! video/x-raw(memory:VulkanImage) ! " GPU_TEST_APPSINK,
      gpu_test_video_caps (&info), gpu_test_invert ());
  GstElement *second = gpu_test_launch (
      GPU_TEST_APPSRC " ! vulkantocuda name=from ! cudadownload ! video/x-raw ! " GPU_TEST_APPSINK);
  g_autoptr (GstGpuDevice) device = gst_gpu_device_open (NULL, NULL, NULL, NULL);

  for (guint number = 0; number < N_FRAMES; number++) {
    g_autoptr (GstBuffer) input = gpu_test_noise_frame (&info, number);
    gpu_test_push (first, "in", gst_buffer_ref (input));

    g_autoptr (GstSample) sample = gpu_test_pull (first, "out");
    g_object_set (gpu_test_element (second, "in"), "caps", gst_sample_get_caps (sample), NULL);
    gpu_test_push (second, "in", gst_buffer_ref (gst_sample_get_buffer (sample)));
    gpu_test_expect_frame (second, &info, input, TRUE);
  }

  const gboolean mirrored = device->frame_kind == GST_GPU_FRAME_MIRRORED;
  fail_unless_equals_uint64 (gpu_test_stat (second, "from", "copies"), mirrored ? 1 + N_FRAMES : 1);
  gpu_test_stop (second);
  gpu_test_stop (first);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_the_last_resort_copies_and_counts),
    GPU_TEST (test_a_mirror_is_current_beside_libplacebo),
    GPU_TEST (test_with_no_way_at_all_there_is_one_error),
    GPU_TEST (test_planes_have_one_pitch_and_no_gaps),
    GPU_TEST (test_a_layout_that_encoders_cannot_take_is_mirrored),
    GPU_TEST (test_a_frame_from_before_cuda_came_is_copied))

#include "gputest.h"

#define N_NOISE_FRAMES 3

static GstElement *keeper;

static void
release_devices (void)
{
  gpu_test_supply_context (NULL);
  gpu_test_stop (g_steal_pointer (&keeper));
  gpu_test_assert_all_released ();
}

void
gpu_test_share_devices (void)
{
  gpu_test_need_cuda ();
  keeper = gpu_test_parse ("cudatovulkan name=keeper ! fakesink");
  gpu_test_set_state (keeper, GST_STATE_READY);

  g_autoptr (GstPad) pad = gst_element_get_static_pad (gpu_test_element (keeper, "keeper"), "sink");
  g_autoptr (GstQuery) query = gst_query_new_context ("gst.cuda.context");
  GstContext *context;
  fail_unless (gst_pad_query (pad, query), "cudatovulkan does not share its CUDA context");
  gst_query_parse_context (query, &context);
  gpu_test_supply_context (context);
  gpu_test_at_end (release_devices);
}

const gchar *
gpu_test_invert (void)
{
  return gpu_test_text ("vulkancompute planes=each location=\"%s\"",
      gpu_test_data_file ("tests/support/shaders/invert-plane.comp"));
}

const gchar *
gpu_test_invert_slowly (void)
{
  return gpu_test_text ("vulkancompute planes=each location=\"%s\" params=\"rounds=%u,keep=0\"",
      gpu_test_data_file ("tests/support/shaders/invert-plane-slowly.comp"),
      gpu_test_cuda () == GPU_TEST_CUDA_REAL ? 100000 : 1000);
}

const gchar *
gpu_test_bridge (guint n_shaders)
{
  g_autoptr (GString) shaders = g_string_new (NULL);
  for (guint i = 0; i < n_shaders; i++)
    g_string_append_printf (shaders, "%s name=shader%u ! ", gpu_test_invert (), i);
  return gpu_test_text ("cudatovulkan name=to ! %svulkantocuda name=from", shaders->str);
}

const gchar *
gpu_test_decode (const gchar *clip, const gchar *codec, const gchar *nvdec_properties)
{
  const gchar *source =
      gpu_test_text ("filesrc location=\"%s\" ! parsebin", gpu_test_need_clip (clip));
  if (gpu_test_cuda () == GPU_TEST_CUDA_REAL)
    return gpu_test_text ("%s ! nv%sdec %s", source, codec, nvdec_properties);

  gpu_test_need_element (gpu_test_text ("avdec_%s", codec));
  return gpu_test_text ("%s ! avdec_%s ! videoconvert ! video/x-raw,format=%s ! cudaupload", source,
      codec, strstr (clip, "10bit") ? "P010_10LE" : "NV12");
}

void
gpu_test_set_input (GstElement *pipeline, const GstVideoInfo *info)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (gpu_test_video_caps (info));
  g_object_set (gpu_test_element (pipeline, "in"), "caps", caps, NULL);
}

void
gpu_test_expect_frame (
    GstElement *pipeline, const GstVideoInfo *info, GstBuffer *input, gboolean inverted)
{
  g_autoptr (GstBuffer) output = gpu_test_pull_buffer (pipeline, "out");
  g_autoptr (GstBuffer) expected =
      inverted ? gpu_test_inverted_frame (info, input) : gst_buffer_ref (input);
  gpu_test_assert_frame (info, output, expected, 0);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (output), GST_BUFFER_PTS (input));
}

void
gpu_test_pass_noise (const gchar *elements, const GstVideoInfo *info, gboolean inverted)
{
  const gchar *caps = gpu_test_video_caps (info);
  gpu_test_note ("%s through %s", caps, elements);
  GstElement *pipeline = gpu_test_launch (
      GPU_TEST_APPSRC " caps=%s ! %s ! %s ! " GPU_TEST_APPSINK, caps, elements, caps);

  for (guint number = 0; number < N_NOISE_FRAMES; number++)
    gpu_test_push (pipeline, "in", gpu_test_noise_frame (info, number));
  gpu_test_push_eos (pipeline, "in");
  for (guint number = 0; number < N_NOISE_FRAMES; number++) {
    g_autoptr (GstBuffer) input = gpu_test_noise_frame (info, number);
    gpu_test_expect_frame (pipeline, info, input, inverted);
  }
  gpu_test_finish (pipeline);
  gpu_test_stop (pipeline);
}

guint
gpu_test_compare_outputs (GstElement *pipeline, GstElement *reference, gboolean inverted)
{
  for (guint count = 0;; count++) {
    g_autoptr (GstSample) sample = gpu_test_pull (reference, "out");
    if (!sample) {
      fail_unless (gpu_test_pull (pipeline, "out") == NULL, "more than %u frames came", count);
      fail_unless (count > 0, "the reference has no frames");
      return count;
    }
    GstVideoInfo info;
    fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
    gpu_test_expect_frame (pipeline, &info, gst_sample_get_buffer (sample), inverted);
  }
}

void
gpu_test_finish_pattern (GstElement *pipeline, const gchar *sink, guint n_buffers)
{
  gpu_test_finish (pipeline);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, sink, "buffers"), n_buffers);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, sink, "jumps"), 0);
}

void
gpu_test_add_decoy (void)
{
  const gboolean real = gpu_test_cuda () == GPU_TEST_CUDA_REAL;
  g_autofree gchar *manifest =
      g_strdup_printf ("{ \"file_format_version\": \"1.0.0\", "
                       "\"ICD\": { \"library_path\": \"%s\", \"api_version\": \"1.3.0\" } }",
          g_getenv ("GPUBRIDGE_DECOY"));

  g_setenv ("GPUBRIDGE_DECOY_OF", real ? "libGLX_nvidia.so.0" : "libvulkan_lvp.so", TRUE);
  /* The name passes the filter that keeps the tests on lavapipe. */
  g_setenv ("VK_ADD_DRIVER_FILES", gpu_test_temp_file ("decoy_lvp_icd.json", manifest, -1), TRUE);
}

/* A stock Vulkan element that is linked while playing. Its first frames were made when only our
 * elements followed. */
#include "gputest.h"

#include "gst/gpubridge/internal/memory/vkmemory.h"

#define N_FRAMES 20
#define FIRST_SHARED 10
#define FRAME "video/x-raw(memory:CUDAMemory),format=RGBA,width=64,height=48"
#define FROM_CUDA "! " FRAME " ! cudatovulkan"

/* The element is started well ahead, since that takes long enough for a timer to submit our work.
 * Without a neighbour it would open a device of its own. */
static GstPadProbeReturn
link_stock_branch (GstPad *pad, GstPadProbeInfo *info, gpointer pipeline)
{
  GstElement *tee = gpu_test_element (pipeline, "t"), *stock = gpu_test_element (pipeline, "stock");
  const guint64 number = GST_BUFFER_OFFSET (info->data);

  if (number == 0) {
    fail_unless (gst_element_link (tee, stock));
    gst_element_set_locked_state (stock, FALSE);
    fail_unless (gst_element_sync_state_with_parent (stock));

    g_autoptr (GstPad) branch = gst_pad_get_peer (stock->sinkpads->data);
    gst_element_release_request_pad (tee, branch);
  } else if (number == FIRST_SHARED) {
    fail_if (gst_gpu_vk_memory_get_allocation (info->data)->owner & GST_GPU_OWNER_UNTRACKED,
        "batching has not resumed since the branch was removed");
    fail_unless (gst_element_link (tee, stock));
  }
  return GST_PAD_PROBE_OK;
}

/* @after_source ends in Vulkan memory. */
static GstElement *
parse (const gchar *after_source, gboolean inverted)
{
  return gpu_test_parse (
      "cudapatternsrc num-buffers=%d delay=2000 %s ! tee name=t ! "
      "vulkantocuda max-in-flight=32 ! cudapatternsink name=check invert=%d async=false "
      "vulkandownload name=stock ! video/x-raw ! " GPU_TEST_APPSINK " async=false",
      N_FRAMES, after_source, inverted);
}

static void
link_while_playing (GstElement *pipeline, gboolean inverted)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 64, 48);

  gst_element_set_locked_state (gpu_test_element (pipeline, "stock"), TRUE);
  gpu_test_probe (pipeline, "t", "sink", GST_PAD_PROBE_TYPE_BUFFER, link_stock_branch, pipeline);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  for (guint number = FIRST_SHARED; number < N_FRAMES; number++) {
    g_autoptr (GstBuffer) output = gpu_test_pull_buffer (pipeline, "out");
    g_autoptr (GstBuffer) pattern = gpu_test_pattern_frame (&info, number);
    g_autoptr (GstBuffer) inverse = gpu_test_inverted_frame (&info, pattern);

    gpu_test_note ("frame %u", number);
    gpu_test_assert_frame (&info, output, inverted ? inverse : pattern, 0);
  }
  gpu_test_finish_pattern (pipeline, "check", N_FRAMES);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_after_cuda)
{
  gpu_test_share_devices ();
  link_while_playing (parse (FROM_CUDA, FALSE), FALSE);
}
GST_END_TEST;

GST_START_TEST (test_after_a_shader)
{
  gpu_test_share_devices ();
  link_while_playing (parse (gpu_test_text (FROM_CUDA " ! %s", gpu_test_invert ()), TRUE), TRUE);
}
GST_END_TEST;

GST_START_TEST (test_after_several_inputs)
{
  const gchar *properties = strchr (gpu_test_invert (), ' ');

  gpu_test_share_devices ();
  link_while_playing (
      parse (gpu_test_text (FROM_CUDA " ! vulkancomputemulti %s", properties), TRUE), TRUE);
}
GST_END_TEST;

/* lavapipe gives the right pixels in any layout. */
static GstPadProbeReturn
expect_general_layout (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *shared = gst_buffer_get_parent_buffer_meta (info->data)->buffer;
  const GstVulkanImageMemory *image = (GstVulkanImageMemory *) gst_buffer_peek_memory (shared, 0);

  fail_unless_equals_int (image->barrier.image_layout, VK_IMAGE_LAYOUT_GENERAL);
  return GST_PAD_PROBE_OK;
}

/* The long delay keeps that branch's timer out of it. */
GST_START_TEST (test_beside_a_branch_that_holds_the_frame)
{
  gpu_test_share_devices ();
  GstElement *pipeline =
      parse (gpu_test_text ("is-live=true ! " FRAME ",framerate=200/1 ! cudatovulkan ! %s ! "
                            "tee name=early ! vulkantocuda max-in-flight=32 max-delay=1000000000 ! "
                            "cudapatternsink name=held invert=true async=false early.",
                 gpu_test_invert ()),
          TRUE);
  gpu_test_probe (pipeline, "held", "sink", GST_PAD_PROBE_TYPE_BUFFER, expect_general_layout, NULL);
  link_while_playing (pipeline, TRUE);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_after_cuda), GPU_TEST (test_after_a_shader),
    GPU_TEST (test_after_several_inputs), GPU_TEST (test_beside_a_branch_that_holds_the_frame))

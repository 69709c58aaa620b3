/* How much GPU memory a stream takes, and how it gets by with less. Needs the test driver. */
#include "apptest.h"

#include "tests/fakecuda/fakecuda.h"

#include <gst/check/gstharness.h>

#define MIB ((gint64) 1 << 20)
#define N_FRAMES 40
/* Of 1 MiB. */
#define FRAMES "video/x-raw(memory:CUDAMemory),format=RGBA,width=512,height=512"
/* Longer than most machines take to fill the memory, and shorter than a pool waits for it. */
#define PATIENT "max-delay=300000000"

static void
limit_memory (gint64 bytes)
{
  __typeof__ (fake_cuda_limit_memory) *limit = gpu_test_driver_function ("fake_cuda_limit_memory");
  limit (bytes);
}

static GstElement *
parse_trip (guint n_shaders, const gchar *rest)
{
  return gpu_test_parse ("cudapatternsrc is-live=true num-buffers=%d ! " FRAMES
                         ",framerate=1000/1 ! %s %s ! cudapatternsink name=sink invert=%d",
      N_FRAMES, gpu_test_bridge (n_shaders), rest, n_shaders % 2);
}

static gboolean
was_short_since (gint64 refusals)
{
  return gpu_test_driver_count ("refused-vulkan-memory") > refusals;
}

/* On a slow machine the delay ends before the memory does. The queue then keeps the frames. */
static GstPadProbeReturn
block_until_short (GstPad *pad, GstPadProbeInfo *info, gpointer refusals)
{
  const gint64 deadline = g_get_monotonic_time () + 30 * G_TIME_SPAN_SECOND;

  while (!was_short_since (*(const gint64 *) refusals) && g_get_monotonic_time () < deadline)
    g_usleep (1000);
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (test_a_stream_gets_by_on_little_memory)
{
  gpu_test_need_test_driver ();
  gpu_test_share_devices ();
  limit_memory (14 * MIB);

  for (guint n_shaders = 0; n_shaders <= 2; n_shaders++) {
    gint64 refusals = gpu_test_driver_count ("refused-vulkan-memory");
    GstElement *pipeline = parse_trip (n_shaders, PATIENT " ! queue max-size-bytes=0");

    gpu_test_note ("%u shaders", n_shaders);
    gpu_test_probe (
        pipeline, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, block_until_short, &refusals);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    gpu_test_finish_pattern (pipeline, "sink", N_FRAMES);
    fail_unless (was_short_since (refusals), "it was not short");
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_hoarding_more_than_there_is_gives_the_remedy)
{
  gpu_test_need_test_driver ();
  gpu_test_share_devices ();
  limit_memory (14 * MIB);
  gpu_test_expect_error (parse_trip (1, "! queue min-threshold-buffers=30 max-size-bytes=0"),
      "Out of GPU memory.*shorten queues");
}
GST_END_TEST;

GST_START_TEST (test_idle_arrays_make_room_for_a_larger_one)
{
  gpu_test_need_test_driver ();
  gpu = OK (gst_gpu_context_new (NULL, &error));
  limit_memory (30 * MIB);
  for (gsize mib = 1; mib <= 16; mib *= 2) {
    GstGpuArrayInfo info;

    gst_gpu_array_info_init (&info, GST_GPU_ARRAY_TYPE_UINT8, 0, NULL);
    gst_sample_unref (
        OK (gst_gpu_array_new (gpu, &info, NULL, mib * MIB, GST_GPU_LOCATION_VULKAN, &error)));
  }
  fail_unless (was_short_since (0), "it was not short");
  g_object_unref (gpu);
}
GST_END_TEST;

GST_START_TEST (test_a_context_lets_go_of_pipelines_that_have_ended)
{
  gpu_test_need_test_driver ();
  gpu = OK (gst_gpu_context_new (NULL, &error));
  for (guint n = 0; n < 6; n++) {
    GstElement *pipeline = launch ("vulkantocuda");

    gst_sample_unref (pass (pipeline, new_sequence (0, 10, GST_GPU_LOCATION_VULKAN)));
    gpu_test_stop (pipeline);
  }
  fail_unless (gpu_test_driver_count ("live-contexts") <= 2);
  g_object_unref (gpu);
}
GST_END_TEST;

static GstBufferPool *
take_offered_pool (GstHarness *harness)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool;

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

/* The most GPU memory in use while frames that nobody fills cross and come back. */
static gint64
most_memory (gint width, gint height)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, width, height);
  g_autofree gchar *elements = g_strdup_printf (
      "cudatovulkan ! vulkancompute location=%s ! vulkantocuda max-delay=1000000000",
      gpu_test_temp_file ("one-pixel.comp",
          "//gst:pass main over 1\n//gst:overwrites\nuniform sampler2D a; uniform image2D b;\n"
          "void main () { imageStore (b, ivec2 (0), texelFetch (a, ivec2 (0), 0)); }\n",
          -1));
  GstHarness *harness = gst_harness_new_parse (elements);
  gint64 most = 0;

  gst_harness_set_drop_buffers (harness, TRUE);
  gst_harness_set_src_caps_str (harness, gpu_test_cuda_caps (&info));
  g_autoptr (GstBufferPool) pool = take_offered_pool (harness);
  for (guint n = 0; n < N_FRAMES; n++) {
    GstBuffer *frame;

    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &frame, NULL), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_push (harness, frame), GST_FLOW_OK);
    most = MAX (most, gpu_test_footprint ().gpu_bytes);
  }
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (harness);
  return most;
}

GST_START_TEST (test_the_default_depth_takes_at_most_1_gib)
{
  gpu_test_need_test_driver ();
  for (gint scale = 1; scale <= 2; scale++) {
    const gint mib = (gint) (most_memory (3840 * scale, 2160 * scale) / MIB);

    fail_unless (mib > 350 && mib < 1024, "%dK takes %d MiB", 4 * scale, mib);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_stream_gets_by_on_little_memory),
    GPU_TEST (test_hoarding_more_than_there_is_gives_the_remedy),
    GPU_TEST (test_idle_arrays_make_room_for_a_larger_one),
    GPU_TEST (test_a_context_lets_go_of_pipelines_that_have_ended),
    GPU_TEST (test_the_default_depth_takes_at_most_1_gib))

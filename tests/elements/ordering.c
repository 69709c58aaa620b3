/* Nobody reads too early or writes too soon, and nothing waits for ever. */
#include "gputest.h"

#include <gst/gpubridge/gpubridge.h>

#define SMALL "video/x-raw(memory:CUDAMemory),format=RGBA,width=64,height=48"
/* More than any pool holds, so that memory is used again while the slow side is behind. */
#define N_FRAMES 250

static void
finish_both_branches (GstElement *pipeline)
{
  gpu_test_finish_pattern (pipeline, "slow", N_FRAMES);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "fast", "buffers"), N_FRAMES);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_memory_is_not_reused_while_a_shader_reads)
{
  gpu_test_share_devices ();
  for (guint own = 0; own < 2; own++) {
    gpu_test_note ("own memory: %u", own);
    finish_both_branches (gpu_test_launch (
        "cudapatternsrc num-buffers=%u pool-size=2 memory=%s ! " SMALL " ! cudatovulkan ! "
        "tee name=t ! queue ! %s ! vulkantocuda ! cudapatternsink name=slow invert=true "
        "t. ! queue ! vulkantocuda ! cudapatternsink name=fast",
        N_FRAMES, own ? "own-stream" : "offered", gpu_test_invert_slowly ()));
  }
}
GST_END_TEST;

GST_START_TEST (test_memory_is_not_reused_while_cuda_reads)
{
  gpu_test_share_devices ();
  for (guint n_shaders = 0; n_shaders < 2; n_shaders++) {
    gpu_test_note ("%u shaders", n_shaders);
    finish_both_branches (gpu_test_launch (
        "cudapatternsrc num-buffers=%u ! " SMALL " ! cudatovulkan ! %s ! tee name=t "
        "t. ! queue ! vulkantocuda ! cudapatternsink name=slow invert=%u delay=3000 "
        "t. ! queue ! vulkantocuda ! cudapatternsink name=fast invert=%u offer-stream=false",
        N_FRAMES, n_shaders ? gpu_test_invert () : "identity", n_shaders, n_shaders));
  }
}
GST_END_TEST;

/* Each event begins untracked access to the frames under way, which other threads use and free. */
GST_START_TEST (test_reconfiguring_from_another_thread_spoils_no_frame)
{
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_launch (
      "cudapatternsrc num-buffers=%u ! " SMALL " ! cudatovulkan ! queue ! %s ! tee name=t "
      "t. ! queue ! vulkantocuda ! cudapatternsink name=slow invert=true delay=1000 "
      "t. ! queue ! vulkantocuda ! cudapatternsink name=fast invert=true",
      N_FRAMES, gpu_test_invert ());
  GstPad *pad = gpu_test_element (pipeline, "t")->sinkpads->data;

  for (guint i = 0; i < 100; i++) {
    g_usleep (gpu_test_random (0, 10000));
    gst_pad_push_event (pad, gst_event_new_reconfigure ());
  }
  finish_both_branches (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_a_late_producer_is_waited_for)
{
  static const gchar *const memories[] = { "offered", "own-stream", "default-stream" };
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 64, 48);
  const guint n_frames = 5;
  gpu_test_share_devices ();

  for (guint i = 0; i < G_N_ELEMENTS (memories); i++) {
    gpu_test_note ("%s memory", memories[i]);
    g_autofree gchar *source =
        g_strdup_printf ("cudapatternsrc num-buffers=%u delay=20000 memory=%s ! %s", n_frames,
            memories[i], gpu_test_cuda_caps (&info));
    for (guint n = 0; n < 2; n++)
      gpu_test_run ("%s ! %s ! cudapatternsink invert=%u", source, gpu_test_bridge (n), n);

    GstElement *pipeline = gpu_test_launch (
        "%s ! cudatovulkan ! %s ! video/x-raw ! " GPU_TEST_APPSINK, source, gpu_test_invert ());
    for (guint number = 0; number < n_frames; number++) {
      g_autoptr (GstBuffer) input = gpu_test_pattern_frame (&info, number);
      GST_BUFFER_PTS (input) = number * GST_BUFFER_DURATION (input);
      gpu_test_expect_frame (pipeline, &info, input, TRUE);
    }
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

typedef struct {
  /* From each semaphore to its latest buffer, whose meta keeps the handle in use. */
  GHashTable *latest;
  guint n_falls;
} Timelines;

static GstPadProbeReturn
watch_timelines (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Timelines *timelines = data;
  const GstGpuSyncMeta *meta = gst_buffer_get_gpu_sync_meta (probe->data);
  if (!meta)
    return GST_PAD_PROBE_OK;

  GstBuffer *before = g_hash_table_lookup (timelines->latest, (gpointer) meta->semaphore);
  if (before && gst_buffer_get_gpu_sync_meta (before)->value > meta->value)
    timelines->n_falls++;
  g_hash_table_insert (timelines->latest, (gpointer) meta->semaphore, gst_buffer_ref (probe->data));
  return GST_PAD_PROBE_OK;
}

static void
wait_for_frames (GstElement *pipeline, guint count)
{
  gpu_test_preroll (pipeline);
  const guint64 wanted = gpu_test_stat (pipeline, "check", "buffers") + count;
  while (gpu_test_stat (pipeline, "check", "buffers") < wanted) {
    gpu_test_preroll (pipeline);
    g_usleep (1000);
  }
}

static void
seek_and_cycle (const gchar *between)
{
  gpu_test_note ("with %s", between);
  GstElement *pipeline =
      gpu_test_parse ("cudapatternsrc ! " SMALL " ! cudatovulkan name=to ! %s ! "
                      "%s name=shader ! %s ! vulkantocuda ! cudapatternsink name=check invert=true",
          between, gpu_test_invert (), between);
  static const gchar *const watched[] = { "to", "shader" };
  Timelines timelines[G_N_ELEMENTS (watched)] = { 0 };
  for (guint i = 0; i < G_N_ELEMENTS (watched); i++) {
    timelines[i].latest =
        g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) gst_mini_object_unref);
    gpu_test_probe (
        pipeline, watched[i], "src", GST_PAD_PROBE_TYPE_BUFFER, watch_timelines, &timelines[i]);
  }

  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 100; i++) {
    wait_for_frames (pipeline, gpu_test_random (0, 3));
    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, gpu_test_random (0, 1000) * GST_SECOND));
  }
  /* Stopped during a seek, a leaky queue may report an error, among stock elements too. */
  gpu_test_preroll (pipeline);
  for (guint i = 0; i < 20; i++) {
    gpu_test_set_state (pipeline, GST_STATE_READY);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    wait_for_frames (pipeline, gpu_test_random (0, 3));
  }
  gpu_test_halt_promptly (pipeline);
  gpu_test_stop (pipeline);

  for (guint i = 0; i < G_N_ELEMENTS (watched); i++) {
    /* Without shared semaphores CUDA has no timeline. */
    fail_unless (
        g_hash_table_size (timelines[i].latest) > 0 || (i == 0 && !gpu_test_shares_semaphores ()),
        "no buffer after %s had a sync meta", watched[i]);
    fail_unless_equals_int (timelines[i].n_falls, 0);
    g_hash_table_unref (timelines[i].latest);
  }
}

GST_START_TEST (test_timelines_only_rise)
{
  gpu_test_share_devices ();
  seek_and_cycle ("identity");
  seek_and_cycle ("queue leaky=downstream max-size-buffers=2");
}
GST_END_TEST;

#define HOARD "queue min-threshold-buffers=30 max-size-bytes=0 max-size-time=0"

GST_START_TEST (test_a_hoarding_queue_does_not_starve_the_pools)
{
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_launch (
      "cudapatternsrc num-buffers=%u ! " SMALL " ! " HOARD " ! cudatovulkan ! " HOARD
      " ! %s ! " HOARD " ! vulkantocuda ! " HOARD " ! cudapatternsink name=check invert=true",
      N_FRAMES, gpu_test_invert ());
  gpu_test_finish_pattern (pipeline, "check", N_FRAMES);
  gpu_test_stop (pipeline);

  const gchar *decoder = gpu_test_decode ("h264-360p.mp4", "h264", "");
  GstElement *reference =
      gpu_test_launch ("%s ! cudadownload ! video/x-raw ! " GPU_TEST_APPSINK, decoder);
  pipeline = gpu_test_launch ("%s ! cudatovulkan ! " HOARD " ! %s ! vulkantocuda ! " HOARD
                              " ! cudadownload ! video/x-raw ! " GPU_TEST_APPSINK,
      decoder, gpu_test_invert ());
  fail_unless_equals_int (gpu_test_compare_outputs (pipeline, reference, TRUE), 30);
  gpu_test_stop (pipeline);
  gpu_test_stop (reference);
}
GST_END_TEST;

GST_START_TEST (test_a_source_may_wait_for_each_result)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_NV12, 64, 48);
  gpu_test_share_devices ();
  for (guint depth = 0; depth <= 8; depth += 8) {
    GstElement *pipeline =
        gpu_test_launch (GPU_TEST_APPSRC " caps=%s ! cudaupload ! %s max-in-flight=%u ! "
                                         "cudadownload ! video/x-raw ! " GPU_TEST_APPSINK,
            gpu_test_video_caps (&info), gpu_test_bridge (1), depth);
    for (guint number = 0; number < 20; number++) {
      g_autoptr (GstBuffer) input = gpu_test_noise_frame (&info, number);
      gpu_test_push (pipeline, "in", gst_buffer_ref (input));
      gpu_test_expect_frame (pipeline, &info, input, TRUE);
    }
    gpu_test_push_eos (pipeline, "in");
    fail_unless (gpu_test_pull (pipeline, "out") == NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_memory_is_not_reused_while_a_shader_reads),
    GPU_TEST (test_memory_is_not_reused_while_cuda_reads),
    GPU_TEST (test_reconfiguring_from_another_thread_spoils_no_frame),
    GPU_TEST (test_a_late_producer_is_waited_for), GPU_TEST (test_timelines_only_rise),
    GPU_TEST (test_a_hoarding_queue_does_not_starve_the_pools),
    GPU_TEST (test_a_source_may_wait_for_each_result))

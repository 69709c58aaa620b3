/* When buffers are held back, and when they and their work are let go. */
#include "gputest.h"

#include "gst/gpubridge/internal/vk/commandqueue.h"
#include "gst/gpubridge/internal/vk/ownership.h"
#include "gst/gpubridge/internal/memory/vkmemory.h"

#define DELAY (30 * GST_MSECOND)
#define N_LIVE_FRAMES 4
#define SMALL "video/x-raw(memory:CUDAMemory),format=RGBA,width=64,height=48"

static GstPadProbeReturn
interrupt (GstPad *pad, GstPadProbeInfo *info, gpointer n_arrived)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  const gint n_sent = (gint) GST_BUFFER_OFFSET (buffer);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  if (n_sent % 6 == 2)
    gst_pad_peer_query (pad, drain);
  else if (n_sent % 6 == 5)
    gst_pad_push_event (pad, gst_event_new_gap (GST_BUFFER_PTS (buffer), 0));
  else
    return GST_PAD_PROBE_OK;
  fail_unless_equals_int (g_atomic_int_get ((gint *) n_arrived), n_sent);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_drain_or_a_gap_lets_all_go)
{
  gint n_arrived = 0;

  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_parse (
      "cudapatternsrc name=source num-buffers=60 ! %s ! cudapatternsink name=check invert=true",
      gpu_test_bridge (1));
  gpu_test_probe (pipeline, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, interrupt, &n_arrived);
  gpu_test_count_buffers (pipeline, "check", "sink", &n_arrived);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", 60);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

#define DISCONT_NUMBER 70

static GstPadProbeReturn
mark_discont (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_BUFFER_OFFSET (info->data) == DISCONT_NUMBER)
    GST_BUFFER_FLAG_SET (info->data, GST_BUFFER_FLAG_DISCONT);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_discont (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  const guint64 number = GST_BUFFER_OFFSET (info->data);

  fail_unless (number == 0 || GST_BUFFER_IS_DISCONT (info->data) == (number == DISCONT_NUMBER),
      "the flag of buffer %u is wrong", (guint) number);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_discontinuity_stays_on_its_buffer)
{
  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_parse ("cudapatternsrc name=source num-buffers=100 ! %s "
                                         "max-in-flight=4 ! cudapatternsink name=check",
      gpu_test_bridge (0));
  gpu_test_probe (pipeline, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, mark_discont, NULL);
  gpu_test_probe (pipeline, "check", "sink", GST_PAD_PROBE_TYPE_BUFFER, check_discont, NULL);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", 100);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

/* EOS may cut the wait of those that are still held short, but never that of the first. */
static GstPadProbeReturn
check_first_age (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  const GstReferenceTimestampMeta *made =
      gst_buffer_get_reference_timestamp_meta (GST_PAD_PROBE_INFO_BUFFER (info), NULL);

  fail_unless (gst_util_get_timestamp () - made->timestamp >= DELAY - GST_MSECOND);
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST (test_max_delay_holds_live_frames_and_is_reported)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime before, after;

  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_parse (
      "cudapatternsrc is-live=true num-buffers=%d ! video/x-raw(ANY),framerate=5/1 ! "
      "%s max-delay=%" G_GINT64_FORMAT " ! cudapatternsink name=check invert=true",
      N_LIVE_FRAMES, gpu_test_bridge (1), DELAY);
  gpu_test_probe (pipeline, "check", "sink", GST_PAD_PROBE_TYPE_BUFFER, check_first_age, NULL);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", N_LIVE_FRAMES);

  fail_unless (gst_element_query (gpu_test_element (pipeline, "shader0"), query));
  gst_query_parse_latency (query, NULL, &before, NULL);
  fail_unless (gst_element_query (gpu_test_element (pipeline, "from"), query));
  gst_query_parse_latency (query, NULL, &after, NULL);
  fail_unless_equals_uint64 (after - before, DELAY);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static gdouble
cpu_seconds (void)
{
  return (gdouble) clock () / CLOCKS_PER_SEC;
}

GST_START_TEST (test_waiting_for_the_gpu_burns_no_cpu)
{
  const guint n_frames = 4, delay = 400000;

  gpu_test_share_devices ();
  GstElement *pipeline = gpu_test_launch ("cudapatternsrc is-live=true delay=%u ! " SMALL
                                          " ! cudatovulkan ! %s ! video/x-raw ! " GPU_TEST_APPSINK,
      delay, gpu_test_invert ());
  gst_buffer_unref (gpu_test_pull_buffer (pipeline, "out"));

  const gdouble before = cpu_seconds ();
  for (guint i = 0; i < n_frames; i++)
    gst_buffer_unref (gpu_test_pull_buffer (pipeline, "out"));
  const gdouble load = (cpu_seconds () - before) * G_USEC_PER_SEC / (n_frames * delay);
  g_print ("# %.1f%% of a core\n", 100 * load);
  fail_unless (load < 0.25, "waiting took %.0f%% of a core", 100 * load);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

/* Under validation no frame is quick enough to earn an early start. So this program replaces GLib's
 * clock with one that a streaming thread can stop. */
static _Thread_local gint64 stopped_at;

gint64
g_get_monotonic_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return stopped_at ?: (gint64) GST_TIME_AS_USECONDS (GST_TIMESPEC_TO_TIME (now));
}

static GstPadProbeReturn
set_clock (GstPad *pad, GstPadProbeInfo *info, gpointer stop)
{
  stopped_at = 0;
  if (stop && GST_IS_BUFFER (info->data))
    stopped_at = g_get_monotonic_time ();
  return GST_PAD_PROBE_OK;
}

/* If @is_quick, no time passes between the source and the element named "check". */
static GstElement *
parse_frames (guint n_frames, gboolean is_quick, const gchar *rest)
{
  GstElement *pipeline = gpu_test_parse ("cudapatternsrc num-buffers=%u delay=2000 ! " SMALL
                                         " ! cudatovulkan name=to ! identity sleep-time=%u ! %s",
      n_frames, is_quick ? 0 : 1000, rest);

  gpu_test_probe (pipeline, "to", "sink", GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, set_clock,
      GINT_TO_POINTER (is_quick));
  gpu_test_probe (pipeline, "check", "sink", GST_PAD_PROBE_TYPE_BUFFER, set_clock, NULL);
  return pipeline;
}

#define N_FRAMES 60

static GstElement *
parse_inversion (gboolean is_quick)
{
  return parse_frames (N_FRAMES, is_quick,
      gpu_test_text ("%s ! vulkantocuda max-in-flight=1 ! cudapatternsink name=check invert=true",
          gpu_test_invert ()));
}

static void
check_inversion (GstElement *pipeline)
{
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", N_FRAMES);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_the_switch_may_start_before_the_shader_is_recorded)
{
  gpu_test_share_devices ();
  check_inversion (parse_inversion (TRUE));

  /* No work follows, and the semaphore must still outlive the wait. */
  GstElement *pipeline =
      parse_frames (2, TRUE, "identity name=check drop-probability=1 ! fakesink async=false");
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  gpu_test_halt_promptly (pipeline);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static GstPadProbeReturn
count_submits_inside (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(gint64 *) count += (GST_PAD_IS_SRC (pad) ? 1 : -1) * gpu_test_driver_count ("vkQueueSubmit");
  return GST_PAD_PROBE_OK;
}

/* An early start is a submit that cudatovulkan makes itself. */
static gint
count_early_starts (gboolean is_quick)
{
  GstElement *pipeline = parse_inversion (is_quick);
  gint64 count = 0;

  gpu_test_probe (pipeline, "to", "sink", GST_PAD_PROBE_TYPE_BUFFER, count_submits_inside, &count);
  gpu_test_probe (pipeline, "to", "src", GST_PAD_PROBE_TYPE_BUFFER, count_submits_inside, &count);
  check_inversion (pipeline);
  gpu_test_note ("%d early starts", (gint) count);
  return count;
}

/* Each frame goes by the one before it, and on a busy machine a timer submits some batches. */
GST_START_TEST (test_only_quick_frames_start_the_switch_early)
{
  gpu_test_need_test_driver ();
  if (!gpu_test_shares_semaphores ())
    gpu_test_skip ("needs shared semaphores");
  gpu_test_share_devices ();
  fail_unless (count_early_starts (TRUE) > N_FRAMES / 2);
  fail_unless (count_early_starts (FALSE) < N_FRAMES / 10);
}
GST_END_TEST;

/* The most jobs that wait for a submit, while a thousand are recorded on a frame of @source. */
static guint64
longest_batch (const gchar *source)
{
  GstElement *pipeline =
      gpu_test_launch ("%s ! video/x-raw(memory:VulkanImage) ! " GPU_TEST_APPSINK, source);
  g_autoptr (GstBuffer) buffer = gpu_test_pull_buffer (pipeline, "out");
  GstGpuAllocation *allocation = gst_gpu_vk_memory_get_allocation (buffer);
  GstGpuDevice *device = allocation->device;
  guint64 longest = 0;

  fail_unless (gst_gpu_ownership_end_untracked (allocation, NULL));
  for (guint i = 0; i < 1000; i++) {
    fail_unless (gst_gpu_ownership_synchronise (allocation, FALSE, NULL));

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->commands->lock);
    longest = MAX (longest, device->commands->last_value - device->timeline->submitted);
  }
  gst_clear_buffer (&buffer);
  gpu_test_stop (pipeline);
  return longest;
}

GST_START_TEST (test_only_cuda_makes_batches_long)
{
  fail_unless_equals_uint64 (
      longest_batch ("videotestsrc num-buffers=1 ! vulkancompute builtin=invert"), 15);
  gpu_test_share_devices ();
  fail_unless (longest_batch ("cudapatternsrc num-buffers=1 ! " SMALL " ! cudatovulkan") > 64);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_only_cuda_makes_batches_long),
    GPU_TEST (test_waiting_for_the_gpu_burns_no_cpu),
    GPU_TEST (test_the_switch_may_start_before_the_shader_is_recorded),
    GPU_TEST (test_only_quick_frames_start_the_switch_early),
    GPU_TEST (test_a_drain_or_a_gap_lets_all_go),
    GPU_TEST (test_a_discontinuity_stays_on_its_buffer),
    GPU_TEST (test_max_delay_holds_live_frames_and_is_reported))

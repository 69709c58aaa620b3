/* Streams that share a device do not hold each other up. */
#include "gputest.h"

#define SMALL "format=RGBA,width=16,height=8"
#define N_LATE_FRAMES 4
#define POOL_SIZE 40

static GstElement *
start_other_stream (gint *n_arrived)
{
  GstElement *pipeline = gpu_test_parse ("videotestsrc ! video/x-raw," SMALL
                                         " ! %s max-in-flight=1 ! fakesink name=sink",
      gpu_test_invert ());

  gpu_test_count_buffers (pipeline, "sink", "sink", n_arrived);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  return pipeline;
}

static GstPadProbeReturn
restart_count (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_set ((gint *) count, 0);
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
note_count (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  gint *counts = data;

  if (GST_BUFFER_OFFSET (info->data) == N_LATE_FRAMES - 1)
    counts[1] = g_atomic_int_get (&counts[0]);
  return GST_PAD_PROBE_OK;
}

/* Behind the late stream's jobs, the other would get a frame or two through for each of those. */
GST_START_TEST (test_a_late_producer_delays_only_its_own_stream)
{
  gint counts[2] = { 0 };

  gpu_test_share_devices ();
  GstElement *other = start_other_stream (counts);
  GstElement *late = gpu_test_parse (
      "cudapatternsrc num-buffers=%d delay=300000 ! video/x-raw(memory:CUDAMemory)," SMALL
      " ! cudatovulkan ! %s max-in-flight=1 ! video/x-raw ! fakesink name=sink",
      N_LATE_FRAMES, gpu_test_invert ());

  gpu_test_probe (late, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, restart_count, counts);
  gpu_test_probe (late, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, note_count, counts);
  gpu_test_set_state (late, GST_STATE_PLAYING);
  gpu_test_finish (late);
  fail_unless (counts[1] > 8 * N_LATE_FRAMES, "only %d frames of the other stream", counts[1]);
  gpu_test_stop (late);
  gpu_test_stop (other);
}
GST_END_TEST;

static GstPadProbeReturn
note_count_once_reused (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  gint *counts = data;

  if (GST_BUFFER_OFFSET (info->data) == POOL_SIZE + 1)
    g_atomic_int_set (&counts[0], 0);
  if (GST_BUFFER_OFFSET (info->data) == POOL_SIZE + 1 + N_LATE_FRAMES)
    counts[1] = g_atomic_int_get (&counts[0]);
  return GST_PAD_PROBE_OK;
}

/* Once the pool has gone round, each job writes a frame that the consumer has yet to read. */
GST_START_TEST (test_a_slow_consumer_delays_only_its_own_stream)
{
  gint counts[2] = { 0 };

  gpu_test_share_devices ();
  GstElement *other = start_other_stream (counts);
  GstElement *slow =
      gpu_test_parse ("cudapatternsrc num-buffers=%d ! video/x-raw(memory:CUDAMemory)," SMALL
                      " ! %s max-in-flight=1 ! video/x-raw(memory:CUDAMemory) ! cudapatternsink "
                      "name=sink invert=true delay=80000",
          POOL_SIZE + 2 + N_LATE_FRAMES, gpu_test_invert ());

  gpu_test_probe (slow, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, note_count_once_reused, counts);
  gpu_test_set_state (slow, GST_STATE_PLAYING);
  gpu_test_finish_pattern (slow, "sink", POOL_SIZE + 2 + N_LATE_FRAMES);
  fail_unless (counts[1] > 4 * N_LATE_FRAMES, "only %d frames of the other stream", counts[1]);
  gpu_test_stop (slow);
  gpu_test_stop (other);
}
GST_END_TEST;

GST_START_TEST (test_a_stream_that_fails_stops_no_other)
{
  gint n_arrived = 0;

  gpu_test_share_devices ();
  GstElement *other = start_other_stream (&n_arrived);
  gpu_test_expect_error (gpu_test_parse ("cudapatternsrc ! %s ! identity error-after=3 ! fakesink",
                             gpu_test_bridge (1)),
      "Failed after");

  const gint before = g_atomic_int_get (&n_arrived);
  for (guint i = 0; i < 6000 && g_atomic_int_get (&n_arrived) < before + 50; i++)
    g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  fail_unless (g_atomic_int_get (&n_arrived) >= before + 50);
  gpu_test_stop (other);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_late_producer_delays_only_its_own_stream),
    GPU_TEST (test_a_slow_consumer_delays_only_its_own_stream),
    GPU_TEST (test_a_stream_that_fails_stops_no_other))

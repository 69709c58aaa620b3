/* After a stop or a flush, each element gives what a new one gives. */
#include "compressed.h"
#include "gputest.h"

#define SINK " ! appsink name=sink sync=false max-buffers=1"
#define FRAMES \
  "videotestsrc pattern=ball num-buffers=8 ! video/x-raw,format=NV12,width=64,height=48"
#define ROWS "arrayparse rows-per-buffer=1"
#define AS_TEXT "vulkancompute builtin=affine ! arrayenc format=text"
#define VALUES "1\n2\n3\n4\n5\n6\n"

/* Each `filesrc` reads VALUES as a .npy, with gzip if gpudecompress follows. */
static GstElement *
parse_file_chain (const gchar *chain)
{
  g_autofree gchar *npy = g_strdup_printf ("\x93NUMPY\1_v_%-117s\n\1\2\3\4\5\6",
      "{'descr': '|u1', 'fortran_order': False, 'shape': (6,), }");
  const gsize size = strlen (npy);
  npy[7] = npy[9] = 0;
  g_auto (Sample) sample = sample_new ();
  sample_add_bytes (&sample, PACK_GZIP, g_bytes_new (npy, size), 0);

  const GByteArray *file = strstr (chain, "gpudecompress") ? sample.file : sample.data;
  return gpu_test_parse ("filesrc name=file location=\"%s\" ! %s" SINK,
      gpu_test_temp_file ("in", file->data, file->len), chain);
}

static const gchar *const file_chains[] = {
  ROWS " ! " AS_TEXT,
  "queue ! " ROWS " ! " AS_TEXT,
  "gpudecompress ! " ROWS " ! " AS_TEXT,
  "gpudecompress ! " ROWS " ! cudatovulkan ! " AS_TEXT,
  "queue ! gpudecompress backend=cpu ! " ROWS
  " ! cudatovulkan ! vulkantocuda ! cudatovulkan ! " AS_TEXT,
};

static GBytes *
play_to_the_end (GstElement *pipeline)
{
  GByteArray *output = g_byte_array_new ();
  GstBuffer *buffer;

  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  while ((buffer = gpu_test_pull_buffer (pipeline, "sink"))) {
    const gsize start = output->len, size = gst_buffer_get_size (buffer);
    g_byte_array_set_size (output, start + size);
    gst_buffer_extract (buffer, 0, output->data + start, size);
    gst_buffer_unref (buffer);
  }
  return g_byte_array_free_to_bytes (output);
}

static void
assert_gives_values (GstElement *pipeline)
{
  g_autoptr (GBytes) output = play_to_the_end (pipeline);
  g_autofree gchar *text = g_strndup (g_bytes_get_data (output, NULL), g_bytes_get_size (output));
  assert_equals_string (text, VALUES);
}

static void
pause_midway (GstElement *pipeline)
{
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 2; i++)
    gst_buffer_unref (gpu_test_pull_buffer (pipeline, "sink"));
}

static gboolean
note_caps (GstElement *element, GstPad *pad, gpointer caps_of_pads)
{
  GstCaps *caps = gst_pad_get_current_caps (pad);
  if (caps)
    g_hash_table_insert (caps_of_pads, pad, caps);
  return TRUE;
}

static void
query_late (gpointer pad, gpointer caps, gpointer unused)
{
  g_autoptr (GstQuery) allocation = gst_query_new_allocation (caps, FALSE);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  gst_pad_query (pad, allocation);
  gst_pad_query (pad, drain);
}

/* A pipeline stops from its sink upwards, and a stopped pad refuses buffers and events but not
 * queries. So an element may be asked by a neighbour that is still running. */
static void
stop_with_late_queries (GstElement *pipeline, GstState state)
{
  g_autoptr (GHashTable) caps_of_pads =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) gst_caps_unref);
  for (const GList *child = GST_BIN_CHILDREN (pipeline); child; child = child->next)
    gst_element_foreach_sink_pad (child->data, note_caps, caps_of_pads);

  gpu_test_set_state (pipeline, GST_STATE_READY);
  /* In READY, appsink still has its buffers and its EOS. */
  gst_element_set_state (gpu_test_element (pipeline, "sink"), GST_STATE_NULL);
  g_hash_table_foreach (caps_of_pads, query_late, NULL);
  gpu_test_set_state (pipeline, state);
}

GST_START_TEST (test_a_file_is_read_again_after_a_stop)
{
  gpu_test_need_cuda ();
  for (guint i = 0; i < G_N_ELEMENTS (file_chains); i++) {
    gpu_test_note ("%s", file_chains[i]);
    GstElement *pipeline = parse_file_chain (file_chains[i]);
    pause_midway (pipeline);
    stop_with_late_queries (pipeline, GST_STATE_READY);
    assert_gives_values (pipeline);
    stop_with_late_queries (pipeline, GST_STATE_NULL);
    assert_gives_values (pipeline);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_are_the_same_after_a_stop)
{
  const gchar *chains[][2] = {
    { "vulkancompute", FRAMES " ! vulkancompute builtin=denoise ! video/x-raw" },
    { "vulkancomputemulti",
        FRAMES " ! m.sink_0 " FRAMES
               " ! m.sink_1 vulkancomputemulti name=m builtin=blend ! video/x-raw" },
    /* Each renderer draws its dither pattern at random. */
    { "vulkanplacebo", FRAMES " ! vulkanplacebo options=dither=no ! video/x-raw" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (chains) && gpu_test_have_element (chains[i][0]); i++) {
    gpu_test_note ("%s", chains[i][0]);
    GstElement *pipeline = gpu_test_parse ("%s" SINK, chains[i][1]);
    g_autoptr (GBytes) fresh = play_to_the_end (pipeline);
    assert_equals_uint64 (g_bytes_get_size (fresh), 8 * 64 * 48 * 3 / 2);
    stop_with_late_queries (pipeline, GST_STATE_READY);
    pause_midway (pipeline);
    stop_with_late_queries (pipeline, GST_STATE_READY);
    g_autoptr (GBytes) again = play_to_the_end (pipeline);
    fail_unless (g_bytes_equal (fresh, again));
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

static void
flush (GstElement *pipeline)
{
  gst_element_send_event (gpu_test_element (pipeline, "file"), gst_event_new_flush_start ());
  gst_element_send_event (gpu_test_element (pipeline, "file"), gst_event_new_flush_stop (TRUE));
}

/* A filesrc that pushes goes on where it was, which is in the middle of the file. */
GST_START_TEST (test_a_pulled_file_is_read_again_after_a_flush)
{
  gpu_test_need_cuda ();
  for (guint i = 0; i < G_N_ELEMENTS (file_chains); i++) {
    if (g_str_has_prefix (file_chains[i], "queue"))
      continue;
    gpu_test_note ("%s", file_chains[i]);
    GstElement *pipeline = parse_file_chain (file_chains[i]);
    pause_midway (pipeline);
    flush (pipeline);
    assert_gives_values (pipeline);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

static GstPadProbeReturn
linger_before_pull (GstPad *pad, GstPadProbeInfo *info, gpointer arrivals)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_DURATION)
    return GST_PAD_PROBE_OK;
  g_async_queue_push (arrivals, pad);
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  return GST_PAD_PROBE_REMOVE;
}

/* The source holds the lock that a pull needs while it sends the end of a flush. */
GST_START_TEST (test_a_flush_just_before_a_pull_does_not_hang)
{
  const gchar *chains[] = { ROWS " ! " AS_TEXT, "gpudecompress ! " ROWS " ! " AS_TEXT };
  for (guint i = 0; i < G_N_ELEMENTS (chains); i++) {
    gpu_test_note ("%s", chains[i]);
    g_autoptr (GAsyncQueue) arrivals = g_async_queue_new ();
    GstElement *pipeline = parse_file_chain (chains[i]);
    gpu_test_probe (
        pipeline, "file", "src", GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, linger_before_pull, arrivals);
    gpu_test_set_state (pipeline, GST_STATE_PAUSED);
    g_async_queue_pop (arrivals);
    flush (pipeline);
    assert_gives_values (pipeline);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

static GstPadProbeReturn
query_before_start (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_STREAM_START) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
    g_autoptr (GstCaps) caps = gst_caps_from_string ("application/octet-stream(memory:CUDAMemory)");
    query_late (peer, caps, NULL);
  }
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_a_query_between_two_streams_does_not_start_one)
{
  gpu_test_need_cuda ();
  GstElement *pipeline =
      parse_file_chain ("gpudecompress name=d ! " ROWS " ! cudatovulkan ! " AS_TEXT);
  pause_midway (pipeline);
  gst_element_send_event (gpu_test_element (pipeline, "file"), gst_event_new_flush_start ());
  gpu_test_probe (
      pipeline, "d", "src", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, query_before_start, NULL);
  gst_element_send_event (gpu_test_element (pipeline, "file"), gst_event_new_flush_stop (TRUE));
  assert_gives_values (pipeline);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_a_file_is_read_again_after_a_stop),
    GPU_TEST (test_frames_are_the_same_after_a_stop),
    GPU_TEST (test_a_pulled_file_is_read_again_after_a_flush),
    GPU_TEST (test_a_flush_just_before_a_pull_does_not_hang),
    GPU_TEST (test_a_query_between_two_streams_does_not_start_one))

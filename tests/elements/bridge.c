/* What goes into cudatovulkan comes out of vulkantocuda: pixels, metadata, and at no cost. */
#include "gputest.h"

static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_NV12,
  GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_P012_LE,
  GST_VIDEO_FORMAT_P016_LE, GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_Y444_16LE, GST_VIDEO_FORMAT_GBR,
  GST_VIDEO_FORMAT_GBR_16LE, GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_RGBx, GST_VIDEO_FORMAT_BGRx };
#define N_COMMON_FORMATS 4

static void
round_trip (const GstVideoInfo *info, guint n_shaders)
{
  g_autofree gchar *elements =
      g_strdup_printf ("cudaupload ! %s ! cudadownload", gpu_test_bridge (n_shaders));
  gpu_test_pass_noise (elements, info, n_shaders % 2 == 1);
}

GST_START_TEST (test_pitch_is_not_taken_from_width)
{
  static const gint sizes[][2] = { { 1366, 768 }, { 854, 480 }, { 321, 241 }, { 2, 2 } };
  gpu_test_share_devices ();
  for (guint f = 0; f < N_COMMON_FORMATS; f++) {
    for (guint s = 0; s < G_N_ELEMENTS (sizes); s++) {
      const GstVideoInfo info = gpu_test_video_info (formats[f], sizes[s][0], sizes[s][1]);
      round_trip (&info, 1);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_every_format_at_random_sizes)
{
  static const gchar *const memories[] = { "offered", "own-stream" };
  gpu_test_share_devices ();
  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    GstVideoInfo info =
        gpu_test_video_info (formats[f], gpu_test_random (1, 700), gpu_test_random (1, 70));
    round_trip (&info, gpu_test_random (0, 1));

    for (guint m = 0; m < G_N_ELEMENTS (memories); m++) {
      info = gpu_test_video_info (formats[f], gpu_test_random (1, 700), gpu_test_random (1, 70));
      gpu_test_note ("%s in %s memory", gpu_test_cuda_caps (&info), memories[m]);
      gpu_test_run ("cudapatternsrc num-buffers=3 memory=%s ! %s ! %s ! cudapatternsink invert=1",
          memories[m], gpu_test_cuda_caps (&info), gpu_test_bridge (1));
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_arrays_cross_at_any_size)
{
  static const guint sizes[] = { 1, 4, 4097, (2 << 20) - 4, (2 << 20) + 4 };
  gpu_test_share_devices ();
  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes); i++) {
    const gchar *memory = i % 2 ? "own-stream" : "offered";
    gpu_test_note ("%u bytes in %s memory", sizes[i / 2], memory);
    GstElement *pipeline = gpu_test_launch (
        "cudapatternsrc num-buffers=16 blocksize=%u memory=%s ! "
        "tensor/strided(memory:CUDAMemory),type=uint8 ! %s ! cudapatternsink name=check",
        sizes[i / 2], memory, gpu_test_bridge (0));
    gpu_test_finish_pattern (pipeline, "check", 16);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

static GstPadProbeReturn
accept_video_meta (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (probe->data, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static void
pass_padded_frame (const gchar *elements, gboolean sink_reads_meta)
{
  const GstVideoInfo info = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 100, 50);
  const GstVideoInfo padded = gpu_test_video_info (GST_VIDEO_FORMAT_RGBA, 256, 50);
  g_autoptr (GstBuffer) input = gpu_test_noise_frame (&padded, 0);
  gst_buffer_add_video_meta_full (input, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_RGBA,
      info.width, info.height, 1, padded.offset, padded.stride);

  gpu_test_note ("%s, %s video meta", elements, sink_reads_meta ? "with" : "without");
  GstElement *pipeline =
      gpu_test_parse (GPU_TEST_APPSRC " ! %s ! video/x-raw ! " GPU_TEST_APPSINK, elements);
  if (sink_reads_meta)
    gpu_test_probe (
        pipeline, "out", "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_video_meta, NULL);
  gpu_test_set_input (pipeline, &info);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_push (pipeline, "in", gst_buffer_ref (input));

  g_autoptr (GstBuffer) output = gpu_test_pull_buffer (pipeline, "out");
  g_autoptr (GstBuffer) as_read = gst_buffer_copy_region (
      output, GST_BUFFER_COPY_MEMORY | (sink_reads_meta ? GST_BUFFER_COPY_META : 0), 0, -1);
  g_autoptr (GstBuffer) expected = gpu_test_inverted_frame (&info, input);
  gpu_test_assert_frame (&info, as_read, expected, 0);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_each_buffer_has_its_own_stride)
{
  gpu_test_share_devices ();
  g_autofree gchar *through_cuda =
      g_strdup_printf ("cudaupload ! %s ! cudadownload", gpu_test_bridge (1));
  for (gboolean with_meta = FALSE; with_meta <= TRUE; with_meta++) {
    pass_padded_frame (through_cuda, with_meta);
    pass_padded_frame (gpu_test_invert (), with_meta);
  }
}
GST_END_TEST;

#define MARKS (GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DELTA_UNIT | GST_VIDEO_BUFFER_FLAG_TFF)

static GstPadProbeReturn
decorate (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstBuffer *buffer = probe->data = gst_buffer_make_writable (probe->data);
  const guint8 number = GST_BUFFER_OFFSET (buffer);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");

  GST_BUFFER_DTS (buffer) = GST_BUFFER_PTS (buffer) + 1;
  GST_BUFFER_OFFSET_END (buffer) = number + 7;
  if (number % 2)
    GST_BUFFER_FLAG_SET (buffer, MARKS);
  gst_buffer_add_reference_timestamp_meta (buffer, clock, number, GST_CLOCK_TIME_NONE);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", number, 2, 3, 4);
  gst_buffer_add_video_caption_meta (buffer, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, &number, 1);
  return GST_PAD_PROBE_OK;
}

static void
assert_decorated (GstBuffer *buffer, guint number)
{
  const GstClockTime duration = GST_SECOND / 30;
  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), number * duration);
  fail_unless_equals_uint64 (GST_BUFFER_DTS (buffer), number * duration + 1);
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (buffer), duration);
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET (buffer), number);
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET_END (buffer), number + 7);
  fail_unless_equals_int_hex (GST_BUFFER_FLAGS (buffer) & MARKS, number % 2 ? MARKS : 0);
  fail_unless_equals_int (GST_BUFFER_IS_DISCONT (buffer), number == 0);

  const GstReferenceTimestampMeta *stamp = gst_buffer_get_reference_timestamp_meta (buffer, NULL);
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (buffer);
  const GstVideoCaptionMeta *caption = gst_buffer_get_video_caption_meta (buffer);
  fail_unless (stamp && stamp->timestamp == number);
  fail_unless (region && region->x == number);
  fail_unless (caption && caption->data[0] == number);
  fail_unless_equals_int (gst_buffer_get_n_meta (buffer, GST_VIDEO_CAPTION_META_API_TYPE), 1);
  fail_unless_equals_int (gst_buffer_get_n_meta (buffer, GST_VIDEO_META_API_TYPE), 1);
}

GST_START_TEST (test_timestamps_flags_and_metas_survive)
{
  const guint n_frames = 100;
  gpu_test_share_devices ();
  for (guint i = 0; i < 4; i++) {
    GstElement *pipeline =
        gpu_test_parse ("cudapatternsrc name=source num-buffers=%u memory=%s ! "
                        "video/x-raw(ANY),width=128,height=16 ! %s ! " GPU_TEST_APPSINK,
            n_frames, i / 2 ? "own-stream" : "offered", gpu_test_bridge (i % 2));
    gpu_test_probe (pipeline, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, decorate, NULL);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    for (guint number = 0; number < n_frames; number++) {
      gpu_test_note ("variant %u, frame %u", i, number);
      g_autoptr (GstBuffer) buffer = gpu_test_pull_buffer (pipeline, "out");
      assert_decorated (buffer, number);
    }
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

static guint64
sum_of_stats (GstElement *pipeline, guint n_shaders, const gchar *field)
{
  guint64 sum = gpu_test_stat (pipeline, "to", field) + gpu_test_stat (pipeline, "from", field);
  for (guint i = 0; i < n_shaders; i++) {
    g_autofree gchar *name = g_strdup_printf ("shader%u", i);
    sum += gpu_test_stat (pipeline, name, field);
  }
  return sum;
}

static void
check_costs (const gchar *memory, guint n_shaders, guint copies_per_frame)
{
  const guint n_frames = 600;
  gpu_test_note ("%s memory, %u shaders", memory, n_shaders);
  GstElement *pipeline = gpu_test_launch (
      "cudapatternsrc num-buffers=%u memory=%s ! video/x-raw(ANY),width=64,height=48 ! %s ! "
      "cudapatternsink name=check invert=%u",
      n_frames, memory, gpu_test_bridge (n_shaders), n_shaders % 2);
  gpu_test_finish_pattern (pipeline, "check", n_frames);

  fail_unless_equals_uint64 (
      sum_of_stats (pipeline, n_shaders, "buffers"), (n_shaders + 2) * (guint64) n_frames);
  fail_unless_equals_uint64 (
      sum_of_stats (pipeline, n_shaders, "copies"), copies_per_frame * (guint64) n_frames);
  /* CUDA sees the pool that it fills and, if there is a shader, the one that it reads. */
  const guint imports = sum_of_stats (pipeline, n_shaders, "imports");
  fail_unless (imports > 0 && imports <= (n_shaders > 0 ? 2 : 1) * GPU_TEST_LARGEST_POOL,
      "there were %u imports", imports);
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "check", "host-waits"), 0);
  fail_unless_equals_int (
      sum_of_stats (pipeline, n_shaders, "host-waits") == 0, gpu_test_shares_semaphores ());
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_crossing_neither_copies_nor_waits)
{
  gpu_test_share_devices ();
  check_costs ("offered", 0, 0);
  check_costs ("offered", 1, 0);
  check_costs ("offered", 3, 0);
  check_costs ("own-stream", 1, 1);
}
GST_END_TEST;

/* A wait that the elements forget to count is still one to the driver. */
GST_START_TEST (test_the_driver_sees_no_wait_for_each_frame)
{
  gpu_test_need_test_driver ();
  if (!gpu_test_shares_semaphores ())
    gpu_test_skip ("needs shared semaphores");
  gpu_test_share_devices ();
  for (guint copies = 0; copies <= 1; copies++) {
    const gint64 before = gpu_test_driver_count ("host-waits");
    check_costs (copies ? "own-stream" : "offered", 1, copies);
    /* There are a few at the start and at EOS. */
    fail_unless (gpu_test_driver_count ("host-waits") - before < 20);
  }
}
GST_END_TEST;

typedef struct {
  gint n_sent, n_arrived, n_late;
} Traffic;

static GstPadProbeReturn
count_traffic (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Traffic *traffic = data;
  if (GST_PAD_IS_SINK (pad))
    g_atomic_int_inc (&traffic->n_arrived);
  else if (traffic->n_sent++ != g_atomic_int_get (&traffic->n_arrived))
    traffic->n_late++;
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_live_frames_are_not_held_back)
{
  gpu_test_share_devices ();
  /* So fast that no timer can pass a held frame on before the next one comes. */
  GstElement *pipeline = gpu_test_parse (
      "cudapatternsrc name=source is-live=true num-buffers=50 ! "
      "video/x-raw(ANY),framerate=100000/1 ! %s ! cudapatternsink name=check invert=true",
      gpu_test_bridge (1));
  Traffic traffic = { 0 };
  gpu_test_probe (pipeline, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, count_traffic, &traffic);
  gpu_test_probe (pipeline, "check", "sink", GST_PAD_PROBE_TYPE_BUFFER, count_traffic, &traffic);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish_pattern (pipeline, "check", 50);
  fail_unless_equals_int (traffic.n_late, 0);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_pitch_is_not_taken_from_width),
    GPU_TEST (test_every_format_at_random_sizes), GPU_TEST (test_arrays_cross_at_any_size),
    GPU_TEST (test_each_buffer_has_its_own_stride),
    GPU_TEST (test_timestamps_flags_and_metas_survive),
    GPU_TEST (test_crossing_neither_copies_nor_waits),
    GPU_TEST (test_the_driver_sees_no_wait_for_each_frame),
    GPU_TEST (test_live_frames_are_not_held_back))

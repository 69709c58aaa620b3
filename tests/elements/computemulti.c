/* vulkancomputemulti: which buffers go together, and how streams end. */
#include "computetest.h"

#include <gst/app/gstappsink.h>

#define THREE_ARRAYS BUFFER (0, "uint a[]") BUFFER (1, "uint b[]") BUFFER (2, "uint c[]")
#define SUBTRACT GLSL_ARRAY (THREE_ARRAYS, "c[i] = a[i] - b[i];")
/* Red from the first input, green from the second. */
#define COMBINE \
  GLSL_IMAGE (IMAGE (0, a) IMAGE (1, b) IMAGE (2, c), \
      "imageStore (c, p, vec4 (imageLoad (a, p).r, imageLoad (b, ivec2 (0)).r, 0, 1));")
#define PIXEL(rate) "video/x-raw,format=RGBA,width=1,height=1,framerate=" #rate "/1"

static GstElement *
parse (const gchar *code, const gchar *properties, const gchar *first, const gchar *second)
{
  return gpu_test_parse ("vulkancomputemulti name=c location=%s %s ! appsink name=out sync=false "
                         "appsrc name=b format=time caps=\"%s\" ! c.sink_1 "
                         "appsrc name=a format=time caps=\"%s\" ! c.sink_0",
      shader_file (code), properties, second, first);
}

static GstElement *
start (const gchar *code, const gchar *properties, const gchar *first, const gchar *second)
{
  GstElement *pipeline = parse (code, properties, first, second);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

/* Sends @n words or pixels that count up from @first, timed if there is a @rate, and then EOS. */
static void
send (GstElement *pipeline, const gchar *source, guint32 first, guint n, guint rate)
{
  for (guint32 i = 0; i < n; i++) {
    GstBuffer *buffer = array_buffer (ARRAY (guint32, first + i));
    if (rate)
      GST_BUFFER_PTS (buffer) = gst_util_uint64_scale_int (i, GST_SECOND, (gint) rate);
    gpu_test_push (pipeline, source, buffer);
  }
  gpu_test_push_eos (pipeline, source);
}

static void
expect (GstElement *pipeline, gconstpointer data, gsize size)
{
  g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "out");
  fail_unless (sample != NULL);
  assert_bytes (sample, data, size);
}

static void
expect_end (GstElement *pipeline)
{
  fail_unless (gpu_test_pull (pipeline, "out") == NULL);
  gpu_test_finish (pipeline);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_wgsl_scales_and_adds_two_arrays)
{
  gpu_test_need_wgsl ();
  GstElement *pipeline =
      start ("override k: f32;\n"
             "@group(0) @binding(0) var<storage, read> a: array<f32>;\n"
             "@group(0) @binding(1) var<storage, read> b: array<f32>;\n"
             "@group(0) @binding(2) var<storage, read_write> c: array<f32>;\n"
             "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
             "  c[id.x] = k * a[id.x] + b[id.x]; }\n",
          "params::k=2", FLOATS, FLOATS);

  for (guint n = 0; n < 3; n++) {
    gpu_test_push (pipeline, "a", array_buffer (ARRAY (gfloat, 1, n)));
    gpu_test_push (pipeline, "b", array_buffer (ARRAY (gfloat, 10, 20)));
    expect (pipeline, ARRAY (gfloat, 12, 20 + 2 * n));
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_arrays_pair_in_turn_whatever_their_times)
{
  GstElement *pipeline = start (SUBTRACT, "", WORDS, WORDS);

  send (pipeline, "a", 1000, 200, 30);
  send (pipeline, "b", 1, 200, 7);
  for (guint n = 0; n < 200; n++)
    expect (pipeline, ARRAY (guint32, 999));
  expect_end (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_bind_names_the_pads)
{
  GstElement *pipeline =
      start (GLSL_ARRAY (BUFFER (0, "uint y[]") BUFFER (1, "uint x[]"), "y[i] -= x[i];"),
          "bind=y=sink_1", WORDS, WORDS);

  send (pipeline, "a", 3, 1, 0);
  send (pipeline, "b", 10, 1, 0);
  expect (pipeline, ARRAY (guint32, 7));
  expect_end (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_repeat_keeps_the_last_buffer)
{
  GstElement *pipeline = start (SUBTRACT, "sink_1::repeat=true", WORDS, WORDS);
  send (pipeline, "a", 10, 4, 0);
  send (pipeline, "b", 1, 2, 0);
  for (guint n = 0; n < 4; n++)
    expect (pipeline, ARRAY (guint32, 10 + n - MIN (n + 1, 2)));
  expect_end (pipeline);

  pipeline = start (SUBTRACT, "sink_0::repeat=true", WORDS, WORDS);
  send (pipeline, "a", 10, 1, 0);
  send (pipeline, "b", 1, 3, 0);
  for (guint n = 0; n < 3; n++)
    expect (pipeline, ARRAY (guint32, 9 - n));
  expect_end (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_arrays_of_unequal_length_are_an_error)
{
  static const struct {
    guint a, b;
    const gchar *properties, *pattern;
  } cases[] = {
    { 3, 2, "", "sink_1 has ended, but sink_0.*sink_1::repeat=true" },
    { 2, 3, "", "sink_0 has ended, but sink_1" },
    { 1, 0, "sink_1::repeat=true", "sink_1 has ended without a buffer" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstElement *pipeline = parse (SUBTRACT, cases[i].properties, WORDS, WORDS);

    gpu_test_note ("%u and %u buffers", cases[i].a, cases[i].b);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    send (pipeline, "a", 0, cases[i].a, 0);
    send (pipeline, "b", 0, cases[i].b, 0);
    gpu_test_expect_error (pipeline, cases[i].pattern);
  }
}
GST_END_TEST;

GST_START_TEST (test_video_is_aligned_by_time)
{
  static const struct {
    const gchar *caps;
    guint rate;
  } others[] = { { PIXEL (10), 10 }, { PIXEL (25), 25 }, { PIXEL (30), 30 }, { PIXEL (120), 120 } };

  for (guint i = 0; i < G_N_ELEMENTS (others); i++) {
    GstElement *pipeline = start (COMBINE, "", PIXEL (30), others[i].caps);

    send (pipeline, "a", 0, 30, 30);
    send (pipeline, "b", 0, others[i].rate, others[i].rate);
    for (guint n = 0; n < 30; n++) {
      gpu_test_note ("frame %u beside %u a second", n, others[i].rate);
      g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "out");
      assert_bytes (sample, ARRAY (guint8, n, n * others[i].rate / 30, 0, 255));
      assert_caps (sample, PIXEL (30));
      fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)),
          gst_util_uint64_scale_int (n, GST_SECOND, 30));
    }
    expect_end (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_caps_change_with_the_buffer_that_they_describe)
{
  GstElement *pipeline = start (COMBINE, "", PIXEL (30), PIXEL (10));
  g_autoptr (GstCaps) bgra =
      gst_caps_from_string ("video/x-raw,format=BGRA,width=1,height=1,framerate=10/1");

  for (guint n = 0; n < 2; n++) {
    GstBuffer *buffer = array_buffer (ARRAY (guint8, 50, 0, 70, 255));
    GST_BUFFER_PTS (buffer) = n * GST_SECOND / 10;
    gpu_test_push (pipeline, "b", buffer);
    g_object_set (gpu_test_element (pipeline, "b"), "caps", bgra, NULL);
  }
  gpu_test_push_eos (pipeline, "b");
  send (pipeline, "a", 0, 6, 30);
  for (guint n = 0; n < 6; n++)
    expect (pipeline, ARRAY (guint8, n, n < 3 ? 50 : 70, 0, 255));
  expect_end (pipeline);
}
GST_END_TEST;

static GstPadProbeReturn
make_gaps (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstBuffer *buffer = info->data;

  if (GST_BUFFER_OFFSET (buffer) % 20 == 19)
    return GST_PAD_PROBE_OK;
  gst_pad_push_event (
      pad, gst_event_new_gap (GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer)));
  return GST_PAD_PROBE_DROP;
}

/* One source feeds both pads. What leaves the element named @sparse is mostly gaps. */
static void
play_with_gaps (const gchar *sparse, guint n_results)
{
  GstElement *pipeline =
      gpu_test_parse ("videotestsrc name=source num-buffers=%u pattern=white ! %s ! tee name=t "
                      "t. ! identity name=first ! c.sink_0  t. ! c.sink_1 "
                      "vulkancomputemulti name=c location=%s ! appsink name=out sync=false",
          20 * n_results, PIXEL (30), shader_file (COMBINE));

  gpu_test_probe (pipeline, sparse, "src", GST_PAD_PROBE_TYPE_BUFFER, make_gaps, NULL);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < n_results; n++)
    expect (pipeline, ARRAY (guint8, 255, 255, 0, 255));
  expect_end (pipeline);
}

GST_START_TEST (test_gaps_do_not_block_a_source_that_feeds_both_pads)
{
  play_with_gaps ("first", 3);
}
GST_END_TEST;

GST_START_TEST (test_both_pads_may_start_with_a_gap)
{
  play_with_gaps ("source", 1);
}
GST_END_TEST;

GST_START_TEST (test_a_new_shader_may_come_with_new_caps)
{
  GstElement *pipeline = start (SUBTRACT, "", WORDS, WORDS);
  g_autoptr (GstCaps) floats = gst_caps_from_string (FLOATS);

  gpu_test_push (pipeline, "a", array_buffer (ARRAY (guint32, 5)));
  gpu_test_push (pipeline, "b", array_buffer (ARRAY (guint32, 3)));
  expect (pipeline, ARRAY (guint32, 2));

  compute_set (pipeline, "code",
      GLSL_ARRAY (BUFFER (0, "uint a[]") BUFFER (1, "float b[]") BUFFER (2, "uint c[]"),
          "c[i] = uint (a[i] * b[i]);"));
  g_object_set (gpu_test_element (pipeline, "b"), "caps", floats, NULL);
  gpu_test_push (pipeline, "a", array_buffer (ARRAY (guint32, 6)));
  gpu_test_push (pipeline, "b", array_buffer (ARRAY (gfloat, 1.5f)));
  expect (pipeline, ARRAY (guint32, 9));
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_inputs_of_other_formats_and_kinds)
{
  GstElement *pipeline = start (GLSL_IMAGE (IMAGE (0, a) BUFFER (1, "uint b[]") IMAGE (2, c),
                                    "imageStore (c, p, imageLoad (a, p) + b[0] / 255.0);"),
      "sink_1::repeat=true ! video/x-raw,format=RGBA",
      "video/x-raw,format=Y444,width=1,height=1,framerate=0/1", WORDS);

  send (pipeline, "b", 5, 1, 0);
  gpu_test_push (
      pipeline, "a", array_buffer (ARRAY (guint8, 16, 0, 0, 0, 128, 0, 0, 0, 128, 0, 0, 0)));
  expect (pipeline, ARRAY (guint8, 5, 5, 5, 255));
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_pads_and_inputs_must_match)
{
  GstElement *pipeline = start (
      GLSL_ARRAY (BUFFER (0, "uint a[]") BUFFER (1, "uint c[]"), "c[i] = a[i];"), "", WORDS, WORDS);
  send (pipeline, "a", 0, 1, 0);
  send (pipeline, "b", 0, 1, 0);
  gpu_test_expect_error (pipeline, "sink_1 is an array.*bindings: .*a.*c");

  pipeline = start (SUBTRACT, "", WORDS, FLOATS);
  send (pipeline, "a", 0, 1, 0);
  send (pipeline, "b", 0, 1, 0);
  gpu_test_expect_error (pipeline, "declared as uint32, but sink_1 is float32");

  gpu_test_expect_error (gpu_test_parse ("vulkancomputemulti name=c location=%s ! fakesink "
                                         "videotestsrc ! c.sink_0 videotestsrc ! c.sink_2",
                             shader_file (COMBINE)),
      "sink_1 is missing");
}
GST_END_TEST;

#define TOO_TALL "video/x-raw,format=RGBA,width=1,height=100000,framerate=1/1"

/* The aggregator sends EOS once it has failed, so no error can come later. */
GST_START_TEST (test_refused_caps_give_one_error)
{
  for (guint bad = 0; bad < 2; bad++) {
    GstElement *pipeline =
        parse (COMBINE, "", bad == 0 ? TOO_TALL : PIXEL (1), bad == 1 ? TOO_TALL : PIXEL (1));
    GstAppSink *sink = GST_APP_SINK (gpu_test_element (pipeline, "out"));

    gpu_test_note ("sink_%u", bad);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    send (pipeline, "a", 0, 1, 1);
    send (pipeline, "b", 0, 1, 1);
    fail_if (gst_app_sink_try_pull_sample (sink, 30 * GST_SECOND));
    fail_unless (gst_app_sink_is_eos (sink));
    gpu_test_expect_error (pipeline, "100000");
  }
}
GST_END_TEST;

GST_START_TEST (test_seek_starts_both_inputs_again)
{
  GstElement *pipeline = gpu_test_parse (
      "videotestsrc ! video/x-raw,format=RGBA,width=16,height=16,framerate=10/1 ! tee name=t "
      "t. ! queue ! vulkancompute builtin=invert ! c.sink_1  t. ! queue ! c.sink_0 "
      "vulkancomputemulti name=c location=%s ! appsink name=out sync=false max-buffers=1",
      shader_file (COMBINE));

  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  for (guint n = 0; n < 5; n++) {
    const GstClockTime time = (7 * n % 5) * GST_SECOND;

    gpu_test_preroll (pipeline);
    fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, time));
    g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "out");
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), time);
    fail_unless_equals_uint64 (gst_sample_get_segment (sample)->start, time);
    fail_unless_equals_int (get_component (sample, 0, 0, 0) + get_component (sample, 1, 0, 0), 255);
  }
  fail_unless_equals_uint64 (gpu_test_stat (pipeline, "c", "imports"), 0);
  gpu_test_halt_promptly (pipeline);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_live_output_goes_on_while_the_second_input_stalls)
{
  GstElement *pipeline =
      gpu_test_launch ("vulkancomputemulti name=c location=%s ! appsink name=out sync=false "
                       "videotestsrc is-live=true pattern=white ! " PIXEL (
                           30) " ! c.sink_0 "
                               "appsrc name=b format=time caps=\"" PIXEL (30) "\" ! c.sink_1",
          shader_file (COMBINE));
  GstBuffer *only = array_buffer (ARRAY (guint32, 9));

  GST_BUFFER_PTS (only) = 0;
  gpu_test_push (pipeline, "b", only);
  for (guint n = 0; n < 5; n++)
    expect (pipeline, ARRAY (guint8, 255, 9, 0, 255));
  gpu_test_halt_promptly (pipeline);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

typedef struct {
  GstElement *pipeline;
  guint64 n_left, most_in_flight;
} Flight;

/* Slowly, so that input queues up. */
static GstPadProbeReturn
count_in_flight (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Flight *flight = data;
  const guint64 n = gpu_test_stat (flight->pipeline, "c", "buffers") - flight->n_left++;

  flight->most_in_flight = MAX (flight->most_in_flight, n);
  g_usleep (10000);
  return GST_PAD_PROBE_OK;
}

static guint64
most_in_flight (gboolean is_live, const gchar *properties)
{
  Flight flight = { .pipeline = parse (SUBTRACT, properties, WORDS, WORDS) };
  GstElement *pipeline = flight.pipeline;

  /* The latency makes room in the pads' queues. */
  g_object_set (gpu_test_element (pipeline, "c"), "latency", 10 * GST_SECOND, NULL);
  g_object_set (gpu_test_element (pipeline, "a"), "is-live", is_live, NULL);
  gpu_test_probe (pipeline, "c", "src", GST_PAD_PROBE_TYPE_BUFFER, count_in_flight, &flight);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  send (pipeline, "a", 100, 40, 30);
  send (pipeline, "b", 1, 40, 30);
  for (guint n = 0; n < 40; n++)
    expect (pipeline, ARRAY (guint32, 99));
  expect_end (pipeline);
  return flight.most_in_flight;
}

GST_START_TEST (test_live_results_are_not_held_back_unless_asked)
{
  fail_unless_equals_uint64 (most_in_flight (TRUE, ""), 1);
  fail_unless_equals_uint64 (most_in_flight (TRUE, "max-in-flight=3"), 3);
  fail_unless (most_in_flight (FALSE, "") > 3);
}
GST_END_TEST;

GST_START_TEST (test_a_repeated_buffer_cannot_be_written_elsewhere)
{
  GstElement *pipeline = gpu_test_launch (
      "vulkancomputemulti name=c location=%s sink_1::repeat=true ! appsink name=out sync=false "
      "appsrc name=b format=time caps=" WORDS " ! vulkancompute location=%s ! "
      "tensor/strided(memory:VulkanBuffer) ! tee name=t ! c.sink_1 "
      "t. ! appsink name=other sync=false async=false enable-last-sample=false "
      "appsrc name=a format=time caps=" WORDS " ! c.sink_0",
      shader_file (SUBTRACT), shader_file (ADD_ONE));

  send (pipeline, "b", 2, 1, 0);
  for (guint32 i = 10; i < 12; i++) {
    gpu_test_push (pipeline, "a", array_buffer (ARRAY (guint32, i)));
    expect (pipeline, ARRAY (guint32, i - 3));
  }

  /* An appsink keeps the sample that it gave last. */
  g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "other");
  g_autoptr (GstBuffer) buffer = gst_buffer_ref (gst_sample_get_buffer (sample));
  g_clear_pointer (&sample, gst_sample_unref);
  gst_element_set_state (gpu_test_element (pipeline, "other"), GST_STATE_NULL);
  fail_if (gst_buffer_is_writable (buffer));
  gpu_test_stop (pipeline);
  fail_unless (gst_buffer_is_writable (buffer));
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_wgsl_scales_and_adds_two_arrays),
    GPU_TEST (test_arrays_pair_in_turn_whatever_their_times), GPU_TEST (test_bind_names_the_pads),
    GPU_TEST (test_repeat_keeps_the_last_buffer),
    GPU_TEST (test_arrays_of_unequal_length_are_an_error), GPU_TEST (test_video_is_aligned_by_time),
    GPU_TEST (test_caps_change_with_the_buffer_that_they_describe),
    GPU_TEST (test_gaps_do_not_block_a_source_that_feeds_both_pads),
    GPU_TEST (test_both_pads_may_start_with_a_gap),
    GPU_TEST (test_a_new_shader_may_come_with_new_caps),
    GPU_TEST (test_inputs_of_other_formats_and_kinds), GPU_TEST (test_pads_and_inputs_must_match),
    GPU_TEST (test_refused_caps_give_one_error), GPU_TEST (test_seek_starts_both_inputs_again),
    GPU_TEST (test_live_output_goes_on_while_the_second_input_stalls),
    GPU_TEST (test_live_results_are_not_held_back_unless_asked),
    GPU_TEST (test_a_repeated_buffer_cannot_be_written_elsewhere))

/* Parameters, shaders and history of a vulkancompute that is playing. */
#include "computetest.h"

#include <gst/controller/controller.h>

#define A BUFFER (0, "float a[]")
#define PUSHED(members) "layout (push_constant) uniform P { " members "; };\n"
#define SCALE GLSL_ARRAY (A PUSHED ("float gain"), "a[i] *= gain;")
#define ADD(number) GLSL_ARRAY (A, "a[i] += " #number ";")

static void
check (GstElement *pipeline, gfloat input, gfloat expected)
{
  compute_check (pipeline, &input, sizeof input, &expected, sizeof expected, NULL);
}

static void
check_at (GstElement *pipeline, GstClockTime time, gfloat expected)
{
  GstBuffer *buffer = array_buffer (ARRAY (gfloat, 1));

  GST_BUFFER_PTS (buffer) = time;
  g_autoptr (GstSample) sample = compute_run (pipeline, buffer);
  assert_bytes (sample, &expected, sizeof expected);
}

GST_START_TEST (test_updates_merge_and_apply_from_the_next_buffer)
{
  GstElement *pipeline = compute_start (FLOATS,
      GLSL_ARRAY (A PUSHED ("float pushed") "layout (binding = 1) uniform U { vec2 pair; };"
                                            "layout (constant_id = 0) const int constant = 0;",
          "a[i] += pushed + pair.x * pair.y + constant;"),
      "params=\"pushed=1,pair=<2,5>\"");

  check (pipeline, 0, 11);
  compute_set (pipeline, "params", "constant=100");
  check (pipeline, 0, 111);
  compute_set (pipeline, "params", "pair=<4,5>");
  compute_set (pipeline, "params", "pushed=3");
  check (pipeline, 0, 123);
  assert_warning (NULL);

  compute_set (pipeline, "params", "pushed=9,psuhed=4");
  check (pipeline, 0, 123);
  assert_warning ("psuhed");

  /* More pipelines than are kept. */
  for (guint n = 0; n < 20; n++) {
    gst_child_proxy_set (
        GST_CHILD_PROXY (gpu_test_element (pipeline, "c")), "params::constant", (gdouble) n, NULL);
    check (pipeline, 0, 23.0F + n);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_buffers_in_flight_keep_their_own_values)
{
  const guint n_buffers = 1000;
  GstElement *pipeline = gpu_test_launch (GPU_TEST_APPSRC
      " caps=" FLOATS
      " ! vulkancompute location=%s max-in-flight=500 ! appsink name=out sync=false",
      shader_file (
          GLSL_ARRAY (A "layout (binding = 1) uniform U { uint frame; };", "a[i] += frame;")));

  for (guint n = 0; n < n_buffers; n++)
    gpu_test_push (pipeline, "in", array_buffer (ARRAY (gfloat, n)));
  for (guint n = 0; n < n_buffers; n++) {
    g_autoptr (GstSample) sample = gpu_test_pull (pipeline, "out");
    assert_bytes (sample, ARRAY (gfloat, 2 * n));
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_time_and_frame_are_filled_in_and_the_rest_warns_once)
{
  GstElement *pipeline = compute_start (FLOATS,
      GLSL_ARRAY (A PUSHED ("float time; int frame; float forgotten"),
          "a[i] = time + 100 * frame + forgotten;"),
      "");

  check_at (pipeline, GST_SECOND / 2, 0.5F);
  check_at (pipeline, 3 * GST_SECOND, 103);
  assert_warning ("forgotten");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

/* Adds 1 to as many of @n zeros as there are invocations. */
static void
check_invocations (GstElement *pipeline, guint n, guint expected)
{
  const gfloat zeros[8] = { 0 };
  gfloat marks[8] = { 0 };

  for (guint i = 0; i < expected; i++)
    marks[i] = 1;
  compute_check (pipeline, zeros, n * sizeof (gfloat), marks, n * sizeof (gfloat), NULL);
}

#define MARK(over, members) \
  GLSL_MAIN ("//gst:pass main over " over "\nlayout (local_size_x = 1) in;\n" A PUSHED (members), \
      "a[gl_GlobalInvocationID.x] += 1;")

GST_START_TEST (test_invocations_follow_parameters_length_and_frame)
{
  GstElement *pipeline =
      compute_start (FLOATS, MARK ("count - spare", "uint spare"), "params=spare=1");

  check_invocations (pipeline, 4, 3);
  check_invocations (pipeline, 4, 3);
  check_invocations (pipeline, 8, 7);
  compute_set (pipeline, "params", "spare=5");
  check_invocations (pipeline, 8, 3);

  /* As a fact alone, and as a parameter that is filled in. */
  compute_set (pipeline, "code", MARK ("frame > 4 ? 2 : 1", "uint spare"));
  check_invocations (pipeline, 8, 1);
  check_invocations (pipeline, 8, 2);
  compute_set (pipeline, "code", MARK ("frame", "uint frame"));
  check_invocations (pipeline, 8, 6);
  check_invocations (pipeline, 8, 7);
  assert_warning (NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_a_constant_follows_more_lengths_than_pipelines_are_kept)
{
  GstElement *pipeline = compute_start (FLOATS,
      GLSL_ARRAY (A "layout (constant_id = 0) const int gst_count = 0;", "a[i] += gst_count;"), "");
  const gfloat zeros[20] = { 0 };
  gfloat counts[G_N_ELEMENTS (zeros)];

  for (guint n = 1; n <= G_N_ELEMENTS (zeros); n++) {
    for (guint i = 0; i < n; i++)
      counts[i] = (gfloat) n;
    for (guint repeat = 0; repeat < 2; repeat++)
      compute_check (pipeline, zeros, n * sizeof (gfloat), counts, n * sizeof (gfloat), NULL);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_control_source_animates_a_scalar_across_an_edit)
{
  GstElement *pipeline = compute_start (FLOATS, SCALE, "");
  g_autoptr (GObject) params = gst_child_proxy_get_child_by_name (
      GST_CHILD_PROXY (gpu_test_element (pipeline, "c")), "params");
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 2);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 4 * GST_SECOND, 10);
  gst_object_add_control_binding (GST_OBJECT (params),
      gst_direct_control_binding_new_absolute (GST_OBJECT (params), "gain", source));

  check_at (pipeline, 0, 2);
  check_at (pipeline, GST_SECOND, 4);
  compute_set (pipeline, "code", GLSL_ARRAY (A PUSHED ("float more, gain"), "a[i] = gain + more;"));
  compute_set (pipeline, "params", "more=100");
  check_at (pipeline, 2 * GST_SECOND, 106);
  assert_warning (NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_new_shader_may_change_the_output)
{
  GstElement *pipeline = compute_start (FLOATS, ADD (1), "");

  check (pipeline, 1, 2);
  compute_set (pipeline, "code", GLSL_ARRAY (A BUFFER (1, "uint b[]"), "b[i] = uint (a[i]);"));
  compute_check (pipeline, ARRAY (gfloat, 7), ARRAY (guint32, 7), WORDS);
  compute_set (pipeline, "output-dims", "2");
  compute_check (pipeline, ARRAY (gfloat, 7, 8, 9), ARRAY (guint32, 7, 8), WORDS ",dims=<2>");
  assert_warning (NULL);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_parameter_may_change_the_output_size)
{
  GstElement *pipeline = compute_start (
      "video/x-raw,format=RGBA,width=2,height=1,framerate=1/1,pixel-aspect-ratio=4/3", NULL,
      "builtin=rotate params=angle=180");

  compute_check (pipeline, ARRAY (guint32, 1, 2), ARRAY (guint32, 2, 1),
      "video/x-raw,width=2,height=1,pixel-aspect-ratio=4/3");
  compute_set (pipeline, "params", "angle=90");
  compute_check (pipeline, ARRAY (guint32, 1, 2), ARRAY (guint32, 1, 2),
      "video/x-raw,width=1,height=2,pixel-aspect-ratio=3/4");
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_watch_reloads_and_survives_broken_edits)
{
  static const struct {
    const gchar *code, *warning;
  } broken[] = {
    { "#version 450\nvoid main () {\n  oops;\n}\n", "live.comp:3" },
    { "", "live.comp" },
    { GLSL_ARRAY (BUFFER (0, "uint a[]"), "a[i]++;"), "declared as uint32" },
    { GLSL_MAIN ("layout (local_size_x = 1024, local_size_y = 1024) in;" A, "a[0]++;"),
        "workgroup" },
    { GLSL_IMAGE (A IMAGE (1, dst), "imageStore (dst, p, vec4 (a[0]));"), "writes video" },
  };
  g_autofree gchar *properties = g_strdup_printf ("location=%s watch=true params=gain=3 ! " FLOATS,
      gpu_test_temp_file ("live.comp", SCALE, -1));
  GstElement *pipeline = compute_start (FLOATS, NULL, properties);

  check (pipeline, 2, 6);
  for (guint n = 0; n < G_N_ELEMENTS (broken); n++) {
    gpu_test_note ("%s", broken[n].code);
    gpu_test_temp_file ("live.comp", broken[n].code, -1);
    check (pipeline, 2, 6);
    check (pipeline, 3, 9);
    assert_warning (broken[n].warning);
  }

  gpu_test_temp_file ("part.glsl", "#define OP +=\n", -1);
  gpu_test_temp_file ("live.comp",
      GLSL_ARRAY ("#include \"part.glsl\"\n" A PUSHED ("float gain"), "a[i] OP gain;"), -1);
  check (pipeline, 2, 5);
  gpu_test_temp_file ("part.glsl", "#define OP -=\n", -1);
  check (pipeline, 2, -1);

  gpu_test_temp_file ("live.comp",
      GLSL_ARRAY ("#include \"late.glsl\"\n" A PUSHED ("float gain"), "a[i] OP gain;"), -1);
  check (pipeline, 2, -1);
  assert_warning ("late.glsl");
  gpu_test_temp_file ("late.glsl", "#define OP *=\n", -1);
  check (pipeline, 2, 6);

  gpu_test_temp_file ("live.comp",
      GLSL_ARRAY ("//gst:bind table=file:late.cube\n" A BUFFER (1, "float table[]"),
          "a[i] = table[0] - 3;"),
      -1);
  check (pipeline, 2, 6);
  assert_warning ("late.cube");
  gpu_test_temp_file ("late.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n", -1);
  check (pipeline, 2, -1);

  compute_set (pipeline, "watch", "false");
  gpu_test_temp_file ("live.comp", ADD (50), -1);
  check (pipeline, 2, -1);
  assert_warning (NULL);

  gpu_test_set_state (pipeline, GST_STATE_READY);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  check (pipeline, 2, 52);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static void
flush (GstElement *pipeline)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (gpu_test_element (pipeline, "c"), "sink");
  GstEvent *segment = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);

  fail_unless (gst_pad_send_event (pad, gst_event_new_flush_start ()));
  fail_unless (gst_pad_send_event (pad, gst_event_new_flush_stop (TRUE)));
  fail_unless (gst_pad_send_event (pad, segment));
}

GST_START_TEST (test_history_starts_again_after_a_flush_or_new_caps)
{
  GstElement *pipeline = compute_start (FLOATS,
      GLSL_ARRAY (
          A BUFFER (1, "float old[]") BUFFER (2, "float b[]"), "b[i] = old[i] * 10 + a[i];"),
      "bind=old=previous-output");
  g_autoptr (GstCaps) caps = gst_caps_from_string (FLOATS ",dims=<1>");

  check (pipeline, 1, 11);
  check (pipeline, 2, 112);
  flush (pipeline);
  check (pipeline, 3, 33);
  check (pipeline, 4, 334);
  g_object_set (gpu_test_element (pipeline, "in"), "caps", caps, NULL);
  check (pipeline, 5, 55);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static void
count_times (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message, gpointer count)
{
  if (g_regex_match_simple ("^buffer \\d+: [\\d.]+ us", gst_debug_message_get (message), 0, 0))
    g_atomic_int_inc ((gint *) count);
}

GST_START_TEST (test_gpu_time_is_logged_only_when_asked_for)
{
  static gint n_lines;
  GstElement *pipeline = compute_start (FLOATS, ADD (1), "");

  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_times, &n_lines, NULL);
  check (pipeline, 1, 2);
  gst_debug_set_threshold_for_name ("gputime", GST_LEVEL_DEBUG);
  for (guint n = 0; n < 300; n++)
    check (pipeline, 1, 2);
  gpu_test_stop (pipeline);
  fail_unless_equals_int (n_lines, 300);
}
GST_END_TEST;

typedef struct {
  GstElement *element;
  const gchar *locations[2];
  gint done;
} Meddler;

/* It asserts nothing, since gst-check's lock would order it with the other threads. */
static gpointer
meddle (gpointer data)
{
  Meddler *meddler = data;

  for (guint n = 1; !g_atomic_int_get (&meddler->done); n++) {
    g_autofree gchar *params = g_strdup_printf ("x=%u,y=%u", n, n);
    g_autofree gchar *merged = NULL;
    g_autoptr (GstStructure) stats = NULL;

    g_object_set (meddler->element, "params", params, "max-in-flight", n % 4, NULL);
    if (n % 100 == 0)
      g_object_set (meddler->element, "location", meddler->locations[n / 100 % 2], NULL);
    g_object_get (meddler->element, "params", &merged, "stats", &stats, NULL);
    g_usleep (1000);
  }
  return NULL;
}

#define X_AND_Y(body) \
  GLSL_ARRAY (BUFFER (0, "uint a[]") "layout (push_constant) uniform P { uint x, y; };", body)

static void
check_while_meddling (const gchar *factory)
{
  Meddler meddler = { .locations = { shader_file (X_AND_Y ("a[1] = x; a[2] = y;")),
                          shader_file (X_AND_Y ("a[2] = x; a[1] = y;")) } };
  GstElement *pipeline = gpu_test_launch (GPU_TEST_APPSRC
      " caps=" WORDS " ! %s name=c location=%s params=x=0,y=0 ! " GPU_TEST_APPSINK,
      factory, meddler.locations[0]);
  const guint32 burst = 8;
  guint32 got[3] = { 0 };

  meddler.element = gpu_test_element (pipeline, "c");
  GThread *thread = g_thread_new ("meddler", meddle, &meddler);
  for (guint32 n = 0; got[1] < 250 || n % burst != 0; n++) {
    for (guint32 i = 0; n % burst == 0 && i < burst; i++)
      gpu_test_push (pipeline, "in", array_buffer (ARRAY (guint32, n + i, 0, 0)));

    const guint32 before = got[1];
    g_autoptr (GstBuffer) result = gpu_test_pull_buffer (pipeline, "out");
    gst_buffer_extract (result, 0, got, sizeof got);
    fail_unless (got[0] == n && got[1] == got[2] && got[1] >= before,
        "buffer %u is %u, with x=%u and y=%u after %u", n, got[0], got[1], got[2], before);
  }
  g_atomic_int_set (&meddler.done, TRUE);
  g_thread_join (thread);
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_updates_from_another_thread_apply_whole_and_in_order)
{
  check_while_meddling ("vulkancompute");
  check_while_meddling ("vulkancomputemulti");
}
GST_END_TEST;

GST_START_TEST (test_a_change_past_a_limit_is_ignored)
{
  static const gchar *const changes[][3] = {
    { "workgroups", "3000000000,3000000000", "invocations|workgroups" },
    { "output-dims", "2000000000", "binds at most" },
    { "params", "n=2000000000", "binds at most" },
  };
  const gchar *sum = "#version 450\n//gst:bind before=previous-output\n//gst:param n = "
                     "1\n//gst:output n\n" BUFFER (0, "uint a[]") BUFFER (1, "uint before[]")
                         BUFFER (2, "uint b[]") "void main () { b[0] = before[0] + a[0]; }";

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    GstElement *pipeline = compute_start (WORDS, sum, "");

    compute_check (pipeline, ARRAY (guint32, 1), ARRAY (guint32, 2), NULL);
    compute_set (pipeline, changes[i][0], changes[i][1]);
    compute_check (pipeline, ARRAY (guint32, 3), ARRAY (guint32, 5), WORDS ",dims=<1>");
    assert_warning (changes[i][2]);
    compute_check (pipeline, ARRAY (guint32, 4), ARRAY (guint32, 9), NULL);
    assert_warning (NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_updates_merge_and_apply_from_the_next_buffer),
    GPU_TEST (test_buffers_in_flight_keep_their_own_values),
    GPU_TEST (test_time_and_frame_are_filled_in_and_the_rest_warns_once),
    GPU_TEST (test_invocations_follow_parameters_length_and_frame),
    GPU_TEST (test_a_constant_follows_more_lengths_than_pipelines_are_kept),
    GPU_TEST (test_control_source_animates_a_scalar_across_an_edit),
    GPU_TEST (test_new_shader_may_change_the_output),
    GPU_TEST (test_parameter_may_change_the_output_size),
    GPU_TEST (test_watch_reloads_and_survives_broken_edits),
    GPU_TEST (test_history_starts_again_after_a_flush_or_new_caps),
    GPU_TEST (test_gpu_time_is_logged_only_when_asked_for),
    GPU_TEST (test_updates_from_another_thread_apply_whole_and_in_order),
    GPU_TEST (test_a_change_past_a_limit_is_ignored))

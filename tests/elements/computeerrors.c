/* A shader that cannot run gives one error that says why; one that can runs however it was saved.
 */
#include "computetest.h"

#define FRAME "video/x-raw,format=I420,width=8,height=2,framerate=1/1"
#define FRAME_SIZE 24

static void
expect_for_file (const gchar *name, gconstpointer contents, gssize size, const gchar *pattern)
{
  g_autofree gchar *location =
      g_strdup_printf ("location=%s", gpu_test_temp_file (name, contents, size));
  compute_expect_error (WORDS, 4, NULL, location, pattern);
}

GST_START_TEST (test_unusable_shader_is_named_with_line_and_cause)
{
  compute_expect_error (WORDS, 4, NULL, "", "location.*code.*builtin");
  expect_for_file ("missing.comp", NULL, 0, "missing.comp.*No such file");
  expect_for_file ("typo.comp",
      "#version 450\n\n" BUFFER (0, "uint a[]") "\nvoid main () {\n  a[0]++;\n  a[1] = = 2;\n}\n",
      -1, "typo.comp:7.*syntax error");
  expect_for_file ("paint.frag",
      "#version 450\nlayout (location = 0) out vec4 c;\nvoid main () { c = gl_FragCoord; }\n", -1,
      "paint.frag.*fragment");
  expect_for_file (
      "cut.spv", ARRAY (guint32, 0x07230203, 0x10000, 0, 9, 0, 0x20011), "cut.spv.*truncated");
  compute_expect_error (WORDS, 4, ADD_ONE, "params=gian=2", "gian");
}
GST_END_TEST;

GST_START_TEST (test_unmatched_bindings_are_listed)
{
  static const struct {
    const gchar *code, *rest, *pattern;
  } cases[] = {
    { GLSL_IMAGE (IMAGE (0, a), "imageLoad (a, p);"), "", "nothing is written.*bindings" },
    { ADD_ONE, "", "I420 video.*expected one image.*bindings: .*storage buffer" },
    { GLSL_IMAGE (IMAGE (0, a) IMAGE (1, b) IMAGE (2, c),
          "imageStore (c, p, imageLoad (a, p) + imageLoad (b, p));"),
        "", "3 planes.*vulkancomputemulti.*bindings: a .*b .*c " },
    { GLSL_IMAGE (IMAGE (0, a) BUFFER (1, "uint b[]"), "imageStore (a, p, vec4 (0)); b[0] = 1;"),
        "bind=a=output,b=output", "2 resources are the output" },
    { COPY_IMAGE, "bind=source=input", "'source'.*bindings: src" },
    { COPY_IMAGE, "bind=src=alpha:src", "'src' is bound as alpha:NAME" },
    { COPY_IMAGE, "bind=src=alpha:other", "'src' is bound as alpha:NAME" },
    { COPY_IMAGE, "bind=src=buffer:dst", "'src' is bound as buffer:NAME.*a storage buffer" },
    { GLSL_IMAGE (IMAGE (0, a) IMAGE (1, b) BUFFER (2, "uint c[]"),
          "imageStore (b, p, imageLoad (a, p)); c[0] = 1;"),
        "bind=c=buffer:a", "'c' is the buffer of 'a', so it can only be read" },
    { GLSL_IMAGE (IMAGE (0, a) IMAGE (1, b) BUFFER (2, "uint c[]"),
          "imageStore (b, p, imageLoad (a, p) * c[0]);"),
        "bind=c=buffer:b", "'c' is the buffer of 'b', so it can only be written" },
    { COPY_IMAGE, "bind=src=inptu", "'inptu' is not a role" },
    { COPY_IMAGE, "bind=src", "NAME=ROLE" },
    { COPY_IMAGE, "bind=src=output", "never written" },
    { COPY_IMAGE, "bind=src=sink_1", "has no input" },
    { COPY_IMAGE, "bind=src=file:/dev/null", "no PNG or JPEG.*declare a storage buffer" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    compute_expect_error (FRAME, FRAME_SIZE, cases[i].code, cases[i].rest, cases[i].pattern);
}
GST_END_TEST;

GST_START_TEST (test_wrong_sizes_and_neighbours_are_explained)
{
  static const gchar *const cases[][2] = {
    { "workgroups=0", "workgroups: '0'" },
    { "workgroups=1,2,3,4", "workgroups" },
    { "workgroups=1,4000000", "1x4000000x1 workgroups" },
    { "output-dims=640", "width and height" },
    { "output-dims=a,b", "output-dims" },
    { "output-dims=4,4 ! video/x-raw,width=5", "suits the next element" },
    { "! tensor/strided", "writes video" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    compute_expect_error (FRAME, FRAME_SIZE, COPY_IMAGE, cases[i][0], cases[i][1]);
}
GST_END_TEST;

GST_START_TEST (test_source_that_negotiates_gets_the_reason_too)
{
  gpu_test_expect_error (
      gpu_test_parse ("videotestsrc ! vulkancompute location=%s ! fakesink", shader_file (ADD_ONE)),
      "video.*expected one image");
}
GST_END_TEST;

GST_START_TEST (test_files_run_as_editors_save_them)
{
  static const gchar *const files[][2] = {
    { "bom.comp", "\xef\xbb\xbf" ADD_ONE },
    { "UPPER.COMP", ADD_ONE },
    { "bare", "// A comment\n/* and another */\n" ADD_ONE },
    { "mes façons/a b.glsl",
        "#version 450\r\n#include \"é.h\"\r\nvoid main () {\r\n  a[0]++;\r\n}\r\n" },
  };

  gpu_test_temp_file ("mes façons/é.h", BUFFER (0, "uint a[]"), -1);
  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree gchar *location =
        g_strdup_printf ("location=\"%s\"", gpu_test_temp_file (files[i][0], files[i][1], -1));
    gpu_test_note ("%s", files[i][0]);
    GstElement *pipeline = compute_start (WORDS, NULL, location);
    compute_check (pipeline, ARRAY (guint32, 4), ARRAY (guint32, 5), NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_each_branch_posts_its_own_failure_and_origin)
{
  static const gchar *const origins[] = { "allocation.c", "image.c" };
  static const gchar *const calls[] = { "vkCreateBuffer", "vkCreateImage" };

  gpu_test_need_test_driver ();
  GstElement *pipeline = gpu_test_launch (
      "appsrc name=in0 format=time caps=" WORDS " ! vulkancompute name=c0 location=%s ! fakesink "
      "appsrc name=in1 format=time caps=video/x-raw,format=RGBA,width=1,height=1,framerate=1/1 ! "
      "vulkancompute name=c1 location=%s ! fakesink",
      shader_file (ADD_ONE), shader_file (COPY_IMAGE));

  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstMessage) message = NULL;
    g_autofree gchar *debug = NULL;
    gboolean has_stopped = FALSE;

    gpu_test_driver_fail (calls[i], 1);
    gpu_test_push (pipeline, gpu_test_text ("in%u", i), array_buffer (ARRAY (guint32, 1)));
    while (!message || !has_stopped) {
      g_autoptr (GstMessage) next = gst_bus_timed_pop_filtered (
          GST_ELEMENT_BUS (pipeline), 20 * GST_SECOND, GST_MESSAGE_ERROR);

      fail_unless (next != NULL, "failure %u was not posted", i);
      if (gpu_test_is_streaming_stopped (next))
        has_stopped = TRUE;
      else
        gst_message_replace (&message, next);
    }
    gst_message_parse_error (message, NULL, &debug);
    assert_equals_string (GST_MESSAGE_SRC_NAME (message), gpu_test_text ("c%u", i));
    fail_unless (strstr (debug, origins[i]) != NULL, "the origin is %s", debug);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_unusable_shader_is_named_with_line_and_cause),
    GPU_TEST (test_unmatched_bindings_are_listed),
    GPU_TEST (test_wrong_sizes_and_neighbours_are_explained),
    GPU_TEST (test_source_that_negotiates_gets_the_reason_too),
    GPU_TEST (test_files_run_as_editors_save_them),
    GPU_TEST (test_each_branch_posts_its_own_failure_and_origin))

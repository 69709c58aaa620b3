/* Array caps, .npy headers, and arrayparse on streams. Files are in tests/python/arrayfiles.py. */
#include "gputest.h"

#include "gst/gpubridge/internal/format/npy.h"

#include <gst/check/gstharness.h>

static GstGpuArrayInfo
random_info (void)
{
  GstGpuArrayInfo info;
  gsize dims[GST_GPU_ARRAY_MAX_DIMS];

  for (guint i = 0; i < G_N_ELEMENTS (dims); i++)
    dims[i] = gpu_test_random (i > 0, 99);
  gst_gpu_array_info_init (&info,
      gpu_test_random (GST_GPU_ARRAY_TYPE_UINT8, GST_GPU_ARRAY_TYPE_STRUCT),
      gpu_test_random (0, GST_GPU_ARRAY_MAX_DIMS), dims);
  if (info.type == GST_GPU_ARRAY_TYPE_STRUCT)
    info.stride = gpu_test_random (1, 100);
  return info;
}

static void
assert_described (const GstGpuArrayInfo *info, const gchar *expected)
{
  g_autofree gchar *actual = gst_gpu_array_info_describe (info);
  fail_unless_equals_string (actual, expected);
}

GST_START_TEST (test_caps_survive_as_text)
{
  for (guint i = 0; i < 300; i++) {
    GstGpuArrayInfo info = random_info ();
    g_autofree gchar *expected = gst_gpu_array_info_describe (&info);
    g_autoptr (GstCaps) caps = gst_gpu_array_info_to_caps (&info);
    g_autofree gchar *text = gst_caps_to_string (caps);
    g_autoptr (GstCaps) parsed = gst_caps_from_string (text);

    fail_unless (gst_caps_is_fixed (caps) && gst_gpu_array_info_from_caps (&info, parsed, NULL));
    assert_described (&info, expected);
  }
}
GST_END_TEST;

GST_START_TEST (test_bad_caps_name_the_cause)
{
  static const gchar *const cases[][2] = {
    { "ANY", "not fixed" },
    { "video/x-raw", "video/x-raw" },
    { "tensor/strided", "no type" },
    { "tensor/strided,type=float8", "'float8'" },
    { "tensor/strided,type=struct", "stride" },
    { "tensor/strided,type=uint8,stride=4", "dense" },
    { "tensor/strided,type=uint8,dims=3", "array of ints" },
    { "tensor/strided,type=uint8,dims=<-1>", "Dimension 1" },
    { "tensor/strided,type=uint8,dims=<2,0>", "Dimension 2" },
    { "tensor/strided,type=uint8,dims=<1,1,1,1,1,1,1,1,1>", "at most 8" },
    { "tensor/strided,type=int64,dims=<0,2000000000,2000000000>", "larger than any memory" },
    { "tensor/strided,type=uint8,dims-order=col-major", "row-major" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (cases[i][0]);
    g_autoptr (GError) error = NULL;
    GstGpuArrayInfo info;

    fail_if (gst_gpu_array_info_from_caps (&info, caps, &error), "%s", cases[i][0]);
    fail_unless (strstr (error->message, cases[i][1]), "%s", error->message);
  }
}
GST_END_TEST;

GST_START_TEST (test_damaged_headers_are_refused_or_consistent)
{
  static const gchar syntax[] = "()[]{}',:09-VOc> \\";

  for (guint i = 0; i < 20000; i++) {
    const GstGpuArrayInfo info = random_info ();
    gsize size;
    g_autofree guint8 *bytes = g_bytes_unref_to_data (gst_gpu_npy_make_header (&info), &size);
    g_autoptr (GError) error = NULL;
    GstGpuNpyHeader header;

    for (gint n = gpu_test_random (1, 3); n > 0; n--)
      bytes[gpu_test_random (6, 90)] = syntax[gpu_test_random (0, sizeof syntax - 1)];
    if (gst_gpu_npy_parse_header (&header, bytes, size, &error))
      fail_unless (header.offset <= size && gst_gpu_array_info_validate (&header.info, NULL));
    else
      fail_unless (error || header.offset > size);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_timed_stream_is_not_held_back)
{
  GstElement *pipeline = gpu_test_launch (
      "appsrc name=in format=time ! arrayparse type=uint16 ! appsink name=out sync=false");

  /* Five bytes each time: two elements, then three, with the byte that was left over. */
  for (guint i = 0; i < 4; i++) {
    GstBuffer *input = gst_buffer_new_memdup (&"abcdefghijklmnopqrst"[(gsize) i * 5], 5);
    GST_BUFFER_PTS (input) = i * GST_SECOND;
    gpu_test_push (pipeline, "in", input);

    g_autoptr (GstBuffer) output = gpu_test_pull_buffer (pipeline, "out");
    const gchar *expected = (const gchar *[]) { "abcd", "efghij", "klmn", "opqrst" }[i];
    gst_check_buffer_data (output, expected, strlen (expected));
    fail_unless_equals_uint64 (GST_BUFFER_PTS (output), i * GST_SECOND);
  }
  gpu_test_stop (pipeline);
}
GST_END_TEST;

static void
check_progress_twice (const gchar *between)
{
  static const guint8 zeros[1000];
  GstElement *pipeline =
      gpu_test_parse ("filesrc location=\"%s\" ! %s arrayparse type=uint8 dims=100 "
                      "! arrayenc name=enc format=raw ! fakesink",
          gpu_test_temp_file ("in", zeros, sizeof zeros), between);
  GstElement *encoder = gpu_test_element (pipeline, "enc");
  gint64 position, duration;

  for (guint run = 0; run < 2; run++) {
    gpu_test_set_state (pipeline, GST_STATE_PAUSED);
    gpu_test_preroll (pipeline);
    fail_unless (gst_element_query_position (encoder, GST_FORMAT_BYTES, &position));
    fail_unless (gst_element_query_duration (encoder, GST_FORMAT_BYTES, &duration));
    fail_unless (position == 100 && duration == 1000);

    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    gpu_test_finish (pipeline);
    fail_unless (gst_element_query_position (encoder, GST_FORMAT_PERCENT, &position));
    fail_unless_equals_int64 (position, GST_FORMAT_PERCENT_MAX);
    gpu_test_set_state (pipeline, GST_STATE_READY);
  }
  gpu_test_stop (pipeline);
}

GST_START_TEST (test_progress_is_told_and_a_second_run_works)
{
  check_progress_twice ("");
  check_progress_twice ("identity !");
}
GST_END_TEST;

GST_START_TEST (test_a_stream_after_eos_is_a_file_of_its_own)
{
  GstHarness *harness = gst_harness_new_parse ("arrayenc format=npy");

  for (guint n = 1; n <= 2; n++) {
    gst_harness_push_event (harness, gst_event_new_stream_start (gpu_test_text ("%u", n)));
    gst_harness_set_src_caps_str (harness, "tensor/strided,type=uint8,dims=<0>");
    fail_unless_equals_int (
        gst_harness_push (harness, gst_buffer_new_memdup ("ab", n)), GST_FLOW_OK);
    fail_unless (gst_harness_push_event (harness, gst_event_new_eos ()));
    g_autoptr (GstBuffer) file = gst_harness_take_all_data_as_buffer (harness);
    g_autofree gchar *text = g_malloc0 (gst_buffer_get_size (file));
    gst_buffer_extract (file, 10, text, gst_buffer_get_size (file) - 10);
    fail_unless (gst_buffer_memcmp (file, 0, "\x93NUMPY", 6) == 0);
    fail_unless (strstr (text, gpu_test_text ("(%u,)", n)), "%s", text);
    fail_unless (g_str_has_suffix (text, n == 1 ? "\na" : "\nab"), "%s", text);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_buffer_that_contradicts_its_caps_is_an_error)
{
  GstElement *pipeline = gpu_test_launch (
      "appsrc name=in caps=\"tensor/strided,type=int32,dims=<0,3>\" ! arrayenc ! fakesink");

  gpu_test_push (pipeline, "in", gst_buffer_new_memdup ("12345678", 8));
  gpu_test_expect_error (pipeline, "8 bytes.*multiple of 12");
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_caps_survive_as_text), GPU_TEST (test_bad_caps_name_the_cause),
    GPU_TEST (test_damaged_headers_are_refused_or_consistent),
    GPU_TEST (test_a_timed_stream_is_not_held_back),
    GPU_TEST (test_progress_is_told_and_a_second_run_works),
    GPU_TEST (test_a_stream_after_eos_is_a_file_of_its_own),
    GPU_TEST (test_a_buffer_that_contradicts_its_caps_is_an_error))

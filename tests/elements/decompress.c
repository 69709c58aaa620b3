/* gpudecompress into system memory, as it runs where there is no CUDA. */
#include "decompresstest.h"

#include <gst/check/gstharness.h>

/* `gzip -dc` is the reference, so it has to agree with what the samples say of themselves. */
static void
assert_gzip_agrees (const gchar *path, const Sample *sample)
{
  const gchar *expected = gpu_test_temp_file (
      "expected", sample->data->len ? (const gchar *) sample->data->data : "", sample->data->len);
  const gchar *argv[] = { "bash", "-o", "pipefail", "-c", "gzip -dc <\"$0\" | cmp - \"$1\"", path,
    expected, NULL };
  gint status;
  fail_unless (g_spawn_sync (
      NULL, (gchar **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL));
  assert_equals_int (status, 0);
}

GST_START_TEST (test_equals_gzip_however_it_is_fed)
{
  const gchar *chains[] = {
    "! gpudecompress backend=cpu",
    "! identity ! gpudecompress backend=cpu threads=4",
    "blocksize=4096 ! queue ! gpudecompress backend=cpu",
    "blocksize=1000003 ! queue ! gpudecompress backend=cpu threads=1",
    "blocksize=61 ! queue max-size-buffers=0 ! gpudecompress backend=cpu",
  };
  g_auto (Sample) sample = { 0 };
  const gchar *name;
  for (guint i = 0; (name = make_gzip_variant (i, &sample)); i++) {
    const gchar *path = write_sample (&sample);
    assert_gzip_agrees (path, &sample);
    for (guint j = 0; j < G_N_ELEMENTS (chains); j++) {
      gpu_test_note ("%s: %s", name, chains[j]);
      GstElement *pipeline = launch_file (path, chains[j]);
      assert_output (pipeline, sample.data->data, sample.data->len);
      gpu_test_stop (pipeline);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_reads_zstd_and_lz4)
{
  for (Packing packing = PACK_ZSTD; packing <= PACK_LZ4_CHECKSUM; packing++) {
    gpu_test_note ("packing %d", packing);
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, PACK_SKIPPABLE, 4, 0);
    sample_add (&sample, packing, MIB, 70000);
    sample_add_bytes (&sample, packing, content_new (CONTENT_ZEROS, 40 * MIB, 0), 0);
    sample_add (&sample, PACK_SKIPPABLE, 100, 0);
    GstElement *pipeline = launch_file (write_sample (&sample), "! gpudecompress");
    assert_output (pipeline, sample.data->data, sample.data->len);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (test_damage_is_an_error_and_the_next_file_works)
{
  assert_damage_is_an_error ("! gpudecompress backend=cpu threads=4");
  assert_damage_is_an_error ("! queue ! gpudecompress backend=cpu");
}
GST_END_TEST;

GST_START_TEST (test_names_what_it_cannot_read)
{
  const gchar *cases[][2] = {
    { "", "input is empty" },
    { "plain text", "byte 0 is not gzip.*leave gpudecompress out" },
    { "\x1f\xa0 old", "LZH format" },
    { "BZh91AY", "cut short" },
    { "\x1f\x8b\x07 method", "not deflate" },
    { "\x1f", "cut short" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gpu_test_expect_error (gpu_test_parse ("filesrc location=\"%s\" ! gpudecompress ! fakesink",
                               gpu_test_temp_file ("in", cases[i][0], -1)),
        cases[i][1]);
  }
}
GST_END_TEST;

static GstPadProbeReturn
gather (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GByteArray *bytes = data;
  const gsize start = bytes->len, size = gst_buffer_get_size (info->data);
  g_byte_array_set_size (bytes, start + size);
  gst_buffer_extract (info->data, 0, bytes->data + start, size);
  return GST_PAD_PROBE_DROP;
}

static void
assert_data_then_error (const Sample *sample, gsize sound_size, const gchar *pattern)
{
  g_autoptr (GByteArray) output = g_byte_array_new ();
  GstElement *pipeline = gpu_test_parse (
      "filesrc location=\"%s\" ! gpudecompress name=d ! fakesink", write_sample (sample));
  gpu_test_probe (pipeline, "d", "src", GST_PAD_PROBE_TYPE_BUFFER, gather, output);
  gpu_test_expect_error (pipeline, pattern);
  assert_equals_uint64 (output->len, sound_size);
  fail_unless (memcmp (output->data, sample->data->data, sound_size) == 0);
}

GST_START_TEST (test_a_bad_end_gives_the_sound_data_and_an_error)
{
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_GZIP, 1000, 0);
  const guint second = sample.file->len;
  sample_add (&sample, PACK_BGZF, 2000, 500);

  sample.file->data[second] ^= 1;
  assert_data_then_error (&sample, 1000, gpu_test_text ("from byte %u on are not a gzip", second));
  sample.file->data[second] ^= 1;

  g_byte_array_set_size (sample.file, sample.file->len - BGZF_MARKER_SIZE);
  assert_data_then_error (&sample, 3000, "end marker is missing");
  sample.file->data[sample.file->len - 8] ^= 1;
  assert_data_then_error (&sample, 2500, "its CRC");
  sample.file->data[sample.file->len - 8] ^= 1;
  sample_pad (&sample, 0, 100);
  assert_data_then_error (&sample, 3000, "end marker is missing");

  /* As a skippable frame starts. */
  g_byte_array_set_size (sample.file, second);
  sample_pad (&sample, 'X', 1);
  assert_data_then_error (&sample, 1000, "1 bytes from");
}
GST_END_TEST;

GST_START_TEST (test_ends_soon_when_the_source_is_told_to)
{
  guint64 size;
  GstElement *pipeline = launch_file (write_huge_bgzf (&size), "! gpudecompress backend=cpu");
  gst_buffer_unref (gpu_test_pull_buffer (pipeline, "sink"));
  gst_element_send_event (pipeline, gst_event_new_eos ());
  guint n_more = 0;
  for (GstBuffer *buffer; (buffer = gpu_test_pull_buffer (pipeline, "sink")); n_more++)
    gst_buffer_unref (buffer);
  fail_unless (n_more <= 3);
  gpu_test_finish (pipeline);
  gpu_test_stop (pipeline);
}
GST_END_TEST;

GST_START_TEST (test_does_without_nvcomp_unless_it_is_named)
{
  if (gpu_test_cuda () != GPU_TEST_CUDA_NONE)
    gpu_test_skip ("CUDA is there");
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_BGZF, MIB, 1000);
  const gchar *path = write_sample (&sample);

  GstElement *pipeline = launch_file (path, "! gpudecompress name=d");
  assert_output (pipeline, sample.data->data, sample.data->len);
  g_autoptr (GstStructure) stats = NULL;
  g_object_get (gpu_test_element (pipeline, "d"), "stats", &stats, NULL);
  assert_equals_string (gst_structure_get_string (stats, "backend"), "cpu");
  gpu_test_stop (pipeline);

  gpu_test_expect_error (
      gpu_test_parse ("filesrc location=\"%s\" ! gpudecompress backend=nvcomp ! fakesink", path),
      "nvCOMP|CUDA");
}
GST_END_TEST;

GST_START_TEST (test_reports_progress)
{
  assert_reports_progress ("cpu");
}
GST_END_TEST;

static void
push_part (GstHarness *harness, const Sample *sample, gsize from, gsize to)
{
  GstBuffer *buffer = gst_buffer_new_memdup (sample->file->data + from, to - from);
  assert_equals_int (gst_harness_push (harness, buffer), GST_FLOW_OK);
}

static void
assert_pulls (GstHarness *harness, const Sample *sample)
{
  for (gsize offset = 0; offset < sample->data->len;) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (harness);
    const gsize size = gst_buffer_get_size (buffer);
    fail_unless (gst_buffer_memcmp (buffer, 0, sample->data->data + offset, size) == 0);
    offset += size;
  }
}

static void
push_segment (GstHarness *harness)
{
  GstSegment segment;
  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
}

GST_START_TEST (test_holds_nothing_back_and_starts_afresh)
{
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_GZIP, 50000, 20000);
  GstHarness *harness = gst_harness_new ("gpudecompress");
  gst_harness_set_src_caps_str (harness, "application/x-gzip");

  /* No EOS is needed, and a flush forgets half a member. */
  push_part (harness, &sample, 0, sample.file->len);
  assert_pulls (harness, &sample);
  push_part (harness, &sample, 0, 12);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));

  for (guint i = 0; i < 2; i++) {
    push_segment (harness);
    push_part (harness, &sample, 0, sample.file->len);
    gst_harness_push_event (harness, gst_event_new_eos ());
    gst_harness_push_event (harness, gst_event_new_stream_start ("next"));
    assert_pulls (harness, &sample);
  }
  assert_equals_int (gst_harness_buffers_in_queue (harness), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_stops_at_any_moment)
{
  guint64 size;
  const gchar *path = write_huge_bgzf (&size);
  for (guint round = 0; round < 20; round++) {
    GstElement *pipeline = launch_file (
        path, round % 2 ? "! queue ! gpudecompress backend=cpu" : "! gpudecompress backend=cpu");
    g_usleep (gpu_test_random (0, 30000));
    if (round % 4 < 2)
      gst_buffer_unref (gpu_test_pull_buffer (pipeline, "sink"));
    gpu_test_set_state (pipeline, GST_STATE_READY);
    g_autoptr (GstMessage) error =
        gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
    fail_unless (error == NULL);
    gpu_test_stop (pipeline);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_equals_gzip_however_it_is_fed), GPU_TEST (test_reads_zstd_and_lz4),
    GPU_TEST (test_damage_is_an_error_and_the_next_file_works),
    GPU_TEST (test_names_what_it_cannot_read),
    GPU_TEST (test_a_bad_end_gives_the_sound_data_and_an_error),
    GPU_TEST (test_ends_soon_when_the_source_is_told_to),
    GPU_TEST (test_does_without_nvcomp_unless_it_is_named), GPU_TEST (test_reports_progress),
    GPU_TEST (test_holds_nothing_back_and_starts_afresh), GPU_TEST (test_stops_at_any_moment))

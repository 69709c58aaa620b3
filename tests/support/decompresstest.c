#include "decompresstest.h"

#include <gmodule.h>

/* What `tar c *.gz | gzip` makes: whole members, and parts of them, in stored blocks. */
static void
add_nested (Sample *sample)
{
  g_auto (Sample) inner = sample_new ();
  sample_add (&inner, PACK_GZIP, 400 * KIB, 9000);
  sample_add (sample, PACK_GZIP, 600 * KIB, 10 * KIB);
  sample_add_bytes (sample, PACK_GZIP, g_bytes_new (inner.file->data, inner.file->len), 0);
  sample_add_bytes (sample, PACK_GZIP_STORED, g_bytes_new (inner.file->data, inner.file->len), 0);
  sample_add (sample, PACK_GZIP, 600 * KIB, 10 * KIB);
}

const gchar *
make_gzip_variant (guint index, Sample *sample)
{
  sample_clear (sample);
  *sample = sample_new ();
  switch (index) {
    case 0:
      sample_add (sample, PACK_GZIP, MIB, 0);
      sample_add (sample, PACK_GZIP, 0, 0);
      sample_add (sample, PACK_GZIP, 13, 0);
      return "members of 1 MiB, 0 and 13 bytes";
    case 1:
      sample_add (sample, PACK_BGZF, MIB + 1, 9001);
      return "BGZF";
    case 2:
      sample_add (sample, PACK_GZIP_ALL_FIELDS, 300 * KIB, 2999);
      return "name and extra fields";
    case 3:
      add_nested (sample);
      return "gzip's magic inside stored blocks";
    case 4:
      sample_add (sample, PACK_GZIP, 300 * KIB, 2999);
      sample_pad (sample, 0, 10240);
      return "trailing zeros";
    case 5:
      sample_add (sample, PACK_GZIP, 3000, 0);
      sample_pad (sample, 0, 1);
      return "one trailing zero";
    case 6:
      sample_add (sample, PACK_GZIP, 0, 0);
      return "no data";
    case 7:
      for (Packing packing = PACK_GZIP; packing <= PACK_BGZF; packing++)
        sample_add (sample, packing, 500 * KIB, 50001);
      return "every kind of block";
    case 8:
      sample_add (sample, PACK_GZIP_FLUSHED, 3 * MIB + 1, 0);
      return "one large member";
    case 9:
      sample_add (sample, PACK_GZIP, 0, 0);
      sample_add (sample, PACK_GZIP, 1000, 0);
      sample_pad (sample, 0, 1);
      return "an empty member, and one zero after the next";
    default:
      return NULL;
  }
}

const gchar *
write_sample (const Sample *sample)
{
  const gchar *contents = sample->file->len ? (const gchar *) sample->file->data : "";
  return gpu_test_temp_file ("sample", contents, sample->file->len);
}

GstElement *
launch_file (const gchar *path, const gchar *chain)
{
  return gpu_test_launch (
      "filesrc name=file location=\"%s\" %s ! appsink name=sink sync=false max-buffers=2", path,
      chain);
}

void
assert_output (GstElement *pipeline, const guint8 *data, gsize size)
{
  gsize offset = 0;
  GstBuffer *buffer;
  while ((buffer = gpu_test_pull_buffer (pipeline, "sink"))) {
    const gsize part = gst_buffer_get_size (buffer);
    fail_unless (offset + part <= size, "too much output");
    fail_unless (gst_buffer_memcmp (buffer, 0, data + offset, part) == 0,
        "the buffer at byte %zu is wrong", offset);
    offset += part;
    gst_buffer_unref (buffer);
  }
  assert_equals_uint64 (offset, size);
}

static void
assert_plays (GstElement *pipeline, const Sample *sample)
{
  gpu_test_set_state (pipeline, GST_STATE_NULL);
  g_object_set (gpu_test_element (pipeline, "file"), "location", write_sample (sample), NULL);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  assert_output (pipeline, sample->data->data, sample->data->len);
  gpu_test_finish (pipeline);
}

static void
assert_refused (GstElement *pipeline, const Sample *sample, const gchar *pattern)
{
  gpu_test_set_state (pipeline, GST_STATE_NULL);
  g_object_set (gpu_test_element (pipeline, "file"), "location", write_sample (sample), NULL);
  gpu_test_expect_error (gst_object_ref (pipeline), pattern);
}

void
assert_damage_is_an_error (const gchar *chain)
{
  const struct {
    Packing packing;
    gsize member_size;
  } kinds[] = { { PACK_GZIP, 0 }, { PACK_GZIP, 20000 }, { PACK_BGZF, 20000 } };
  GstElement *pipeline =
      gpu_test_parse ("filesrc name=file %s ! appsink name=sink sync=false", chain);

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    gpu_test_note ("%s, kind %u", chain, i);
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, kinds[i].packing, 2 * MIB, kinds[i].member_size);
    const gsize trailer =
        sample.file->len - 8 - (kinds[i].packing == PACK_BGZF ? BGZF_MARKER_SIZE : 0);
    if (kinds[i].member_size > 0)
      sample_add (&sample, kinds[i].packing, 200 * KIB, kinds[i].member_size);

    sample.file->data[trailer] ^= 1;
    assert_refused (pipeline, &sample, "damaged: its CRC");
    sample.file->data[trailer] ^= 1;

    const guint32 length = bytes_read_le (sample.file->data + trailer + 4, 4);
    for (gint wrong = -1; wrong <= 1; wrong += 2) {
      bytes_write_le (sample.file->data + trailer + 4, 4, length + wrong);
      assert_refused (pipeline, &sample, "damaged: its length");
    }
    bytes_write_le (sample.file->data + trailer + 4, 4, length);

    assert_plays (pipeline, &sample);

    g_autoptr (GByteArray) whole = g_byte_array_new ();
    g_byte_array_append (whole, sample.file->data, sample.file->len);
    g_byte_array_set_size (sample.file, sample.file->len / 2);
    assert_refused (pipeline, &sample, "cut short");
    /* Its last bytes may happen to look like a length. */
    g_byte_array_set_size (sample.file, sample.file->len - 4);
    g_byte_array_append (sample.file, (const guint8 *) &(guint32) { GUINT32_TO_LE (length) }, 4);
    assert_refused (pipeline, &sample, "cut short");
    assert_plays (pipeline, &(Sample) { .file = whole, .data = sample.data });
  }
  gpu_test_stop (pipeline);
}

void
need_nvcomp (void)
{
  gpu_test_need_cuda ();
  if (!g_module_open ("libnvcomp.so.6", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL) &&
      !g_module_open ("libnvcomp.so.5", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL))
    gpu_test_skip ("nvCOMP is not installed");
}

const gchar *
write_huge_bgzf (guint64 *inflated_size)
{
  g_auto (Sample) member = sample_new ();
  sample_add_bytes (&member, PACK_BGZF, content_new (CONTENT_ZEROS, BGZF_BLOCK_SIZE, 0), 0);
  g_auto (Sample) sample = sample_new ();
  for (*inflated_size = 0; *inflated_size <= G_MAXUINT32; *inflated_size += BGZF_BLOCK_SIZE)
    g_byte_array_append (sample.file, member.file->data, member.file->len - BGZF_MARKER_SIZE);
  sample_add (&sample, PACK_BGZF, 0, 0);
  return write_sample (&sample);
}

void
assert_reports_progress (const gchar *backend)
{
  g_auto (Sample) part = sample_new ();
  sample_add (&part, PACK_BGZF, MIB, 0);
  g_auto (Sample) sample = sample_new ();
  const gint64 size = 600 * MIB;
  for (guint i = 0; i < size / MIB; i++)
    g_byte_array_append (sample.file, part.file->data, part.file->len);

  GstElement *pipeline = launch_file (write_sample (&sample),
      gpu_test_text (
          "! gpudecompress backend=%s ! arrayparse type=uint8 ! progressreport silent=true",
          backend));
  gint64 last_percent = 0, position, duration, percent;
  guint n_midway = 0;
  GstBuffer *buffer;
  while ((buffer = gpu_test_pull_buffer (pipeline, "sink"))) {
    gst_buffer_unref (buffer);
    fail_unless (gst_element_query_position (pipeline, GST_FORMAT_BYTES, &position));
    fail_unless (gst_element_query_position (pipeline, GST_FORMAT_PERCENT, &percent));
    fail_unless (gst_element_query_duration (pipeline, GST_FORMAT_BYTES, &duration));
    fail_unless (position > 0 && position <= size && ABS (duration - size) < size / 20);
    fail_unless (percent >= last_percent - GST_FORMAT_PERCENT_SCALE);
    n_midway += percent < GST_FORMAT_PERCENT_MAX * 3 / 4;
    last_percent = percent;
  }
  fail_unless (n_midway > 3);
  fail_unless (gst_element_query_duration (pipeline, GST_FORMAT_BYTES, &duration));
  assert_equals_int64 (duration, size);
  gpu_test_stop (pipeline);
}

guint64
inflate_sample (const Sample *sample, const gchar *chain, const gchar *gpu_stat)
{
  GstElement *pipeline = launch_file (write_sample (sample), chain);
  assert_output (pipeline, sample->data->data, sample->data->len);
  const guint64 on_gpu = gpu_test_stat (pipeline, "d", gpu_stat);
  assert_equals_uint64 (on_gpu + gpu_test_stat (pipeline, "d", "cpu-bytes"), sample->data->len);
  gpu_test_stop (pipeline);
  return on_gpu;
}

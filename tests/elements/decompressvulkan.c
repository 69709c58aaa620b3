/* gpudecompress backend=vulkan, into each kind of memory. */
#include "decompresstest.h"

#include <zlib.h>

#define INFLATE "gpudecompress name=d backend=vulkan"
#define SHADER "vulkancompute builtin=cast params=\"type=uint8\" ! tensor/strided"

/* Checks the output, and returns how much of it the shaders made. */
static guint64
run_sample (const Sample *sample, const gchar *chain)
{
  return inflate_sample (sample, chain, "vulkan-bytes");
}

GST_START_TEST (test_reads_every_kind_of_gzip)
{
  g_auto (Sample) sample = { 0 };
  const gchar *name;
  for (guint i = 0; (name = make_gzip_variant (i, &sample)); i++) {
    gpu_test_note ("%s", name);
    const guint64 on_gpu = run_sample (&sample, "! " INFLATE);
    /* The CPU has both ends of a long member, and one that holds headers or is followed by zeros.
     */
    if (strstr (name, "magic") || strstr (name, "zeros") || strstr (name, "large"))
      fail_unless (on_gpu > sample.data->len / 2);
    else if (!strstr (name, "zero"))
      assert_equals_uint64 (on_gpu, sample.data->len);
  }
}
GST_END_TEST;

/* Each is uploaded beside the one before: from the window if it has 1 MiB, or else from a copy. */
GST_START_TEST (test_groups_in_a_row_are_exact)
{
  g_auto (Sample) sample = sample_new ();

  sample_add_bytes (&sample, PACK_BGZF, content_new (CONTENT_NOISE, 2 * MIB + 5 * KIB, 1), 128);
  assert_equals_uint64 (run_sample (&sample, "! " INFLATE), sample.data->len);
}
GST_END_TEST;

GST_START_TEST (test_a_long_member_returns_to_the_gpu_after_what_does_not_split)
{
  const Content contents[] = { CONTENT_MIXED, CONTENT_NOISE, CONTENT_MIXED, CONTENT_ZEROS,
    CONTENT_MIXED };
  const gsize sizes[] = { MIB, 1200 * KIB, 9 * MIB, 17 * MIB, 2 * MIB };
  GByteArray *data = g_byte_array_new ();
  for (guint i = 0; i < G_N_ELEMENTS (contents); i++) {
    g_autoptr (GBytes) part = content_new (contents[i], sizes[i], i);
    g_byte_array_append (data, g_bytes_get_data (part, NULL), sizes[i]);
  }
  g_auto (Sample) sample = sample_new ();
  sample_add_bytes (&sample, PACK_GZIP, g_byte_array_free_to_bytes (data), 0);
  sample_add (&sample, PACK_ZSTD, 100 * KIB, 9000);

  fail_unless (run_sample (&sample, "! " INFLATE " threads=1") > 2 * MIB);
  run_sample (&sample, "blocksize=70001 ! queue ! " INFLATE " threads=4");
}
GST_END_TEST;

/* One member, in blocks of 32,767 tokens as GNU gzip makes them. Takes @data. */
static Sample
pack_long_blocks (GByteArray *data, int strategy)
{
  const Sample sample = { g_byte_array_set_size (g_byte_array_new (), data->len), data };
  z_stream zlib = { data->data, data->len, 0, sample.file->data, .avail_out = sample.file->len };

  deflateInit2 (&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, MAX_MEM_LEVEL, strategy);
  assert_equals_int (deflate (&zlib, Z_FINISH), Z_STREAM_END);
  g_byte_array_set_size (sample.file, zlib.total_out);
  deflateEnd (&zlib);
  return sample;
}

GST_START_TEST (test_blocks_of_many_segments_are_exact)
{
  GByteArray *data = g_byte_array_new ();

  /* Runs of literals and of matches, so that a segment may start in either, or between them. */
  while (data->len < 12 * MIB) {
    for (gint n = gpu_test_random (1, 30); n > 0; n--)
      g_byte_array_append (data, &(guint8) { gpu_test_random (0, 99) }, 1);
    const guint distance = gpu_test_random (1, (gint) MIN (data->len, 32000));
    for (gint n = gpu_test_random (0, 1 << gpu_test_random (0, 10)); n > 0; n--)
      g_byte_array_append (data, &(guint8) { data->data[data->len - distance] }, 1);
  }
  g_auto (Sample) sample = pack_long_blocks (data, Z_DEFAULT_STRATEGY);
  fail_unless (run_sample (&sample, "! " INFLATE) > data->len / 2);
}
GST_END_TEST;

GST_START_TEST (test_tokens_too_dense_to_keep_are_decoded_again)
{
  GByteArray *data = g_byte_array_set_size (g_byte_array_new (), 2 * MIB);

  /* Two bits a token, and then six. */
  for (guint i = 0; i < data->len; i++)
    data->data[i] = gpu_test_random (0, i < 3 * MIB / 2 ? 3 : 63);
  g_auto (Sample) sample = pack_long_blocks (data, Z_HUFFMAN_ONLY);
  fail_unless (run_sample (&sample, "! " INFLATE) > data->len / 2);
}
GST_END_TEST;

/* Groups, a long member and one for the CPU, with whole rows after the header. */
static Sample
make_rows (gsize header, gsize row)
{
  Sample sample = sample_new ();
  sample_add (&sample, PACK_BGZF, 300 * KIB, 3001);
  sample_add (&sample, PACK_GZIP, 1500 * KIB, 0);
  sample_add (&sample, PACK_BGZF, 77, 0);
  sample_add (&sample, PACK_LZ4, 999, 0);
  sample_add (&sample, PACK_BGZF, row - (sample.data->len - header) % row, 0);
  return sample;
}

static GstPadProbeReturn
check_end (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const gsize *header_and_row = data;
  assert_equals_uint64 (GST_BUFFER_OFFSET_END (info->data) % header_and_row[1], header_and_row[0]);
  return GST_PAD_PROBE_OK;
}

static void
assert_buffers_end_on_rows (const gchar *feature, const gchar *tail)
{
  gsize cases[][2] = { { 0, 784 }, { 16, 783 }, { 0, 1000003 } };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const gsize header = cases[i][0], row = cases[i][1];
    g_auto (Sample) sample = make_rows (header, row);
    gpu_test_note ("%zu bytes, then rows of %zu", header, row);
    GstElement *pipeline = gpu_test_parse (
        "filesrc location=\"%s\" ! " INFLATE
        " ! arrayparse type=uint8 offset=%zu dims=0,%zu ! %s ! appsink name=sink sync=false",
        write_sample (&sample), header, row, tail);

    gpu_test_probe (pipeline, "d", "src", GST_PAD_PROBE_TYPE_BUFFER, check_end, cases[i]);
    gpu_test_set_state (pipeline, GST_STATE_PLAYING);
    assert_output (pipeline, sample.data->data + header, sample.data->len - header);
    g_autoptr (GstCaps) caps =
        gst_pad_get_current_caps (gpu_test_element (pipeline, "d")->srcpads->data);
    fail_unless (gst_caps_features_contains (gst_caps_get_features (caps, 0), feature));
    fail_unless (gpu_test_stat (pipeline, "d", "vulkan-bytes") > sample.data->len / 2);
    gpu_test_stop (pipeline);
  }
}

GST_START_TEST (test_rows_reach_a_shader_without_cuda)
{
  assert_buffers_end_on_rows ("memory:VulkanBuffer", SHADER);
  if (gpu_test_cuda () == GPU_TEST_CUDA_TEST_DRIVER)
    assert_equals_int (gpu_test_driver_count ("cuCtxCreate"), 0);
}
GST_END_TEST;

GST_START_TEST (test_rows_reach_cuda)
{
  gpu_test_need_cuda ();
  assert_buffers_end_on_rows ("memory:CUDAMemory", "cudatovulkan ! vulkantocuda");
}
GST_END_TEST;

GST_START_TEST (test_the_cpu_fills_vulkan_memory_if_nothing_else_is_taken)
{
  g_auto (Sample) sample = make_rows (0, 100);
  assert_equals_uint64 (
      run_sample (&sample,
          "! gpudecompress name=d ! " IN_VULKAN " ! arrayparse type=uint8 dims=0,100 ! " SHADER),
      0);
}
GST_END_TEST;

#define BY_DEFAULT "! gpudecompress name=d threads=1"
#define TO_SHADER " ! arrayparse type=uint8 ! " SHADER

static guint64
run_by_default (Packing packing, Content content, gsize size, gsize member_size, const gchar *tail)
{
  g_auto (Sample) sample = sample_new ();

  gpu_test_note ("packing %d, content %d, %zu bytes, then%s", packing, content, size, tail);
  sample_add_bytes (&sample, packing, content_new (content, size, 1), member_size);
  return run_sample (&sample, gpu_test_text (BY_DEFAULT "%s", tail));
}

/* For one thread, 1.5 MiB of a long member are enough. */
GST_START_TEST (test_the_default_takes_the_shaders_only_where_they_gain)
{
  if (gpu_test_cuda () != GPU_TEST_CUDA_REAL)
    gpu_test_add_decoy ();
  fail_unless (run_by_default (PACK_GZIP, CONTENT_MIXED, 4 * MIB, 0, TO_SHADER) > 3 * MIB);
  fail_if (run_by_default (PACK_GZIP, CONTENT_MIXED, 4 * MIB, 0, ""));
  fail_if (run_by_default (PACK_GZIP, CONTENT_MIXED, MIB, 0, TO_SHADER));
  fail_if (run_by_default (PACK_BGZF, CONTENT_MIXED, 4 * MIB, BGZF_BLOCK_SIZE, TO_SHADER));
  fail_if (run_by_default (PACK_GZIP, CONTENT_MIXED, 4 * MIB, 2 * MIB, TO_SHADER));
  fail_if (run_by_default (PACK_GZIP_FIXED_CODES, CONTENT_MIXED, 4 * MIB, 0, TO_SHADER));
  fail_unless (run_by_default (PACK_BGZF, CONTENT_NOISE, 7 * MIB, BGZF_BLOCK_SIZE, TO_SHADER));
}
GST_END_TEST;

GST_START_TEST (test_the_default_leaves_scarce_gpu_memory_to_others)
{
  gpu_test_need_test_driver ();
  g_setenv ("GPUBRIDGE_DECOY_FREE_MIB", "1500", TRUE);
  gpu_test_add_decoy ();
  fail_if (run_by_default (PACK_GZIP, CONTENT_MIXED, 4 * MIB, 0, TO_SHADER));
  g_unsetenv ("GPUBRIDGE_DECOY_FREE_MIB");
}
GST_END_TEST;

/* Each limit leaves room for the imported window of 32 MiB and for the CPU's way, and no more. */
GST_START_TEST (test_the_default_goes_on_with_the_cpu_where_gpu_memory_is_short)
{
  gpu_test_need_test_driver ();
  gpu_test_add_decoy ();
  void (*limit_memory) (gint64 bytes) = gpu_test_driver_function ("fake_cuda_limit_memory");

  limit_memory (64 * MIB);
  fail_if (run_by_default (PACK_GZIP, CONTENT_MIXED, 3600 * KIB, 0, TO_SHADER));

  const gint64 n_refused = gpu_test_driver_count ("refused-vulkan-memory");
  limit_memory (100 * MIB);
  fail_if (run_by_default (PACK_BGZF, CONTENT_NOISE, 9 * MIB, BGZF_BLOCK_SIZE, TO_SHADER));
  fail_unless (n_refused > 0 && gpu_test_driver_count ("refused-vulkan-memory") > n_refused);
}
GST_END_TEST;

GST_START_TEST (test_the_default_never_takes_shaders_that_run_on_the_cpu)
{
  gpu_test_need_no_real_gpu ();
  fail_if (run_by_default (PACK_GZIP, CONTENT_MIXED, 4 * MIB, 0, TO_SHADER));
}
GST_END_TEST;

GST_START_TEST (test_damage_is_an_error)
{
  const gsize member_sizes[] = { 0, 20000 };

  gpu_test_need_no_real_gpu ();
  for (guint round = 0; round < 6; round++) {
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, PACK_GZIP, 1500 * KIB, member_sizes[round % 2]);
    const gint size = (gint) sample.file->len;
    /* The first rounds leave the deflate data valid, so that only the CRC tells. */
    const gint at = round < 2 ? size - 8 : gpu_test_random (size / 3, size - 9);

    gpu_test_note ("round %u, byte %d", round, at);
    if (round == 1)
      sample_add (&sample, PACK_GZIP, 1000, 0);
    memset (sample.file->data + at, 0x55, 4);
    gpu_test_expect_error (
        gpu_test_parse ("filesrc location=\"%s\" ! " INFLATE " ! fakesink", write_sample (&sample)),
        "damaged|not a gzip member");
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_reads_every_kind_of_gzip), GPU_TEST (test_groups_in_a_row_are_exact),
    GPU_TEST (test_a_long_member_returns_to_the_gpu_after_what_does_not_split),
    GPU_TEST (test_blocks_of_many_segments_are_exact),
    GPU_TEST (test_tokens_too_dense_to_keep_are_decoded_again),
    GPU_TEST (test_rows_reach_a_shader_without_cuda), GPU_TEST (test_rows_reach_cuda),
    GPU_TEST (test_the_cpu_fills_vulkan_memory_if_nothing_else_is_taken),
    GPU_TEST (test_the_default_takes_the_shaders_only_where_they_gain),
    GPU_TEST (test_the_default_leaves_scarce_gpu_memory_to_others),
    GPU_TEST (test_the_default_goes_on_with_the_cpu_where_gpu_memory_is_short),
    GPU_TEST (test_the_default_never_takes_shaders_that_run_on_the_cpu),
    GPU_TEST (test_damage_is_an_error))

/* gpudecompress's CPU paths without the element, where a small window and input that pauses at
 * random put every boundary in every place. */
#include "compressed.h"
#include "gputest.h"

#include "ext/decompress/container/gzipheader.h"
#include "ext/decompress/decoder.h"
#include "ext/decompress/container/gzipsearch.h"
#include "ext/decompress/cpu/parallelinflate.h"

typedef struct {
  gsize window_size;
  guint threads;
  /* The input pauses after up to this many bytes; 0 is never. */
  gint burst;
} Feed;

typedef struct {
  gint burst;
  /* For the bursts, which another thread may read. */
  guint seed;
  const GByteArray *file;
  gsize offset;
  GByteArray *output;
} Run;

static gboolean
read_file (gpointer data, guint8 *dest, gsize size, gboolean wait, gsize *n_read, gboolean *at_end,
    GError **error)
{
  Run *run = data;
  const gsize burst =
      run->burst ? (gsize) (wait + rand_r (&run->seed) % (run->burst + 1 - wait)) : size;
  *n_read = MIN (MIN (size, burst), run->file->len - run->offset);
  memcpy (dest, run->file->data + run->offset, *n_read);
  run->offset += *n_read;
  *at_end = run->offset == run->file->len && *n_read < burst;
  return TRUE;
}

static gboolean
keep_output (gpointer data, Block *block, gsize size, GError **error)
{
  g_byte_array_append (((Run *) data)->output, block->data, size);
  return TRUE;
}

/* The output, or NULL after an error. */
static GByteArray *
decode (const GByteArray *file, Feed feed)
{
  GST_DEBUG_CATEGORY_INIT (gpu_decompress_debug, "gpudecompress", 0, NULL);
  g_autoptr (GByteArray) output = g_byte_array_new ();
  Run run = { feed.burst, gpu_test_random (0, 9999), .file = file, .output = output };
  Progress progress = { 0 };
  const DecoderSetup setup = { feed.window_size, workers_new (feed.threads), block_pool_new (),
    &progress, read_file, &run, keep_output, &run, .entry = NULL };
  Decoder *decoder = decoder_new (&setup);

  g_autoptr (GError) error = NULL;
  const gboolean decoded = decoder_run (decoder, NULL, FALSE, &error);
  fail_unless (decoded == (error == NULL));
  decoder_free (decoder);
  workers_free (setup.workers);
  block_pool_free (setup.pool);
  return decoded ? g_steal_pointer (&output) : NULL;
}

static gboolean
are_equal (const GByteArray *a, const GByteArray *b)
{
  return a->len == b->len && (a->len == 0 || memcmp (a->data, b->data, a->len) == 0);
}

static void
assert_decodes (const Sample *sample, Feed feed)
{
  g_autoptr (GByteArray) output = decode (sample->file, feed);
  fail_unless (output && are_equal (output, sample->data));
}

static void
change_window (Input *input, const guint8 *file)
{
  const gsize n = gpu_test_random (0, (gint) input->size), n_back = MIN (input->offset, n % 9);
  g_autoptr (Block) block = input->block ? block_ref (input->block) : NULL;
  const guint8 *data = input->data;

  switch (gpu_test_random (0, 4)) {
    case 0:
      fail_unless (input_prefetch (input, gpu_test_random (0, (gint) input->capacity), NULL));
      break;
    case 1:
      fail_unless (
          n_back == 0 || input_rewind (input, file + input->offset - n_back, n_back, NULL));
      break;
    default:
      if (n > 0)
        input_consume (input, n);
      fail_unless (gpu_test_random (0, 3) == 0 || input_fill (input, FALSE, NULL));
      if (n > 0 && gpu_test_random (0, 5) == 0)
        input_unread (input, block, data, n);
  }
}

GST_START_TEST (test_the_window_always_shows_the_file)
{
  g_autoptr (GByteArray) file = g_bytes_unref_to_array (content_new (CONTENT_NOISE, 20000, 1));

  for (guint round = 0; round < 100; round++) {
    Run run = { round % 2 ? 150 : 0, gpu_test_random (0, 9999), .file = file };
    Input input = { 200, block_pool_new (), workers_new (1 + round % 3), read_file,
      .user_data = &run };

    gpu_test_note ("round %u", round);
    while (!input.at_end) {
      change_window (&input, file->data);
      fail_unless (
          input.size == 0 || memcmp (input.data, file->data + input.offset, input.size) == 0);
    }
    assert_equals_uint64 (input.offset + input.size, file->len);
    input_clear (&input);
    workers_free (input.workers);
    block_pool_free (input.pool);
  }
}
GST_END_TEST;

static gboolean
fail_second_read (gpointer data, guint8 *dest, gsize size, gboolean wait, gsize *n_read,
    gboolean *at_end, GError **error)
{
  if (g_atomic_int_add ((gint *) data, 1) == 1) {
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ, "The disk is gone.");
    return FALSE;
  }
  memset (dest, 0, *n_read = size);
  *at_end = FALSE;
  return TRUE;
}

GST_START_TEST (test_a_fill_reports_that_the_prefetch_has_failed)
{
  gint n_calls = 0;
  Input input = { 200, block_pool_new (), workers_new (2), fail_second_read,
    .user_data = &n_calls };
  g_autoptr (GError) error = NULL;

  fail_unless (input_fill (&input, TRUE, NULL) && input_prefetch (&input, 50, NULL));
  input_consume (&input, 170);
  while (g_atomic_int_get (&n_calls) < 2)
    g_thread_yield ();
  fail_if (input_fill (&input, TRUE, &error));
  fail_unless (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ));
  input_clear (&input);
  workers_free (input.workers);
  block_pool_free (input.pool);
}
GST_END_TEST;

GST_START_TEST (test_any_mix_of_members_at_any_boundary)
{
  for (guint round = 0; round < 150; round++) {
    gpu_test_note ("round %u", round);
    g_auto (Sample) sample = sample_new ();
    for (gint n = gpu_test_random (1, 8); n > 0; n--) {
      const gsize size = gpu_test_random (0, 1 << gpu_test_random (0, 17));
      GBytes *content = content_new (gpu_test_random (0, CONTENT_ZEROS), size, round + n);
      sample_add_bytes (
          &sample, gpu_test_random (0, N_PACKINGS - 1), content, size / gpu_test_random (1, 9));
    }
    const gint bursts[] = { 0, 3, 5000 };
    assert_decodes (&sample,
        (Feed) { gpu_test_random (64, 1 << gpu_test_random (7, 19)), gpu_test_random (1, 4),
            bursts[round % 3] });
  }
}
GST_END_TEST;

GST_START_TEST (test_long_member_on_many_threads)
{
  /* Stored and nested parts offer false blocks, and zeros make segments that are too large. */
  g_auto (Sample) inner = sample_new ();
  sample_add (&inner, PACK_GZIP, 800 * KIB, 0);
  g_autoptr (GByteArray) data = g_byte_array_new ();
  const Content contents[] = { CONTENT_MIXED, CONTENT_ZEROS, CONTENT_MIXED, CONTENT_NOISE,
    CONTENT_MIXED };
  for (guint i = 0; i < G_N_ELEMENTS (contents); i++) {
    const gsize size = contents[i] == CONTENT_ZEROS ? 9 * MIB : 1500 * KIB;
    g_autoptr (GBytes) part = content_new (contents[i], size, i);
    g_byte_array_append (data, g_bytes_get_data (part, NULL), size);
    if (i == 2)
      g_byte_array_append (data, inner.file->data, inner.file->len);
  }

  for (Packing packing = PACK_GZIP; packing <= PACK_GZIP_FLUSHED; packing++) {
    g_auto (Sample) sample = sample_new ();
    sample_add_bytes (&sample, packing, g_bytes_new (data->data, data->len), 0);
    sample_add (&sample, PACK_GZIP, 700 * KIB, 0);
    for (guint round = 0; round < 4; round++) {
      gpu_test_note ("packing %d, round %u", packing, round);
      assert_decodes (&sample,
          (Feed) {
              gpu_test_random (300 * KIB, 3 * MIB), gpu_test_random (4, 9), round == 3 ? MIB : 0 });
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_finds_every_block_and_threads_inflate_them)
{
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_GZIP, 2 * MIB, 0);
  const GByteArray *file = sample.file;
  g_autoptr (GArray) starts = sample_list_blocks (&sample);
  fail_unless (starts->len > 20);

  gsize from = GZIP_FIXED_HEADER_SIZE;
  for (guint i = 0; i + 1 < starts->len; i++) {
    const gint64 found = deflate_find_block (file->data + from, file->len - from, MIB);
    assert_equals_int64 ((gint64) from * 8 + found, g_array_index (starts, DeflateBlock, i).start);
    from += found / 8 + 1;
  }

  Workers *workers = workers_new (4);
  ParallelInflate *parallel = parallel_inflate_new (workers);
  parallel_inflate_run (parallel, &(Input) { .data = file->data, .size = file->len }, file->len);
  guint usable = 0;
  for (; parallel_inflate_next (parallel, 0) >= 0; parallel_inflate_reject (parallel))
    usable++;
  assert_equals_int (usable, 8);
  parallel_inflate_free (parallel);
  workers_free (workers);
}
GST_END_TEST;

GST_START_TEST (test_tells_a_whole_stream_from_a_cut_one)
{
  for (Packing packing = PACK_GZIP; packing <= PACK_GZIP_FLUSHED; packing++) {
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, packing, 1500 * KIB, 0);
    const guint8 *deflated = sample.file->data + GZIP_FIXED_HEADER_SIZE;
    const gsize size = sample.file->len - GZIP_FIXED_HEADER_SIZE - GZIP_TRAILER_SIZE;
    fail_unless (deflate_is_whole (deflated, size));
    fail_if (deflate_is_whole (deflated, size + 1));
    for (gsize cut = 1; cut < size; cut *= 7)
      fail_if (deflate_is_whole (deflated, size - cut));
  }
}
GST_END_TEST;

GST_START_TEST (test_doubts_each_header_in_a_stored_block)
{
  g_auto (Sample) inner = sample_new ();
  sample_add (&inner, PACK_GZIP_STORED, 1500 * KIB, 999);
  g_auto (Sample) sample = sample_new ();
  sample_add_bytes (&sample, PACK_GZIP_STORED, g_bytes_new (inner.file->data, inner.file->len), 0);
  const gsize real_start = sample.file->len;
  sample_add (&sample, PACK_GZIP_STORED, 10, 0);

  Workers *workers = workers_new (3);
  g_auto (GzipSearch) search = { sample.file->data, sample.file->len, .workers = workers };
  GzipCandidate candidate = { 0 };
  guint n_doubted = 0;
  while (gzip_search_next (&search, candidate.offset + 1, G_MAXINT, &candidate) &&
      candidate.offset < real_start) {
    fail_unless (candidate.doubtful);
    n_doubted++;
  }
  fail_unless (n_doubted > 1500);
  assert_equals_int (candidate.offset, real_start);
  workers_free (workers);
}
GST_END_TEST;

GST_START_TEST (test_every_cut_is_an_error)
{
  for (Packing packing = 0; packing < N_PACKINGS; packing++) {
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, packing, 100, 0);
    const guint between = sample.file->len;
    sample_add (&sample, packing, 100, 0);
    while (sample.file->len > 0) {
      g_byte_array_set_size (sample.file, sample.file->len - 1);
      gpu_test_note ("packing %d, %u bytes", packing, sample.file->len);
      g_autoptr (GByteArray) output = decode (sample.file, (Feed) { 4 * KIB, 1, 0 });
      fail_unless ((output != NULL) == (sample.file->len == between));
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_a_flipped_bit_never_gives_wrong_data)
{
  const struct {
    Packing packing;
    gsize size;
    guint rounds;
  } cases[] = { { PACK_GZIP, 3000, 400 }, { PACK_ZSTD_CHECKSUM, 3000, 400 },
    { PACK_LZ4_CHECKSUM, 3000, 400 }, { PACK_BGZF, 3000, 400 }, { PACK_GZIP, 1500 * KIB, 15 } };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Sample) sample = sample_new ();
    sample_add (&sample, cases[i].packing, cases[i].size, 0);
    guint n_errors = 0;
    for (guint round = 0; round < cases[i].rounds; round++) {
      const gint bit = gpu_test_random (0, (gint) sample.file->len * 8 - 1);
      gpu_test_note ("case %u, bit %d", i, bit);
      sample.file->data[bit / 8] ^= 1 << bit % 8;
      g_autoptr (GByteArray) output = decode (sample.file, (Feed) { 500 * KIB, 4, 0 });
      fail_unless (!output || are_equal (output, sample.data));
      n_errors += !output;
      sample.file->data[bit / 8] ^= 1 << bit % 8;
    }
    fail_unless (n_errors > cases[i].rounds * 3 / 4);
  }
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_the_window_always_shows_the_file),
    GPU_TEST (test_a_fill_reports_that_the_prefetch_has_failed),
    GPU_TEST (test_any_mix_of_members_at_any_boundary), GPU_TEST (test_long_member_on_many_threads),
    GPU_TEST (test_finds_every_block_and_threads_inflate_them),
    GPU_TEST (test_tells_a_whole_stream_from_a_cut_one),
    GPU_TEST (test_doubts_each_header_in_a_stored_block), GPU_TEST (test_every_cut_is_an_error),
    GPU_TEST (test_a_flipped_bit_never_gives_wrong_data))

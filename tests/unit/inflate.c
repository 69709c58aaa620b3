/* The inflate shaders against zlib, in the build that counts iterations and indices out of range.
 * GPUBRIDGE_FUZZ_SECONDS=N keeps each differential case running for that long. */
#include "compressed.h"
#include "gputest.h"
#include "randomdeflate.h"

#include "ext/decompress/container/gzipheader.h"
#include "ext/decompress/vulkan/stages.h"

#include <gst/gpubridge/internal/vk/staging.h>
#include <zlib.h>

/* Far above what small inputs need, and below where an older lavapipe ends an endless loop. */
#define MAX_ITERATIONS 30000
#define N_STREAMS 300

typedef struct {
  GstGpuDevice *device;
  Workers *workers;
  Stages *stages;
  GstGpuAllocationCache *staging;
} Gpu;

static Gpu gpu;

static void
close_gpu (void)
{
  stages_free (gpu.stages);
  workers_free (gpu.workers);
  gst_gpu_allocation_cache_free (gpu.staging);
  gst_gpu_device_unref (gpu.device);
}

static void
open_gpu (void)
{
  gpu.device = gst_gpu_device_open (NULL, NULL, NULL, NULL);
  fail_unless (gpu.device);
  gpu.workers = workers_new (1);
  gpu.staging = gst_gpu_allocation_cache_new_staging (gpu.device);
  gpu.stages = stages_new (NULL, gpu.device, gpu.workers, NULL);
  fail_unless (gpu.stages);
  gpu_test_at_end (close_gpu);
}

static GstGpuAllocation *
load (const GByteArray *input, const Chunk *chunks, guint n_chunks)
{
  GstGpuAllocation *table = stages_new_table (gpu.stages, n_chunks, NULL);
  fail_unless (table && stages_load (gpu.stages, NULL, input->data, input->len, NULL));
  memcpy (((Table *) table->host)->chunks, chunks, n_chunks * sizeof (Chunk));
  return table;
}

/* Returns the most iterations of any invocation. */
static guint
read_back (GstGpuAllocation *table, Chunk *chunks, guint n_chunks)
{
  const Table *results = (const Table *) table->host;
  fail_unless (gst_gpu_allocation_wait (table, GST_GPU_READ, NULL));
  memcpy (chunks, results->chunks, n_chunks * sizeof (Chunk));
  assert_equals_int (results->checks.n_out_of_range, 0);
  fail_unless (results->checks.most_iterations > 0, "these shaders do not count");
  return results->checks.most_iterations;
}

/* Sets the offsets of @chunks and inflates them. The caller frees @output. */
static guint
inflate_chunks (
    const GByteArray *input, Chunk *chunks, guint n_chunks, const guint8 *history, guint8 **output)
{
  g_auto (Piece) piece = { .carry_in = gpu_test_random (0, 9) };
  for (guint i = 0; i < n_chunks; piece.size += chunks[i++].size)
    chunks[i].offset = piece.size;

  const gsize size = piece.carry_in + piece.size;
  g_autoptr (GstGpuAllocation) table = load (input, chunks, n_chunks);
  piece.allocation = gst_gpu_allocation_new_bytes (gpu.device, size + 1, FALSE, NULL);
  fail_unless (history ? stages_inflate_stretch (gpu.stages, table, n_chunks, history, &piece, NULL)
                       : stages_inflate_members (gpu.stages, table, n_chunks, &piece, NULL));
  fail_unless (stages_submit (gpu.stages, NULL));

  g_autoptr (GstGpuAllocation) host =
      gst_gpu_staging_read (gpu.staging, piece.allocation, size, NULL);
  *output = g_memdup2 (host->host + piece.carry_in, piece.size + 1);
  return read_back (table, chunks, n_chunks);
}

/* Whether zlib takes exactly the chunk's input for exactly its size. Writes that to @dest. */
static gboolean
is_valid_for_zlib (const GByteArray *input, const Chunk *chunk, guint8 *dest)
{
  z_stream zlib = { input->data + chunk->start / 8, (chunk->end - chunk->start) / 8,
    .avail_out = chunk->size };
  zlib.next_out = dest;
  inflateInit2 (&zlib, -MAX_WBITS);
  const gboolean valid =
      inflate (&zlib, Z_FINISH) == Z_STREAM_END && zlib.avail_in == 0 && zlib.avail_out == 0;
  inflateEnd (&zlib);
  return valid;
}

static gsize
append_from_zlib (GByteArray *input)
{
  const gsize size = gpu_test_random (0, 1 << gpu_test_random (0, 16)), start = input->len;
  g_autoptr (GBytes) content =
      content_new (gpu_test_random (0, CONTENT_ZEROS), size, gpu_test_random (0, G_MAXINT - 1));
  z_stream zlib = { (guint8 *) g_bytes_get_data (content, NULL), size, .avail_out = 2 * size + 64 };

  g_byte_array_set_size (input, start + zlib.avail_out);
  zlib.next_out = input->data + start;
  deflateInit2 (&zlib, gpu_test_random (0, 9), Z_DEFLATED, -gpu_test_random (9, MAX_WBITS),
      gpu_test_random (5, 9), gpu_test_random (Z_DEFAULT_STRATEGY, Z_FIXED));
  assert_equals_int (deflate (&zlib, Z_FINISH), Z_STREAM_END);
  g_byte_array_set_size (input, start + zlib.total_out);
  deflateEnd (&zlib);
  return size;
}

static Chunk
append_stream (GByteArray *input, GRand *random)
{
  const guint start = input->len;
  guint size =
      gpu_test_random (0, 3) ? random_deflate_append (input, random) : append_from_zlib (input);
  const gint length = (gint) (input->len - start);

  switch (gpu_test_random (0, 19)) {
    case 0:
    case 1:
      input->data[start + gpu_test_random (0, MIN (length, 100) - 1)] ^= 1
          << gpu_test_random (0, 7);
      break;
    case 2:
    case 3:
      input->data[start + gpu_test_random (0, length - 1)] ^= 1 << gpu_test_random (0, 7);
      break;
    case 4:
      g_byte_array_set_size (input, input->len - gpu_test_random (1, MIN (length, 3)));
      break;
    case 5:
      g_byte_array_append (input, &(guint8) { 0 }, 1);
      break;
    case 6:
      size = gpu_test_random (0, (gint) size + 2);
      break;
    case 7:
      for (guint i = start + gpu_test_random (0, length); i < input->len; i++)
        input->data[i] = g_rand_int (random);
      break;
    default:
      break;
  }
  return (Chunk) { 8 * start, 8 * input->len, .size = size };
}

static guint
compare_with_zlib (GRand *random, guint round)
{
  g_autoptr (GByteArray) input = g_byte_array_new ();
  g_autofree guint8 *output = NULL;
  Chunk chunks[N_STREAMS];
  guint n_valid = 0;

  gpu_test_note ("round %u", round);
  for (guint i = 0; i < N_STREAMS; i++)
    chunks[i] = append_stream (input, random);
  fail_unless (inflate_chunks (input, chunks, N_STREAMS, NULL, &output) < MAX_ITERATIONS);

  for (const Chunk *chunk = chunks; chunk < chunks + N_STREAMS; chunk++) {
    g_autofree guint8 *expected = g_malloc (chunk->size + 1);
    const gboolean valid = is_valid_for_zlib (input, chunk, expected);

    gpu_test_note ("round %u, stream %td", round, chunk - chunks);
    fail_if (chunk->was_cut);
    assert_equals_int (chunk->is_valid, valid);
    fail_unless (!valid || memcmp (output + chunk->offset, expected, chunk->size) == 0);
    fail_unless (!valid || chunk->crc == crc32 (0, expected, chunk->size));
    n_valid += valid;
  }
  return n_valid;
}

static gint64
find_end_of_fuzzing (void)
{
  const gchar *seconds = g_getenv ("GPUBRIDGE_FUZZ_SECONDS");

  return g_get_monotonic_time () +
      (seconds ? g_ascii_strtoll (seconds, NULL, 10) : 0) * G_USEC_PER_SEC;
}

GST_START_TEST (test_takes_exactly_what_zlib_takes)
{
  const gint64 end = find_end_of_fuzzing ();
  g_autoptr (GRand) random = g_rand_new_with_seed (gpu_test_random (0, G_MAXINT - 1));
  guint n_rounds = 0, n_valid = 0;

  gpu_test_need_no_real_gpu ();
  open_gpu ();
  while (n_rounds < 5 || g_get_monotonic_time () < end)
    n_valid += compare_with_zlib (random, n_rounds++);
  g_print ("%u streams, of which %u were valid\n", n_rounds * N_STREAMS, n_valid);
  fail_unless (n_valid > n_rounds * N_STREAMS / 5 && n_valid < n_rounds * N_STREAMS / 5 * 4);
}
GST_END_TEST;

static Chunk *
measure (const GByteArray *input, guint start, guint *n_slots)
{
  *n_slots = (8 * input->len + SLOT_BITS - 1) / SLOT_BITS;
  Chunk *chunks = g_new0 (Chunk, *n_slots);
  for (guint i = 0; i < *n_slots; i++)
    chunks[i] = (Chunk) { start, 8 * input->len, .size = MIB };

  g_autoptr (GstGpuAllocation) table = load (input, chunks, *n_slots);
  fail_unless (
      stages_measure (gpu.stages, table, *n_slots, NULL) && stages_submit (gpu.stages, NULL));
  fail_unless (read_back (table, chunks, *n_slots) < MAX_ITERATIONS);
  return chunks;
}

GST_START_TEST (test_finds_and_measures_the_first_block_of_each_slot)
{
  g_auto (Sample) sample = sample_new ();
  sample_add (&sample, PACK_GZIP, 2 * MIB, 0);
  g_autoptr (GArray) blocks = sample_list_blocks (&sample);
  guint n_slots, n_found = 0;

  open_gpu ();
  g_autofree Chunk *chunks = measure (sample.file, 8 * GZIP_FIXED_HEADER_SIZE, &n_slots);
  const DeflateBlock *before = &g_array_index (blocks, DeflateBlock, 0);
  /* The last block is never found. */
  for (guint i = 1; i + 1 < blocks->len; i++) {
    const DeflateBlock *block = &g_array_index (blocks, DeflateBlock, i);
    const Chunk *chunk = &chunks[before->start / SLOT_BITS];
    if (block->start / SLOT_BITS == before->start / SLOT_BITS)
      continue;
    fail_unless (stages_is_sound (chunk));
    assert_equals_uint64 (chunk->start, before->start);
    assert_equals_uint64 (chunk->end, block->start);
    assert_equals_uint64 (chunk->size, block->offset - before->offset);
    before = block;
    n_found++;
  }
  fail_unless (n_found > 20);
  fail_if (stages_is_sound (&chunks[before->start / SLOT_BITS]));
}
GST_END_TEST;

/* Blocks of changing kinds and contents, none of them the last, with a few bits flipped. */
static GByteArray *
make_stretch (void)
{
  GByteArray *input = g_byte_array_set_size (g_byte_array_new (), 2 * MIB);
  z_stream zlib = { .next_out = input->data, .avail_out = input->len };

  deflateInit2 (&zlib, 6, Z_DEFLATED, -MAX_WBITS, gpu_test_random (6, 9), Z_DEFAULT_STRATEGY);
  for (guint i = 0; i < 8; i++) {
    const gsize size = gpu_test_random (1, 150000);
    const Content content =
        gpu_test_random (0, 2) ? CONTENT_MIXED : gpu_test_random (0, CONTENT_ZEROS);
    g_autoptr (GBytes) part = content_new (content, size, gpu_test_random (0, G_MAXINT - 1));

    deflateParams (&zlib, gpu_test_random (1, 9), gpu_test_random (Z_DEFAULT_STRATEGY, Z_FIXED));
    zlib.next_in = (guint8 *) g_bytes_get_data (part, NULL);
    zlib.avail_in = size;
    assert_equals_int (deflate (&zlib, i % 2 ? Z_SYNC_FLUSH : Z_BLOCK), Z_OK);
  }
  g_byte_array_set_size (input, zlib.total_out);
  deflateEnd (&zlib);
  for (gint n = gpu_test_random (0, 3); n > 0; n--)
    input->data[gpu_test_random (0, (gint) input->len - 1)] ^= 1 << gpu_test_random (0, 7);
  return input;
}

/* Returns how many bytes the shaders made. */
static gsize
compare_stretch_with_zlib (void)
{
  g_autoptr (GByteArray) input = make_stretch ();
  g_autoptr (GBytes) noise = content_new (CONTENT_NOISE, N_HISTORY_CELLS, 1);
  const guint8 *history = g_bytes_get_data (noise, NULL);
  guint n_slots, n = 0;
  g_autofree Chunk *chunks = measure (input, 0, &n_slots);
  gsize size = 0;

  for (guint slot = 0; slot < n_slots && stages_is_sound (&chunks[slot]);
      slot = chunks[n++].end / SLOT_BITS) {
    chunks[n] = chunks[slot];
    size += chunks[n].size;
  }
  if (size == 0)
    return 0;

  g_autofree guint8 *output = NULL, *expected = g_malloc (size + 1);
  z_stream zlib = { input->data, (chunks[n - 1].end + 7) / 8, 0, expected, .avail_out = size + 1 };
  guint32 crc = 0;

  fail_unless (inflate_chunks (input, chunks, n, history, &output) < MAX_ITERATIONS);
  for (guint i = 0; i < n; crc ^= chunks[i++].crc)
    fail_unless (stages_is_sound (&chunks[i]));
  inflateInit2 (&zlib, -MAX_WBITS);
  inflateSetDictionary (&zlib, history, N_HISTORY_CELLS);
  assert_equals_int (inflate (&zlib, Z_SYNC_FLUSH), Z_OK);
  inflateEnd (&zlib);
  assert_equals_uint64 (zlib.total_out, size);
  fail_unless (memcmp (output, expected, size) == 0 && crc == crc32 (0, expected, size));
  return size;
}

GST_START_TEST (test_makes_of_a_stretch_what_zlib_makes)
{
  const gint64 end = find_end_of_fuzzing ();
  guint n_rounds = 0;
  gsize size = 0;

  gpu_test_need_no_real_gpu ();
  open_gpu ();
  for (; n_rounds < 12 || g_get_monotonic_time () < end; n_rounds++) {
    gpu_test_note ("round %u", n_rounds);
    size += compare_stretch_with_zlib ();
  }
  g_print ("%u stretches, of %zu bytes\n", n_rounds, size);
  fail_unless (size > (gsize) n_rounds * 50000);
}
GST_END_TEST;

GST_START_TEST (test_chunks_from_anywhere_stay_in_bounds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (gpu_test_random (0, G_MAXINT - 1));
  g_autofree guint8 *history = g_malloc0 (N_HISTORY_CELLS), *output = NULL;
  g_autoptr (GByteArray) input = g_byte_array_new ();
  Chunk chunks[N_STREAMS];
  guint n_slots;

  gpu_test_need_no_real_gpu ();
  open_gpu ();
  for (guint i = 0; i < N_STREAMS; i++) {
    chunks[i] = append_stream (input, random);
    chunks[i].start += gpu_test_random (0, 1) * gpu_test_random (0, 500);
    chunks[i].end += gpu_test_random (0, 1) * gpu_test_random (0, 50000);
  }
  g_free (measure (input, gpu_test_random (0, 7), &n_slots));
  fail_unless (inflate_chunks (input, chunks, N_STREAMS, history, &output) < MAX_ITERATIONS);
}
GST_END_TEST;

GST_START_TEST (test_gives_up_on_what_would_take_too_long)
{
  /* Four empty blocks with fixed codes, and then the last. */
  static const guint8 empty[] = { 0x02, 0x08, 0x20, 0x80, 0x00 }, last[] = { 0x03, 0x00 };
  g_autoptr (GByteArray) input = g_byte_array_new ();
  g_autofree guint8 *output = NULL;
  Chunk chunks[2];

  gpu_test_need_no_real_gpu ();
  open_gpu ();
  for (guint i = 0; i < 2; i++) {
    const guint start = input->len;
    for (guint n = i == 0 ? 25 : 100000; n > 0; n--)
      g_byte_array_append (input, empty, sizeof empty);
    g_byte_array_append (input, last, sizeof last);
    chunks[i] = (Chunk) { 8 * start, .end = 8 * input->len };
    fail_unless (is_valid_for_zlib (input, &chunks[i], &(guint8) { 0 }));
  }
  fail_unless (inflate_chunks (input, chunks, 2, NULL, &output) < MAX_ITERATIONS);
  fail_unless (stages_is_sound (&chunks[0]) && chunks[1].was_cut);
}
GST_END_TEST;

/* Each lane loops once for every 128 stored bytes, so this passes an older lavapipe's limit. */
GST_START_TEST (test_notices_a_driver_that_cuts_loops)
{
  g_auto (Sample) sample = sample_new ();
  g_autofree guint8 *output = NULL;

  gpu_test_need_no_real_gpu ();
  open_gpu ();
  sample_add_bytes (&sample, PACK_GZIP_STORED, content_new (CONTENT_NOISE, 9 * MIB, 1), 0);
  Chunk chunk = { 8 * GZIP_FIXED_HEADER_SIZE, 8 * (sample.file->len - GZIP_TRAILER_SIZE),
    .size = 9 * MIB };
  inflate_chunks (sample.file, &chunk, 1, NULL, &output);
  fail_unless (chunk.was_cut || memcmp (output, sample.data->data, chunk.size) == 0);
}
GST_END_TEST;

GPU_TEST_MAIN (GPU_TEST (test_takes_exactly_what_zlib_takes),
    GPU_TEST (test_finds_and_measures_the_first_block_of_each_slot),
    GPU_TEST (test_makes_of_a_stretch_what_zlib_makes),
    GPU_TEST (test_chunks_from_anywhere_stay_in_bounds),
    GPU_TEST (test_gives_up_on_what_would_take_too_long),
    GPU_TEST (test_notices_a_driver_that_cuts_loops))

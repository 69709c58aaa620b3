/* gpudecompress's framing and CPU paths. The outcome may not depend on how the input arrives, and
 * on gzip it must agree with zlib's. */
#include "fuzz.h"

#include "ext/decompress/decoder.h"

#define ZLIB_CONST
#include <zlib.h>

/* Beyond this a run only shows that bombs are slow. */
#define MAX_OUTPUT (8 * MIB)

typedef struct {
  gboolean succeeded;
  gsize size;
  guint32 crc;
} Outcome;

typedef struct {
  const guint8 *data;
  gsize left;
  gsize burst;
} Feed;

static gboolean
read_input (gpointer data, guint8 *dest, gsize size, gboolean wait, gsize *n_read, gboolean *at_end,
    GError **error)
{
  Feed *feed = data;
  *n_read = MIN (size, MIN (feed->left, feed->burst));
  memcpy (dest, feed->data, *n_read);
  feed->data += *n_read;
  feed->left -= *n_read;
  *at_end = feed->left == 0;
  return TRUE;
}

static gboolean
add_output (gpointer data, Block *block, gsize size, GError **error)
{
  Outcome *outcome = data;
  outcome->size += size;
  if (outcome->size > MAX_OUTPUT) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, "enough");
    return FALSE;
  }
  outcome->crc = crc32_z (outcome->crc, block->data, size);
  return TRUE;
}

static Outcome
decode (Feed feed)
{
  static Workers *workers;
  static BlockPool *pool;
  if (!workers) {
    GST_DEBUG_CATEGORY_INIT (gpu_decompress_debug, "gpudecompress", 0, NULL);
    workers = workers_new (1);
    pool = block_pool_new ();
  }

  Outcome outcome = { 0 };
  Progress progress = { 0 };
  const DecoderSetup setup = { 128 * KIB, workers, pool, &progress, read_input, &feed, add_output,
    &outcome, .entry = NULL };
  Decoder *decoder = decoder_new (&setup);
  g_autoptr (GError) error = NULL;
  outcome.succeeded = decoder_run (decoder, NULL, FALSE, &error);
  decoder_free (decoder);
  fuzz_check_outcome (outcome.succeeded, error);
  /* zlib knows nothing of BGZF, and this error comes after all the data. */
  outcome.succeeded |= error && strstr (error->message, "end marker");
  return outcome;
}

/* Succeeds only if all of the input is gzip members. */
static Outcome
decode_with_zlib (const guint8 *data, gsize size)
{
  static guint8 dest[64 * KIB];
  Outcome outcome = { 0 };
  z_stream zlib = { .next_in = data, .avail_in = size };
  inflateInit2 (&zlib, 16 + MAX_WBITS);

  int result = Z_OK;
  while (result == Z_OK && outcome.size <= MAX_OUTPUT) {
    zlib.next_out = dest;
    zlib.avail_out = sizeof dest;
    result = inflate (&zlib, Z_NO_FLUSH);
    outcome.size += sizeof dest - zlib.avail_out;
    outcome.crc = crc32_z (outcome.crc, dest, sizeof dest - zlib.avail_out);
    if (result == Z_STREAM_END && zlib.avail_in > 0)
      result = inflateReset (&zlib);
  }
  inflateEnd (&zlib);
  outcome.succeeded = result == Z_STREAM_END && outcome.size <= MAX_OUTPUT;
  return outcome;
}

static void
assert_same (const Outcome *a, const Outcome *b)
{
  g_assert_true (a->succeeded && b->succeeded && a->size == b->size && a->crc == b->crc);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  fuzz_init ();
  const Outcome at_once = decode ((Feed) { data, size, G_MAXSIZE });
  const Outcome in_bursts = decode ((Feed) { data, size, 1 + size % 13 });
  const Outcome reference = decode_with_zlib (data, size);

  /* The libraries differ in which malformed streams they forgive. */
  if (reference.succeeded)
    assert_same (&reference, &at_once);
  if (reference.succeeded || (at_once.succeeded && in_bursts.succeeded))
    assert_same (&at_once, &in_bursts);
  return 0;
}

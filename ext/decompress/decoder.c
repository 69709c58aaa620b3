#include "decoder.h"

#include "ext/decompress/cpu/serial.h"

GST_DEBUG_CATEGORY (gpu_decompress_debug);
#define GST_CAT_DEFAULT gpu_decompress_debug

/* A batch holds too few larger members to keep the cores busy: each is better split among them. */
#define MAX_CPU_MEMBER (16 * MIB)
#define MAX_LONE_CPU_MEMBER MIB
/* nvCOMP gives a member of a batch one warp, which inflates some 20 MB/s. */
#define MAX_GPU_MEMBER (2 * MIB)
#define QUICK_GPU_MEMBER (128 * KIB)
/* With all its batches under way, the GPU keeps up with a core for every three members in one. */
#define GPU_MEMBERS_PER_CORE 3
#define MIN_GPU_MEMBERS 16

typedef struct {
  const DecoderSetup *setup;
  Input input;
  Output output;
  Stream stream;

  /* NULL once it has proved unusable. */
  Offload *offload;
  gboolean offload_open;
  /* The batches that it has, oldest first. They end where the input starts. */
  GQueue under_way;

  /* Members that start before this byte go to the serial path. */
  guint64 serial_until;
  /* Falls when a batch is cut short, so that wrong guesses waste little work. */
  guint max_members;
  gsize last_batch_size;
  Format last_format;
} Decoder;

static gboolean
send_from_cpu (gpointer data, Block *block, gsize size, GError **error)
{
  const Decoder *decoder = data;
  const DecoderSetup *setup = decoder->setup;
  setup->progress->cpu_bytes = decoder->output.total;
  setup->progress->consumed = decoder->input.offset;
  return setup->send (setup->send_data, block, size, error);
}

/* The GPU's verdict may stem from a wrong guess at the members, so the serial path decides. */
static void
take_back_batches (Decoder *decoder)
{
  const Batch *failed = g_queue_peek_head (&decoder->under_way);
  GST_INFO ("the batch at byte %" G_GUINT64_FORMAT " failed verification", failed->offset);
  decoder->serial_until = failed->offset + failed->size;

  decoder->offload->discard (decoder->offload);
  while (decoder->under_way.length > 0) {
    g_autoptr (Batch) batch = g_queue_pop_tail (&decoder->under_way);
    input_unread (&decoder->input, batch->block, batch->data, batch->size);
  }
}

/* Collects batches until @n are left. This may move the input back: look at its offset. */
static gboolean
collect_until (Decoder *decoder, guint n, GError **error)
{
  DecoderProgress *progress = decoder->setup->progress;
  while (decoder->under_way.length > n) {
    g_assert (decoder->offload);
    const Batch *batch = g_queue_peek_head (&decoder->under_way);
    gboolean sound;

    /* Collecting pushes the data, and downstream may then ask for the position. */
    progress->nvcomp_bytes += batch->inflated_size;
    progress->consumed = batch->offset + batch->size;
    if (!decoder->offload->collect (decoder->offload, &sound, error))
      return FALSE;
    if (!sound) {
      progress->nvcomp_bytes -= batch->inflated_size;
      progress->consumed = batch->offset;
      take_back_batches (decoder);
      break;
    }
    batch_free (g_queue_pop_head (&decoder->under_way));
  }
  return TRUE;
}

static gboolean
suits_gpu (const Decoder *decoder, const Batch *batch)
{
  if (!decoder->offload || batch->needs_cpu || batch->inflated_size == 0)
    return FALSE;
  if (decoder->setup->backend == BACKEND_NVCOMP)
    return TRUE;
  if (decoder->offload_open && batch->largest <= QUICK_GPU_MEMBER)
    return TRUE;
  const guint cores = workers_count (decoder->setup->workers);
  return batch->largest <= MAX_GPU_MEMBER &&
      batch->inflated_size / batch->largest >= MAX (GPU_MEMBERS_PER_CORE * cores, MIN_GPU_MEMBERS);
}

/* Leaves the stream to the CPU, unless nvCOMP was asked for by name. Takes @reason. */
static gboolean
do_without_offload (Decoder *decoder, GError *reason, GError **error)
{
  if (decoder->setup->backend == BACKEND_NVCOMP) {
    g_propagate_error (error, reason);
    return FALSE;
  }
  GST_INFO ("inflating on the CPU: %s", reason->message);
  g_error_free (reason);
  if (decoder->offload_open)
    decoder->offload->discard (decoder->offload);
  decoder->offload_open = FALSE;
  decoder->offload = NULL;
  return TRUE;
}

static gboolean
open_offload (Decoder *decoder, GError **error)
{
  GError *reason = NULL;
  decoder->offload_open = decoder->offload->open (decoder->offload, &reason);
  return decoder->offload_open || do_without_offload (decoder, reason, error);
}

/* Keeps the first @n members, and has the serial path look at the next. */
static void
keep_members (Decoder *decoder, Batch *batch, guint n)
{
  if (n == batch->members->len) {
    decoder->max_members = MIN (2 * decoder->max_members, BATCH_MAX_MEMBERS);
    return;
  }
  batch_truncate (batch, n);
  decoder->max_members = 2 * n + 2;
  decoder->serial_until = batch->offset + batch->size + 1;
}

static gboolean
inflate_on_gpu (Decoder *decoder, Batch **owned, GError **error)
{
  Offload *offload = decoder->offload;
  Batch *batch = *owned;
  g_assert (offload);
  keep_members (decoder, batch, batch_confirm (batch, decoder->setup->workers));
  if (batch->inflated_size == 0)
    return TRUE;

  if (!collect_until (decoder, offload->depth (offload, batch) - 1, error))
    return FALSE;
  if (decoder->input.offset != batch->offset)
    return TRUE;

  if (!output_flush (&decoder->output, error))
    return FALSE;

  GError *reason = NULL;
  if (!offload->submit (offload, batch, &reason)) {
    /* Only the first batch shows whether nvCOMP suits the driver and the GPU. */
    if (decoder->under_way.length == 0 && decoder->setup->progress->nvcomp_bytes == 0)
      return do_without_offload (decoder, reason, error);
    g_propagate_error (error, reason);
    return FALSE;
  }
  input_consume (&decoder->input, batch->size);
  g_queue_push_tail (&decoder->under_way, g_steal_pointer (owned));
  return TRUE;
}

static gboolean
inflate_on_cpu (Decoder *decoder, Batch *batch, GError **error)
{
  guint8 *dest = output_reserve (&decoder->output, batch->inflated_size, NULL, error);
  if (!dest)
    return FALSE;
  keep_members (decoder, batch, batch_inflate (batch, decoder->setup->workers, dest));
  output_commit (&decoder->output, batch->inflated_size);
  input_consume (&decoder->input, batch->size);
  return TRUE;
}

static Batch *
scan (const Decoder *decoder, Format format)
{
  const gboolean forced = decoder->setup->backend == BACKEND_NVCOMP && format == FORMAT_GZIP;
  BatchLimits limits = {
    .max_members = decoder->input.offset < decoder->serial_until ? 0 : decoder->max_members,
    .max_member_size = forced ? MAX_GPU_MEMBER : MAX_CPU_MEMBER,
    .max_lone_size = forced ? BATCH_MAX_INFLATED : MAX_CPU_MEMBER,
  };
  return batch_scan (&decoder->input, format, &limits, decoder->setup->workers);
}

static gboolean
can_read_ahead (const Input *input)
{
  return !input->at_end && !input->starved && input->size < input->capacity;
}

/* Inflates some of the members at the start of the input, or prepares for that. */
static gboolean
inflate_some (Decoder *decoder, Format format, GError **error)
{
  Input *input = &decoder->input;
  g_autoptr (Batch) batch = scan (decoder, format);
  const guint n_members = batch->members->len;
  if (batch->wants_input && can_read_ahead (input) && batch->inflated_size < BATCH_MAX_INFLATED / 2)
    return input_fill (input, FALSE, error);
  GST_LOG ("scanned %u members at byte %" G_GUINT64_FORMAT ": %zu bytes, %zu inflated", n_members,
      batch->offset, batch->size, batch->inflated_size);
  decoder->last_batch_size = batch->size;
  decoder->last_format = format;

  if (suits_gpu (decoder, batch) && !decoder->offload_open && !open_offload (decoder, error))
    return FALSE;
  if (suits_gpu (decoder, batch))
    return inflate_on_gpu (decoder, &batch, error);

  if (!collect_until (decoder, 0, error))
    return FALSE;
  if (input->offset != batch->offset)
    return TRUE;
  if (n_members > 1 || (n_members == 1 && batch->size <= MAX_LONE_CPU_MEMBER))
    return inflate_on_cpu (decoder, batch, error);
  return stream_member (&decoder->stream, format, error);
}

static gboolean
refuse_format (const Input *input, GError **error)
{
  const gchar *foreign = format_name_foreign (input->data, input->size);
  if (input->size == 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
        "The input is empty. Check that the whole file was copied.");
  } else if (foreign) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
        "The data at byte %" G_GUINT64_FORMAT " is in the %s format. Compress it again with gzip, "
        "bgzip, zstd or lz4.",
        input->offset, foreign);
  } else {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
        "The data at byte %" G_GUINT64_FORMAT " is not gzip, Zstandard or LZ4. %s", input->offset,
        input->offset == 0 ? "If the file is not compressed, leave gpudecompress out."
                           : "Get a sound copy of the file.");
  }
  return FALSE;
}

static gboolean
is_all_zeros (const guint8 *data, gsize size)
{
  return size == 0 || (data[0] == 0 && memcmp (data, data + 1, size - 1) == 0);
}

/* After its last member gzip ignores zeros, such as a tape's padding, and warns of other bytes. */
static gboolean
skip_tail (Decoder *decoder, gchar **warning, GError **error)
{
  Input *input = &decoder->input;
  const guint64 offset = input->offset;
  if (offset > 0 && input->size == 0)
    return TRUE;
  if (decoder->last_format != FORMAT_GZIP || format_name_foreign (input->data, input->size))
    return refuse_format (input, error);

  gboolean zeros = TRUE;
  while (input->size > 0) {
    zeros = zeros && is_all_zeros (input->data, input->size);
    input_consume (input, input->size);
    if (!stream_want (&decoder->stream, 1, error))
      return FALSE;
  }
  if (!zeros) {
    *warning = g_strdup_printf ("Ignored %" G_GUINT64_FORMAT " bytes from byte %" G_GUINT64_FORMAT
                                " on, which are not a gzip member.",
        input->offset - offset, offset);
  }
  return TRUE;
}

/* Reads on while the GPU works, but never waits for a slow source with batches under way. */
static gboolean
read_next_magic (Decoder *decoder, GError **error)
{
  Input *input = &decoder->input;
  if (input->size < MAX (decoder->last_batch_size, MAGIC_SIZE) && can_read_ahead (input) &&
      !input_fill (input, FALSE, error))
    return FALSE;
  if (input->size >= MAGIC_SIZE && format_detect (input->data, input->size) != FORMAT_UNKNOWN)
    return TRUE;
  return collect_until (decoder, 0, error) && stream_want (&decoder->stream, MAGIC_SIZE, error);
}

static gboolean
decode (Decoder *decoder, gchar **warning, GError **error)
{
  for (;;) {
    if (!read_next_magic (decoder, error))
      return FALSE;
    const Format format = format_detect (decoder->input.data, decoder->input.size);
    /* A few stray bytes after gzip may happen to start as another format does. */
    const gboolean is_stray = decoder->input.size < MAGIC_SIZE &&
        decoder->last_format == FORMAT_GZIP && format != FORMAT_GZIP;
    if (format == FORMAT_UNKNOWN || is_stray)
      break;
    if (!inflate_some (decoder, format, error))
      return FALSE;
  }
  if (!skip_tail (decoder, warning, error) || !output_flush (&decoder->output, error))
    return FALSE;
  decoder->setup->progress->consumed = decoder->input.offset;
  return TRUE;
}

gboolean
decoder_run (const DecoderSetup *setup, gchar **warning, GError **error)
{
  Decoder decoder = { .setup = setup, .offload = setup->offload, .max_members = BATCH_MAX_MEMBERS };
  input_init (&decoder.input, setup->window_size, setup->pool, setup->workers, setup->read,
      setup->read_data);
  output_init (&decoder.output, setup->window_size / 2, setup->pool, send_from_cpu, &decoder);
  decoder.stream.input = &decoder.input;
  decoder.stream.output = &decoder.output;
  decoder.stream.workers = setup->workers;

  const gboolean decoded = decode (&decoder, warning, error);

  if (decoder.offload_open)
    decoder.offload->discard (decoder.offload);
  g_queue_clear_full (&decoder.under_way, (GDestroyNotify) batch_free);
  stream_clear (&decoder.stream);
  output_clear (&decoder.output);
  input_clear (&decoder.input);
  return decoded;
}

#include "decoder.h"

#include "cpu/codecs.h"
#include "cpu/members.h"

GST_DEBUG_CATEGORY (gpu_decompress_debug);
#define GST_CAT_DEFAULT gpu_decompress_debug

#define MAX_LONE_CPU_MEMBER MIB

static Codec *const codecs[] = {
  [FORMAT_GZIP] = gzip_decode,
  [FORMAT_ZSTD] = frame_decode_zstd,
  [FORMAT_LZ4] = frame_decode_lz4,
  [FORMAT_SKIPPABLE] = frame_skip,
  [FORMAT_ZLIB] = zlib_decode,
  [FORMAT_BZIP2] = unpacker_decode,
  [FORMAT_XZ] = unpacker_decode,
  [FORMAT_LZW] = unpacker_decode,
  [FORMAT_ZIP] = zip_decode,
};

struct _Decoder {
  const DecoderSetup *setup;
  Input input;
  Output output;
  Serial serial;

  /* Both may be NULL. */
  const Backend *backend;
  gpointer backend_state;
  gboolean backend_is_optional;
  /* The groups that it has, oldest first. They end where the input starts. */
  GQueue under_way;
  /* The stretch that it has measured and not yet submitted, if @block is set. */
  struct {
    Block *block;
    guint64 first_bit;
    gsize size;
  } measured;

  /* Members that start before this byte go to the serial path. */
  guint64 serial_until;
  /* Falls when a group is cut short, so that wrong guesses waste little work. */
  guint max_members;
  gsize last_group_size;
  Format last_format;
};

static gboolean
send_from_cpu (gpointer data, Block *block, gsize size, GError **error)
{
  const Decoder *decoder = data;
  const DecoderSetup *setup = decoder->setup;
  setup->progress->cpu_bytes = decoder->output.total;
  setup->progress->consumed = decoder->input.offset;
  return setup->send (setup->send_data, block, size, error);
}

/* @end is how far that takes the input. */
static gboolean
send_from_backend (
    const Decoder *decoder, const BackendResult *result, gsize size, guint64 end, GError **error)
{
  const DecoderSetup *setup = decoder->setup;
  setup->progress->backend_bytes += size;
  setup->progress->consumed = end;
  return result->block ? setup->send (setup->send_data, result->block, size, error)
                       : setup->push (setup->send_data, result->buffer, error);
}

/* The backend's verdict may stem from a wrong guess at the members, so the serial path decides. */
static void
take_back_groups (Decoder *decoder)
{
  const Group *failed = g_queue_peek_head (&decoder->under_way);
  GST_INFO ("the group at byte %" G_GUINT64_FORMAT " failed verification", failed->offset);
  decoder->serial_until = failed->offset + failed->size;

  decoder->backend->discard (decoder->backend_state);
  while (decoder->under_way.length > 0) {
    g_autoptr (Group) group = g_queue_pop_tail (&decoder->under_way);
    input_unread (&decoder->input, group->block, group->data, group->size);
  }
}

/* Collects groups until @n are left. This may move the input back: look at its offset. */
static gboolean
collect_until (Decoder *decoder, guint n, GError **error)
{
  while (decoder->under_way.length > n) {
    g_assert (decoder->backend);
    BackendResult result = { 0 };
    const gboolean collected = decoder->backend->collect (decoder->backend_state, &result, error);
    g_autoptr (Block) block = result.block;
    if (!collected)
      return FALSE;
    if (!result.sound) {
      take_back_groups (decoder);
      break;
    }

    g_autoptr (Group) group = g_queue_pop_head (&decoder->under_way);
    if (!send_from_backend (
            decoder, &result, group->inflated_size, group->offset + group->size, error))
      return FALSE;
  }
  return TRUE;
}

/* The backend could not start on some work, because of @fault, which this takes. */
static gboolean
do_without_backend (Decoder *decoder, GError *fault, GError **error)
{
  if (!decoder->backend_is_optional ||
      !g_error_matches (fault, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY)) {
    g_propagate_error (error, fault);
    return FALSE;
  }
  GST_WARNING ("going on with the CPU: %s", fault->message);
  g_error_free (fault);
  if (!collect_until (decoder, 0, error))
    return FALSE;
  decoder->backend->close (g_steal_pointer (&decoder->backend_state));
  decoder->backend = NULL;
  decoder->serial.inflate_stretch = NULL;
  return TRUE;
}

static gboolean
suits_backend (const Decoder *decoder, const Group *group)
{
  return decoder->backend && !group->needs_cpu && group->inflated_size > 0 &&
      (group->format == FORMAT_GZIP || decoder->backend->takes_zstd);
}

static gboolean
can_read_ahead (const Input *input)
{
  return !input->at_end && !input->starved && input->size < input->capacity;
}

static void
discard_measured (Decoder *decoder)
{
  if (decoder->measured.block && decoder->backend)
    decoder->backend->discard (decoder->backend_state);
  g_clear_pointer (&decoder->measured.block, block_unref);
}

/* Whether less than another stretch of @size would follow one in the window. */
static gboolean
needs_next_window (const Input *input, gsize size)
{
  return input->size - size < size && !input->starved;
}

/* @stretch starts the input. Reads on while the GPU works. */
static gboolean
measure (Decoder *decoder, Stretch *stretch, GError **error)
{
  Input *input = &decoder->input;

  decoder->measured.block = block_ref (stretch->block);
  if (!decoder->backend->measure_stretch (decoder->backend_state, stretch, error))
    return FALSE;
  decoder->measured.first_bit = 8 * input->offset + stretch->bit;
  decoder->measured.size = stretch->size;

  /* The stretch will end somewhat short of its size. */
  const gsize n_left = input->size - stretch->size;
  return !needs_next_window (input, stretch->size) ||
      input_prefetch (input, n_left + MAX (n_left / 2, input->capacity / 64), error);
}

static gboolean
submit_stretch (Decoder *decoder, Stretch *stretch, GError **error)
{
  if (decoder->measured.first_bit != 8 * decoder->input.offset + stretch->bit)
    discard_measured (decoder);
  if (!decoder->measured.block && !measure (decoder, stretch, error))
    return FALSE;
  stretch->size = decoder->measured.size;
  if (!decoder->backend->submit_stretch (decoder->backend_state, stretch, error))
    return FALSE;
  g_clear_pointer (&decoder->measured.block, block_unref);
  return TRUE;
}

/* Consumes @stretch. If it has run nearly to its size and much is left, the member seems to go on:
 * the GPU then gets the next at once, and uploads that while it inflates this one. */
static gboolean
move_past (Decoder *decoder, const Stretch *stretch, GError **error)
{
  Input *input = &decoder->input;
  const gboolean should_fill = needs_next_window (input, stretch->size);
  const gsize size = stretch->end / 8;

  input_consume (input, size);
  if (should_fill && !input_fill (input, FALSE, error))
    return FALSE;

  Stretch next = { input->data, stretch->end % 8, MIN (input->size, STRETCH_GROWTH * size),
    (gdouble) stretch->inflated_size / (gdouble) MAX (size, 1), .block = input->block };
  const gboolean goes_on = size >= stretch->size - stretch->size / 8 && input->size >= size / 2;
  return !goes_on || measure (decoder, &next, error);
}

static gboolean
run_stretch (gpointer data, Stretch *stretch, GError **error)
{
  Decoder *decoder = data;
  Input *input = &decoder->input;
  const guint64 offset = input->offset;
  g_autoptr (Block) source = block_ref (stretch->block);
  BackendResult result = { 0 };
  GError *fault = NULL;

  if (!output_flush (&decoder->output, error))
    return FALSE;

  const gboolean is_under_way = submit_stretch (decoder, stretch, &fault) && stretch->end > 0 &&
      move_past (decoder, stretch, &fault);
  const gboolean ok = !is_under_way ||
      decoder->backend->collect_stretch (decoder->backend_state, stretch, &result, error);
  g_autoptr (Block) block = result.block;
  if (ok && result.sound)
    return send_from_backend (decoder, &result, stretch->inflated_size, input->offset, error);

  discard_measured (decoder);
  if (input->offset > offset)
    input_unread (input, source, stretch->data, input->offset - offset);
  stretch->end = stretch->inflated_size = 0;
  return fault ? do_without_backend (decoder, fault, error) : ok;
}

/* Keeps the first @n members, and has the serial path look at the next. */
static void
keep_members (Decoder *decoder, Group *group, guint n)
{
  if (n == group->members->len) {
    decoder->max_members = MIN (2 * decoder->max_members, GROUP_MAX_MEMBERS);
    return;
  }
  group_truncate (group, n);
  decoder->max_members = 2 * n + 2;
  decoder->serial_until = group->offset + group->size + 1;
}

static void
consume_group (Decoder *decoder, const Group *group)
{
  const guint n = group->members->len;
  if (n > 0) {
    const Member *last = group_get (group, n - 1);
    decoder->serial.lacks_end_marker = last->is_bgzf && last->inflated_size > 0;
  }
  input_consume (&decoder->input, group->size);
}

static gboolean
inflate_on_backend (Decoder *decoder, Group **owned, GError **error)
{
  Group *group = *owned;
  g_assert (decoder->backend);
  keep_members (decoder, group, members_confirm (group, decoder->setup->workers));
  if (group->inflated_size == 0)
    return TRUE;

  if (!collect_until (decoder, decoder->backend->depth (group) - 1, error))
    return FALSE;
  if (decoder->input.offset != group->offset)
    return TRUE;

  GError *fault = NULL;
  if (!output_flush (&decoder->output, error))
    return FALSE;
  if (!decoder->backend->submit (decoder->backend_state, group, &fault))
    return do_without_backend (decoder, fault, error);
  consume_group (decoder, group);
  g_queue_push_tail (&decoder->under_way, g_steal_pointer (owned));
  return TRUE;
}

static gboolean
inflate_on_cpu (Decoder *decoder, Group *group, GError **error)
{
  guint8 *dest = output_reserve (&decoder->output, group->inflated_size, NULL, error);
  if (!dest)
    return FALSE;
  keep_members (decoder, group, members_inflate (group, decoder->setup->workers, dest));
  output_commit (&decoder->output, group->inflated_size);
  consume_group (decoder, group);
  return TRUE;
}

static gboolean
inflate_serially (Decoder *decoder, Format format, GError **error)
{
  const guint64 sound_size = decoder->output.total;
  decoder->serial.format = format;
  decoder->serial.member_offset = decoder->input.offset;
  decoder->serial.lacks_end_marker = FALSE;
  const gboolean is_sound = codecs[format](&decoder->serial, error);
  discard_measured (decoder);
  if (!is_sound)
    output_truncate (&decoder->output, sound_size);
  return is_sound;
}

static Group *
scan (const Decoder *decoder, Format format)
{
  GroupLimits limits = { .max_inflated_size = GROUP_MAX_INFLATED,
    .max_member_size = GROUP_MAX_CPU_MEMBER,
    .max_lone_size = GROUP_MAX_CPU_MEMBER };
  if (decoder->backend && format == FORMAT_GZIP)
    limits = decoder->backend->gzip_limits (decoder->backend_state);
  limits.max_members = decoder->input.offset < decoder->serial_until ? 0 : decoder->max_members;
  return group_scan (&decoder->input, format, &limits, decoder->setup->workers);
}

/* If the group that starts @input is the last in its window, starts to read the one after it. Both
 * are taken to compress as @like does. */
static gboolean
prefetch_groups (Input *input, const Group *like, GError **error)
{
  /* For what the estimates are off by, and for the part of a member that ends a window. */
  const gsize margin = input->capacity / 32, most = input->capacity - margin;
  const gsize size = MIN ((guint64) like->size * GROUP_MAX_INFLATED / like->inflated_size, most);
  const gsize n_left = input->size - MIN (input->size, size);
  /* If a window holds only one group, whatever else is read has to be moved to the next. */
  const gsize next_window = 2 * size < most ? most : MIN (size + margin, most);

  return n_left >= size || input_prefetch (input, input->capacity - next_window + n_left, error);
}

/* Inflates some of the members at the start of the input, or prepares for that. */
static gboolean
inflate_some (Decoder *decoder, Format format, GError **error)
{
  Input *input = &decoder->input;
  const Group *last = g_queue_peek_tail (&decoder->under_way);
  if (last && !prefetch_groups (input, last, error))
    return FALSE;

  g_autoptr (Group) group = scan (decoder, format);
  const guint n_members = group->members->len;
  if (group->wants_input && can_read_ahead (input) && group->inflated_size < GROUP_MAX_INFLATED / 2)
    return input_fill (input, FALSE, error);
  GST_LOG ("scanned %u members at byte %" G_GUINT64_FORMAT ": %zu bytes, %zu inflated", n_members,
      group->offset, group->size, group->inflated_size);
  decoder->last_group_size = group->size;
  decoder->last_format = format;

  if (suits_backend (decoder, group))
    return (last || prefetch_groups (input, group, error)) &&
        inflate_on_backend (decoder, &group, error);

  if (!collect_until (decoder, 0, error))
    return FALSE;
  if (input->offset != group->offset)
    return TRUE;
  if (n_members > 1 || (n_members == 1 && group->size <= MAX_LONE_CPU_MEMBER))
    return inflate_on_cpu (decoder, group, error);
  /* The group holds a block, which the serial path can fill again. */
  g_clear_pointer (&group, group_free);
  return inflate_serially (decoder, format, error);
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
        "The data at byte %" G_GUINT64_FORMAT
        " is not gzip or another format that gpudecompress reads. %s",
        input->offset,
        input->offset == 0 ? "If the file is not compressed, leave gpudecompress out."
                           : "Get a sound copy of the file.");
  }
  return FALSE;
}

/* Zeros may follow gzip, as a tape's padding does. Other bytes may be a damaged member. */
static gboolean
check_end (Decoder *decoder, GError **error)
{
  Input *input = &decoder->input;
  const guint64 offset = input->offset;
  gboolean zeros = TRUE;
  if (offset == 0 ||
      (input->size > 0 &&
          (decoder->last_format != FORMAT_GZIP || format_name_foreign (input->data, input->size))))
    return refuse_format (input, error);
  if (!serial_skip_rest (&decoder->serial, &zeros, error))
    return FALSE;

  if (!zeros) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
        "The %" G_GUINT64_FORMAT " bytes from byte %" G_GUINT64_FORMAT " on are not a gzip member. "
        "Get a sound copy of the file or, if they are no part of the data, cut them off with "
        "head -c %" G_GUINT64_FORMAT ".",
        input->offset - offset, offset, offset);
  } else if (decoder->serial.lacks_end_marker) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
        "The input is cut short: BGZF's end marker is missing at byte %" G_GUINT64_FORMAT
        ". Check that the whole file was copied. If it is whole, add the marker with "
        "bgzip </dev/null >>FILE.",
        offset);
  }
  return zeros && !decoder->serial.lacks_end_marker;
}

/* Reads on while the GPU works, but never waits for slow input with groups under way. */
static gboolean
read_next_magic (Decoder *decoder, GError **error)
{
  Input *input = &decoder->input;
  if (input->size < MAX (decoder->last_group_size, MAGIC_SIZE) && can_read_ahead (input) &&
      !input_fill (input, FALSE, error))
    return FALSE;
  if (input->size >= MAGIC_SIZE && format_detect (input->data, input->size) != FORMAT_UNKNOWN)
    return TRUE;
  return collect_until (decoder, 0, error) && serial_want (&decoder->serial, MAGIC_SIZE, error);
}

/* After gzip, a few stray bytes may happen to start as another format does. Any bytes pass for
 * zlib too easily. */
static Format
detect_format (const Decoder *decoder)
{
  const Input *input = &decoder->input;
  const Format format = format_detect (input->data, input->size);
  const gboolean is_stray = decoder->last_format == FORMAT_GZIP && format != FORMAT_GZIP &&
      (input->size < MAGIC_SIZE || format == FORMAT_ZLIB);
  return is_stray ? FORMAT_UNKNOWN : format;
}

static gboolean
inflate_entry (Decoder *decoder, GError **error)
{
  if (!serial_want (&decoder->serial, MAGIC_SIZE, error))
    return FALSE;
  if (detect_format (decoder) == FORMAT_ZIP)
    return inflate_serially (decoder, FORMAT_ZIP, error);
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
      "The input has no entry %s, since it is not a ZIP archive. Leave entry unset.",
      decoder->setup->entry);
  return FALSE;
}

static gboolean
inflate_members (Decoder *decoder, GError **error)
{
  while (read_next_magic (decoder, error)) {
    const Format format = detect_format (decoder);
    if (format != FORMAT_UNKNOWN) {
      if (!inflate_some (decoder, format, error))
        break;
    } else if (decoder->under_way.length == 0) {
      return check_end (decoder, error);
    } else if (!collect_until (decoder, 0, error)) {
      break;
    }
  }
  return FALSE;
}

const Input *
decoder_look_ahead (Decoder *decoder, GError **error)
{
  return input_fill (&decoder->input, FALSE, error) ? &decoder->input : NULL;
}

gboolean
decoder_run (Decoder *decoder, const Backend *backend, gboolean is_optional, GError **error)
{
  GError *fault = NULL;
  if (backend)
    decoder->backend_state =
        backend->open (decoder->setup->backend_setup, is_optional ? NULL : error);
  if (backend && decoder->backend_state) {
    decoder->backend = backend;
    decoder->backend_is_optional = is_optional;
    decoder->serial.inflate_stretch = backend->submit_stretch ? run_stretch : NULL;
  } else if (backend && !is_optional) {
    return FALSE;
  }
  if (!(decoder->setup->entry ? inflate_entry : inflate_members) (decoder, &fault)) {
    if (fault->domain == GST_STREAM_ERROR)
      output_flush (&decoder->output, NULL);
    g_propagate_error (error, fault);
    return FALSE;
  }
  decoder->setup->progress->consumed = decoder->input.offset;
  return output_flush (&decoder->output, error);
}

Decoder *
decoder_new (const DecoderSetup *setup)
{
  Decoder *decoder = g_new (Decoder, 1);
  *decoder = (Decoder) {
    .setup = setup,
    .input = { setup->window_size, setup->pool, setup->workers, setup->read,
        .user_data = setup->read_data },
    .output = { setup->window_size / 2, setup->pool, send_from_cpu, .user_data = decoder },
    .serial = { .input = &decoder->input,
        .output = &decoder->output,
        .entry = setup->entry,
        .stretch_data = decoder },
    .max_members = GROUP_MAX_MEMBERS,
  };
  return decoder;
}

void
decoder_free (Decoder *decoder)
{
  if (decoder->backend_state)
    decoder->backend->close (decoder->backend_state);
  g_queue_clear_full (&decoder->under_way, (GDestroyNotify) group_free);
  g_clear_pointer (&decoder->measured.block, block_unref);
  g_datalist_clear (&decoder->serial.kept);
  output_clear (&decoder->output);
  input_clear (&decoder->input);
  g_free (decoder);
}

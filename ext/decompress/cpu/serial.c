#include "serial.h"

#include <lz4frame.h>
#include <zstd.h>
#include <zstd_errors.h>

/* 1 GiB, what `zstd --long=30` needs. */
#define MAX_ZSTD_WINDOW_LOG 30

void
stream_clear (Stream *stream)
{
  g_clear_pointer (&stream->gzip, gzip_stream_free);
  ZSTD_freeDCtx (g_steal_pointer (&stream->zstd));
  LZ4F_freeDecompressionContext (g_steal_pointer (&stream->lz4));
}

gboolean
stream_want (Stream *stream, gsize size, GError **error)
{
  Input *input = stream->input;
  g_assert (size <= input->capacity);
  while (input->size < size && !input->at_end) {
    if (input->starved && !output_flush (stream->output, error))
      return FALSE;
    if (!input_fill (input, input->starved, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
stream_need (Stream *stream, gsize size, GError **error)
{
  if (!stream_want (stream, size, error))
    return FALSE;
  if (stream->input->size >= size)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
      "The input is cut short: it ends inside the %s that starts at byte %" G_GUINT64_FORMAT
      ". Check that the whole file was copied.",
      format_name (stream->format), stream->member_offset);
  return FALSE;
}

gboolean
stream_damaged (const Stream *stream, const gchar *fault, GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
      "The %s at byte %" G_GUINT64_FORMAT " is damaged: %s. Get a sound copy of the file.",
      format_name (stream->format), stream->member_offset, fault);
  return FALSE;
}

gboolean
stream_skip (Stream *stream, guint64 size, GError **error)
{
  while (size > 0) {
    if (!stream_need (stream, 1, error))
      return FALSE;
    const gsize part = MIN (size, stream->input->size);
    input_consume (stream->input, part);
    size -= part;
  }
  return TRUE;
}

gboolean
stream_read (Stream *stream, guint8 *dest, gsize size, GError **error)
{
  if (!stream_need (stream, size, error))
    return FALSE;
  memcpy (dest, stream->input->data, size);
  input_consume (stream->input, size);
  return TRUE;
}

gboolean
stream_verify (
    const Stream *stream, const Checksum *found, const Checksum *expected, GError **error)
{
  if (found->crc != expected->crc)
    return stream_damaged (stream, "its CRC does not match its data", error);
  if (found->size != expected->size)
    return stream_damaged (stream, "its length does not match its data", error);
  return TRUE;
}

/* One call of a library: how much it may read and write, and afterwards how much it did. */
typedef struct {
  gsize in;
  guint8 *dest;
  gsize out;
  gboolean frame_ended;
} Step;

typedef gboolean (*StepFunc) (Stream *stream, Step *step, GError **error);

static gboolean
no_memory (GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "Could not allocate host memory for the decoder.");
  return FALSE;
}

static gboolean
zstd_failed (const Stream *stream, gsize result, GError **error)
{
  const gchar *need = NULL;
  switch (ZSTD_getErrorCode (result)) {
    case ZSTD_error_memory_allocation:
      return no_memory (error);
    case ZSTD_error_frameParameter_windowTooLarge:
      need = "a window above 1 GiB. Compress it again with --long=30 or less";
      break;
    case ZSTD_error_dictionary_wrong:
      need = "a dictionary. Compress it again without one";
      break;
    default:
      return stream_damaged (stream, ZSTD_getErrorName (result), error);
  }
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The Zstandard frame at byte %" G_GUINT64_FORMAT " needs %s.", stream->member_offset, need);
  return FALSE;
}

static gboolean
step_zstd (Stream *stream, Step *step, GError **error)
{
  if (!stream->zstd) {
    stream->zstd = ZSTD_createDCtx ();
    if (!stream->zstd)
      return no_memory (error);
    ZSTD_DCtx_setParameter (stream->zstd, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG);
  }

  ZSTD_inBuffer in = { stream->input->data, step->in, 0 };
  ZSTD_outBuffer out = { step->dest, step->out, 0 };
  const gsize result = ZSTD_decompressStream (stream->zstd, &out, &in);
  if (ZSTD_isError (result))
    return zstd_failed (stream, result, error);
  step->in = in.pos;
  step->out = out.pos;
  step->frame_ended = result == 0;
  return TRUE;
}

static gboolean
step_lz4 (Stream *stream, Step *step, GError **error)
{
  if (!stream->lz4 && LZ4F_isError (LZ4F_createDecompressionContext (&stream->lz4, LZ4F_VERSION)))
    return no_memory (error);

  const gsize result =
      LZ4F_decompress (stream->lz4, step->dest, &step->out, stream->input->data, &step->in, NULL);
  if (LZ4F_isError (result))
    return stream_damaged (stream, LZ4F_getErrorName (result), error);
  step->frame_ended = result == 0;
  return TRUE;
}

static gboolean
stream_frame (Stream *stream, StepFunc run_step, GError **error)
{
  gboolean may_hold_output = FALSE;
  for (;;) {
    if (!may_hold_output && !stream_need (stream, 1, error))
      return FALSE;

    gsize room;
    guint8 *dest = output_reserve (stream->output, 1, &room, error);
    Step step = { .in = stream->input->size, .dest = dest, .out = dest ? room : 0 };
    if (!dest || !run_step (stream, &step, error))
      return FALSE;
    input_consume (stream->input, step.in);
    output_commit (stream->output, step.out);
    if (step.frame_ended)
      return TRUE;
    may_hold_output = step.out == room;
  }
}

static gboolean
skip_frame (Stream *stream, GError **error)
{
  guint8 header[SKIPPABLE_HEADER_SIZE];
  return stream_read (stream, header, sizeof header, error) &&
      stream_skip (stream, read_le (header + MAGIC_SIZE, 4), error);
}

gboolean
stream_member (Stream *stream, Format format, GError **error)
{
  stream->format = format;
  stream->member_offset = stream->input->offset;
  switch (format) {
    case FORMAT_GZIP:
      return gzip_stream_member (stream, error);
    case FORMAT_ZSTD:
      return stream_frame (stream, step_zstd, error);
    case FORMAT_LZ4:
      return stream_frame (stream, step_lz4, error);
    case FORMAT_LZW:
      return lzw_stream_member (stream, error);
    case FORMAT_ZIP:
      return zip_stream_member (stream, error);
    default:
      g_assert (format == FORMAT_SKIPPABLE);
      return skip_frame (stream, error);
  }
}

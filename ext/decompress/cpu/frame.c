/* One frame of Zstandard (RFC 8878) or LZ4, whose libraries work alike. */
#include "codecs.h"

#include <lz4frame.h>
#include <zstd.h>
#include <zstd_errors.h>

/* 2 GiB, what `zstd --long=31` needs and the most that libzstd takes. */
#define MAX_ZSTD_WINDOW_LOG 31

/* One call of a library: how much it may read and write, and afterwards how much it did. */
typedef struct {
  gpointer context;
  gsize in;
  guint8 *dest;
  gsize out;
  gboolean frame_ended;
} Step;

typedef gboolean (*StepFunc) (Serial *serial, Step *step, GError **error);

static gboolean
zstd_failed (const Serial *serial, gsize result, GError **error)
{
  const gchar *need = NULL;
  switch (ZSTD_getErrorCode (result)) {
    case ZSTD_error_memory_allocation:
      return serial_no_memory (error);
    case ZSTD_error_frameParameter_windowTooLarge:
      need = "a window above 2 GiB. Compress it again with --long=31 or less";
      break;
    case ZSTD_error_dictionary_wrong:
      need = "a dictionary. Compress it again without one";
      break;
    default:
      return serial_damaged (serial, ZSTD_getErrorName (result), error);
  }
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The Zstandard frame at byte %" G_GUINT64_FORMAT " needs %s.", serial->member_offset, need);
  return FALSE;
}

static gboolean
step_zstd (Serial *serial, Step *step, GError **error)
{
  ZSTD_inBuffer in = { serial->input->data, step->in, 0 };
  ZSTD_outBuffer out = { step->dest, step->out, 0 };
  const gsize result = ZSTD_decompressStream (step->context, &out, &in);
  if (ZSTD_isError (result))
    return zstd_failed (serial, result, error);
  step->in = in.pos;
  step->out = out.pos;
  step->frame_ended = result == 0;
  return TRUE;
}

static gboolean
step_lz4 (Serial *serial, Step *step, GError **error)
{
  const gsize result =
      LZ4F_decompress (step->context, step->dest, &step->out, serial->input->data, &step->in, NULL);
  if (LZ4F_isError (result))
    return serial_damaged (serial, LZ4F_getErrorName (result), error);
  step->frame_ended = result == 0;
  return TRUE;
}

static gboolean
decode (Serial *serial, gpointer context, StepFunc run_step, GError **error)
{
  gboolean may_hold_output = FALSE;
  for (;;) {
    if (!may_hold_output && !serial_need (serial, 1, error))
      return FALSE;

    gsize room;
    guint8 *dest = output_reserve (serial->output, 1, &room, error);
    Step step = { context, serial->input->size, dest, dest ? room : 0, FALSE };
    if (!dest || !run_step (serial, &step, error))
      return FALSE;
    input_consume (serial->input, step.in);
    output_commit (serial->output, step.out);
    if (step.frame_ended)
      return TRUE;
    may_hold_output = step.out == room;
  }
}

static void
free_zstd (gpointer context)
{
  ZSTD_freeDCtx (context);
}

gboolean
frame_decode_zstd (Serial *serial, GError **error)
{
  ZSTD_DCtx *zstd = g_datalist_get_data (&serial->kept, "zstd");
  if (!zstd && (zstd = ZSTD_createDCtx ())) {
    ZSTD_DCtx_setParameter (zstd, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG);
    g_datalist_set_data_full (&serial->kept, "zstd", zstd, free_zstd);
  }
  return zstd ? decode (serial, zstd, step_zstd, error) : serial_no_memory (error);
}

static void
free_lz4 (gpointer context)
{
  LZ4F_freeDecompressionContext (context);
}

gboolean
frame_decode_lz4 (Serial *serial, GError **error)
{
  LZ4F_dctx *lz4 = g_datalist_get_data (&serial->kept, "lz4");
  if (!lz4 && !LZ4F_isError (LZ4F_createDecompressionContext (&lz4, LZ4F_VERSION)))
    g_datalist_set_data_full (&serial->kept, "lz4", lz4, free_lz4);
  return lz4 ? decode (serial, lz4, step_lz4, error) : serial_no_memory (error);
}

gboolean
frame_skip (Serial *serial, GError **error)
{
  guint8 header[MAGIC_SIZE + 4];
  return serial_read (serial, header, sizeof header, error) &&
      serial_skip (serial, bytes_read_le (header + MAGIC_SIZE, 4), error);
}

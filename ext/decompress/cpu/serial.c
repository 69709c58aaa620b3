#include "serial.h"

gboolean
serial_want (Serial *serial, gsize size, GError **error)
{
  Input *input = serial->input;
  g_assert (size <= input->capacity);
  while (input->size < size && !input->at_end) {
    if (input->starved && !output_flush (serial->output, error))
      return FALSE;
    if (!input_fill (input, input->starved, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
serial_need (Serial *serial, gsize size, GError **error)
{
  return serial_want (serial, size, error) &&
      (serial->input->size >= size || serial_cut_short (serial, error));
}

gboolean
serial_no_memory (GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "Could not allocate host memory for the decoder.");
  return FALSE;
}

gboolean
serial_cut_short (const Serial *serial, GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
      "The input is cut short: it ends inside the %s that starts at byte %" G_GUINT64_FORMAT
      ". Check that the whole file was copied.",
      format_name (serial->format), serial->member_offset);
  return FALSE;
}

gboolean
serial_damaged (const Serial *serial, const gchar *fault, GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
      "The %s at byte %" G_GUINT64_FORMAT " is damaged: %s. Get a sound copy of the file.",
      format_name (serial->format), serial->member_offset, fault);
  return FALSE;
}

gboolean
serial_skip (Serial *serial, guint64 size, GError **error)
{
  while (size > 0) {
    if (!serial_need (serial, 1, error))
      return FALSE;
    const gsize part = MIN (size, serial->input->size);
    input_consume (serial->input, part);
    size -= part;
  }
  return TRUE;
}

gboolean
serial_read (Serial *serial, guint8 *dest, gsize size, GError **error)
{
  if (!serial_need (serial, size, error))
    return FALSE;
  memcpy (dest, serial->input->data, size);
  input_consume (serial->input, size);
  return TRUE;
}

gboolean
serial_verify (
    const Serial *serial, const Checksum *found, const Checksum *expected, GError **error)
{
  if (found->crc != expected->crc)
    return serial_damaged (serial, "its CRC does not match its data", error);
  if (found->size != expected->size)
    return serial_damaged (serial, "its length does not match its data", error);
  return TRUE;
}

gboolean
serial_skip_rest (Serial *serial, gboolean *all_zeros, GError **error)
{
  Input *input = serial->input;
  *all_zeros = TRUE;
  while (serial_want (serial, 1, error)) {
    if (input->size == 0)
      return TRUE;
    *all_zeros = *all_zeros && input->data[0] == 0 &&
        memcmp (input->data, input->data + 1, input->size - 1) == 0;
    input_consume (input, input->size);
  }
  return FALSE;
}

#include "unpacker.h"

#include "codecs.h"

#include <errno.h>

/* The input's own place in libarchive's chain of filters. */
#define INPUT_FILTER (-1)

#define LZW_HEADER_SIZE 3
#define LZW_FLAG_CLEARS 0x80

Unpacker *
unpacker_new (Serial *serial)
{
  Unpacker *self = g_new0 (Unpacker, 1);
  self->archive = archive_read_new ();
  self->serial = serial;
  self->start = self->given = serial->input->offset;
  return self;
}

void
unpacker_free (Unpacker *unpacker)
{
  archive_read_free (unpacker->archive);
  g_clear_error (&unpacker->read_error);
  g_free (unpacker);
}

gsize
unpacker_used (const Unpacker *unpacker)
{
  const gint64 used = archive_filter_bytes (unpacker->archive, INPUT_FILTER);
  return unpacker->start + MAX (used, 0) - unpacker->serial->input->offset;
}

/* libarchive has copied what it still needs of the bytes before, so the window may move. */
static la_ssize_t
read_input (struct archive *archive, void *data, const void **bytes)
{
  Unpacker *self = data;
  Input *input = self->serial->input;
  if (self->read_error)
    return ARCHIVE_FATAL;
  if (!self->holds_input)
    input_consume (input, unpacker_used (self));

  const gsize seen = self->given - input->offset;
  if (seen == input->capacity
          ? !serial_damaged (self->serial, "a header does not end", &self->read_error)
          : !serial_want (self->serial, seen + 1, &self->read_error))
    return ARCHIVE_FATAL;
  *bytes = input->data + seen;
  self->given += input->size - seen;
  self->saw_end = input->size == seen;
  return (la_ssize_t) (input->size - seen);
}

static gboolean
fail (Unpacker *self, GError **error)
{
  const gchar *text = archive_error_string (self->archive);
  g_autofree gchar *fault = g_utf8_make_valid (text ? text : "its data cannot be unpacked", -1);

  if (self->read_error) {
    g_propagate_error (error, g_steal_pointer (&self->read_error));
    return FALSE;
  }
  if (archive_errno (self->archive) == ENOMEM)
    return serial_no_memory (error);
  return self->saw_end ? serial_cut_short (self->serial, error)
                       : serial_damaged (self->serial, g_strstrip (fault), error);
}

gboolean
unpacker_open (Unpacker *unpacker, GError **error)
{
  return archive_read_open (unpacker->archive, unpacker, NULL, read_input, NULL) == ARCHIVE_OK ||
      fail (unpacker, error);
}

/* A warning here is about a name that the locale cannot show. */
gboolean
unpacker_next (Unpacker *unpacker, gboolean *found, GError **error)
{
  struct archive_entry *entry;
  const int result = archive_read_next_header (unpacker->archive, &entry);
  *found = result == ARCHIVE_OK || result == ARCHIVE_WARN;
  return *found || result == ARCHIVE_EOF || fail (unpacker, error);
}

gboolean
unpacker_copy (Unpacker *unpacker, GError **error)
{
  Output *output = unpacker->serial->output;
  for (;;) {
    const void *data;
    gsize size;
    la_int64_t offset;
    const int result = archive_read_data_block (unpacker->archive, &data, &size, &offset);
    if (result == ARCHIVE_EOF && !unpacker->read_error)
      return TRUE;
    if (result != ARCHIVE_OK)
      return fail (unpacker, error);
    if (!output_write (output, data, size, error))
      return FALSE;
  }
}

gboolean
unpacker_skip (Unpacker *unpacker, GError **error)
{
  return archive_read_data_skip (unpacker->archive) == ARCHIVE_OK || fail (unpacker, error);
}

static int
enable_filter (struct archive *archive, Format format)
{
  return format == FORMAT_XZ   ? archive_read_support_filter_xz (archive)
      : format == FORMAT_BZIP2 ? archive_read_support_filter_bzip2 (archive)
                               : archive_read_support_filter_compress (archive);
}

/* libarchive misreads files from before compress had a code to clear its table. */
static gboolean
check_lzw_header (Serial *serial, GError **error)
{
  if (!serial_need (serial, LZW_HEADER_SIZE, error))
    return FALSE;
  if (serial->input->data[LZW_HEADER_SIZE - 1] & LZW_FLAG_CLEARS)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "This .Z file has the format of compress 2.0. Unpack it with gzip -d first.");
  return FALSE;
}

gboolean
unpacker_decode (Serial *serial, GError **error)
{
  if (serial->format == FORMAT_LZW && !check_lzw_header (serial, error))
    return FALSE;

  g_autoptr (Unpacker) self = unpacker_new (serial);
  archive_read_support_format_raw (self->archive);
  archive_read_support_format_empty (self->archive);
  /* With a warning, libarchive would run another program. */
  if (enable_filter (self->archive, serial->format) != ARCHIVE_OK) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND,
        "This libarchive was built to read no %s. Unpack the file first.",
        format_name (serial->format));
    return FALSE;
  }
  if (!unpacker_open (self, error))
    return FALSE;

  /* The input counts as a filter. libarchive adds one for each layer that it knows. */
  const int n_layers = archive_filter_count (self->archive) - 1;
  if (n_layers == 0)
    return self->saw_end ? serial_cut_short (serial, error)
                         : serial_damaged (serial, "its header is invalid", error);
  if (n_layers > 1) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The %s holds another one. Unpack the outer one first.", format_name (serial->format));
    return FALSE;
  }

  gboolean found;
  if (!unpacker_next (self, &found, error) || (found && !unpacker_copy (self, error)))
    return FALSE;
  input_consume (serial->input, unpacker_used (self));
  return TRUE;
}

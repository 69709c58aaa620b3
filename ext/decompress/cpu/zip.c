/* One entry of a ZIP archive, which takes the rest of the input. libarchive walks through the local
 * headers and unpacks entries. A deflated one is inflated as a gzip member is, which is many times
 * faster, and for that its local header is read here too. */
#include "codecs.h"
#include "unpacker.h"

enum {
  FLAGS_AT = 6,
  METHOD_AT = 8,
  CRC_AT = 14,
  SIZE_AT = 22,
  NAME_SIZE_AT = 26,
  EXTRA_SIZE_AT = 28,
  HEADER_SIZE = 30,
};

#define HEADER_MAGIC "PK\3\4"
#define DESCRIPTOR_MAGIC "PK\7\10"
#define FLAG_ENCRYPTED 0x01
#define FLAG_DESCRIPTOR 0x08
#define METHOD_DEFLATE 8
#define EXTRA_ZIP64 1
/* The longest descriptor and the next magic. The directory alone is longer. */
#define TAIL_SIZE 28
#define MAX_LISTED 20

typedef struct {
  gchar *name;
  guint flags;
  guint method;
  gboolean zip64;
  Checksum expected;
} Entry;

typedef struct {
  Serial *serial;
  /* NULL if the next header has to be read by a new one. */
  Unpacker *unpacker;
  Entry entry;
  guint n_files;
  GString *names;
} Zip;

static void
zip_clear (Zip *zip)
{
  g_clear_pointer (&zip->unpacker, unpacker_free);
  g_free (zip->entry.name);
  g_string_free (zip->names, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Zip, zip_clear)

static void
parse_header (const guint8 *header, const guint8 *end, Entry *entry)
{
  const gsize name_size = bytes_read_le (header + NAME_SIZE_AT, 2);
  g_free (entry->name);
  *entry = (Entry) {
    .name = g_utf8_make_valid ((const gchar *) header + HEADER_SIZE, (gssize) name_size),
    .flags = header[FLAGS_AT],
    .method = bytes_read_le (header + METHOD_AT, 2),
    .expected = { bytes_read_le (header + SIZE_AT, 4), bytes_read_le (header + CRC_AT, 4) },
  };
  for (const guint8 *extra = header + HEADER_SIZE + name_size; end - extra >= 4;
      extra += MIN (4 + bytes_read_le (extra + 2, 2), (gsize) (end - extra))) {
    if (bytes_read_le (extra, 2) != EXTRA_ZIP64)
      continue;
    entry->zip64 = TRUE;
    if (end - extra >= 12 && entry->expected.size == G_MAXUINT32)
      entry->expected.size = bytes_read_le (extra + 4, 8);
  }
}

/* The header that libarchive has just read ends after @used bytes of the input. */
static gboolean
take_header (Zip *zip, gsize used, GError **error)
{
  Input *input = zip->serial->input;
  for (gsize at = 0; at + HEADER_SIZE <= used; at++) {
    const guint8 *header = input->data + at;
    const gsize size = HEADER_SIZE + bytes_read_le (header + NAME_SIZE_AT, 2) +
        bytes_read_le (header + EXTRA_SIZE_AT, 2);
    if (memcmp (header, HEADER_MAGIC, MAGIC_SIZE) == 0 && size <= used - at) {
      parse_header (header, header + size, &zip->entry);
      input_consume (input, used);
      return TRUE;
    }
  }
  return serial_damaged (zip->serial, "an entry has no header", error);
}

static gboolean
next_entry (Zip *zip, gboolean *found, GError **error)
{
  Input *input = zip->serial->input;
  const gboolean is_new = !zip->unpacker;
  if (is_new) {
    if (!serial_need (zip->serial, MAGIC_SIZE, error))
      return FALSE;
    *found = memcmp (input->data, "PK\1\2", MAGIC_SIZE) != 0;
    if (!*found)
      return TRUE;
    if (memcmp (input->data, HEADER_MAGIC, MAGIC_SIZE) != 0)
      return serial_damaged (zip->serial, "no directory follows its entries", error);
    zip->unpacker = unpacker_new (zip->serial);
    archive_read_support_format_zip_streamable (zip->unpacker->archive);
  } else {
    input_consume (input, unpacker_used (zip->unpacker));
  }

  zip->unpacker->holds_input = TRUE;
  if ((is_new && !unpacker_open (zip->unpacker, error)) ||
      !unpacker_next (zip->unpacker, found, error))
    return FALSE;
  zip->unpacker->holds_input = FALSE;
  return !*found || take_header (zip, unpacker_used (zip->unpacker), error);
}

/* Some writers use 64 bits without notice. */
static gboolean
read_descriptor (Serial *serial, const Checksum *found, Entry *entry, GError **error)
{
  const gsize width = entry->zip64 || found->size >= G_MAXUINT32 ? 8 : 4;
  Input *input = serial->input;
  if (!serial_need (serial, TAIL_SIZE, error))
    return FALSE;
  if (memcmp (input->data, DESCRIPTOR_MAGIC, MAGIC_SIZE) == 0)
    input_consume (input, MAGIC_SIZE);
  entry->expected =
      (Checksum) { bytes_read_le (input->data + 4 + width, width), bytes_read_le (input->data, 4) };
  input_consume (input, 4 + 2 * width);
  return TRUE;
}

static gboolean
unpack_entry (Zip *zip, GError **error)
{
  Entry *entry = &zip->entry;
  if (entry->flags & FLAG_ENCRYPTED) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECRYPT,
        "The entry %s of the ZIP archive is encrypted. Unpack it first.", entry->name);
    return FALSE;
  }
  if (entry->method != METHOD_DEFLATE)
    return unpacker_copy (zip->unpacker, error);

  Checksum found;
  g_clear_pointer (&zip->unpacker, unpacker_free);
  return gzip_inflate (zip->serial, &found, error) &&
      (!(entry->flags & FLAG_DESCRIPTOR) || read_descriptor (zip->serial, &found, entry, error)) &&
      serial_verify (zip->serial, &found, &entry->expected, error);
}

/* macOS adds an entry with the attributes of each file. */
static gboolean
is_file (const gchar *name)
{
  return !g_str_has_suffix (name, "/") && !g_str_has_prefix (name, "__MACOSX/");
}

/* NumPy calls the entry x.npy `x`. */
static gboolean
is_named (const gchar *name, const gchar *wanted)
{
  const gchar *rest = g_str_has_prefix (name, wanted) ? name + strlen (wanted) : NULL;
  return rest && (*rest == '\0' || g_str_equal (rest, ".npy"));
}

static gboolean
refuse_choice (const Zip *zip, GError **error)
{
  const gchar *wanted = zip->serial->entry, *more = zip->n_files > MAX_LISTED ? ", ..." : "";
  if (zip->n_files == 0) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The ZIP archive holds no file. Check that it is the right one.");
  } else if (wanted) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The ZIP archive has no entry %s. Set entry to one of: %s%s", wanted, zip->names->str,
        more);
  } else {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The ZIP archive has more than one entry. Set entry to one of: %s%s", zip->names->str,
        more);
  }
  return FALSE;
}

gboolean
zip_decode (Serial *serial, GError **error)
{
  g_auto (Zip) zip = { serial, .names = g_string_new (NULL) };
  gboolean found;
  while (next_entry (&zip, &found, error)) {
    if (!found && (serial->entry || zip.n_files != 1))
      return refuse_choice (&zip, error);
    if (!found) {
      gboolean all_zeros;
      return serial_skip_rest (serial, &all_zeros, error);
    }

    const gchar *name = zip.entry.name;
    if (is_file (name) && ++zip.n_files <= MAX_LISTED)
      g_string_append_printf (zip.names, "%s%s", zip.n_files > 1 ? ", " : "", name);
    if (serial->entry && is_named (name, serial->entry))
      return unpack_entry (&zip, error);
    const gboolean is_first = !serial->entry && is_file (name) && zip.n_files == 1;
    if (is_first ? !unpack_entry (&zip, error) : !unpacker_skip (zip.unpacker, error))
      return FALSE;
  }
  return FALSE;
}

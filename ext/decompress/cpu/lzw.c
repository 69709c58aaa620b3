/* What `compress` writes: LZW codes of a growing width, to the end of the input and with no
 * checksum. Eight codes make a packet, and a change of width drops the rest of theirs. */
#include "codecs.h"

#define HEADER_SIZE 3
#define FLAG_WIDTH 0x1f
#define FLAG_CLEARS 0x80

#define MIN_WIDTH 9
#define MAX_WIDTH 16
#define N_BYTES 256
#define CLEAR 256

/* A string: that of the code @prefix, and then @last. */
typedef struct {
  guint16 prefix;
  guint16 length;
  guint8 first;
  guint8 last;
} Entry;

typedef struct {
  gboolean clears;
  guint max_width;
  guint width;
  guint n_entries;
  /* The code before this one, or -1. */
  gint previous;
  Entry entries[1 << MAX_WIDTH];
} Table;

static void
clear_table (Table *table)
{
  table->width = MIN_WIDTH;
  table->n_entries = table->clears ? CLEAR + 1 : N_BYTES;
  table->previous = -1;
}

static gboolean
write_code (Serial *serial, Table *table, guint code, GError **error)
{
  Entry *entries = table->entries;
  const gboolean grows = table->previous >= 0 && table->n_entries < 1U << table->max_width;
  if (code >= table->n_entries + grows)
    return serial_damaged (serial, "it uses a code that it has not defined", error);

  if (grows) {
    const Entry *prefix = &entries[table->previous];
    const guint8 last = code == table->n_entries ? prefix->first : entries[code].first;
    entries[table->n_entries++] =
        (Entry) { table->previous, prefix->length + 1, prefix->first, last };
  }
  table->previous = (gint) code;

  const gsize length = entries[code].length;
  guint8 *dest = output_reserve (serial->output, length, NULL, error);
  if (!dest)
    return FALSE;
  for (gsize at = length; at > 0; code = entries[code].prefix)
    dest[--at] = entries[code].last;
  output_commit (serial->output, length);
  return TRUE;
}

static gboolean
read_packet (Serial *serial, Table *table, GError **error)
{
  const guint width = table->width;
  const gsize size = MIN (width, serial->input->size);
  guint8 packet[MAX_WIDTH + sizeof (guint32)] = { 0 };
  memcpy (packet, serial->input->data, size);
  input_consume (serial->input, size);

  for (guint bit = 0; bit + width <= size * 8 && table->width == width; bit += width) {
    const guint code = bytes_read_le (packet + bit / 8, 4) >> bit % 8 & ((1U << width) - 1);
    if (table->clears && code == CLEAR) {
      clear_table (table);
      break;
    }
    if (!write_code (serial, table, code, error))
      return FALSE;
    /* gzip takes the first step even where the header allows none. */
    if (table->n_entries == 1U << width && (width < table->max_width || width == MIN_WIDTH))
      table->width++;
  }
  return TRUE;
}

gboolean
lzw_decode (Serial *serial, GError **error)
{
  Input *input = serial->input;
  if (!serial_need (serial, HEADER_SIZE, error))
    return FALSE;

  g_autofree Table *table = g_new0 (Table, 1);
  table->clears = (input->data[2] & FLAG_CLEARS) != 0;
  table->max_width = input->data[2] & FLAG_WIDTH;
  if (table->max_width < MIN_WIDTH || table->max_width > MAX_WIDTH)
    return serial_damaged (serial, "its codes are not 9 to 16 bits wide", error);
  input_consume (input, HEADER_SIZE);

  for (guint byte = 0; byte < N_BYTES; byte++)
    table->entries[byte] = (Entry) { .length = 1, .first = byte, .last = byte };
  clear_table (table);

  while (serial_want (serial, table->width, error)) {
    if (input->size == 0)
      return TRUE;
    if (!read_packet (serial, table, error))
      break;
  }
  return FALSE;
}

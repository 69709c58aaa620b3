#include "output.h"

#include <libdeflate.h>

void
output_clear (Output *output)
{
  g_clear_pointer (&output->block, block_unref);
  output->size = 0;
}

guint8 *
output_reserve (Output *output, gsize size, gsize *room, GError **error)
{
  if (output->block && output->block->capacity - output->size < size &&
      !output_flush (output, error))
    return NULL;
  if (!output->block)
    output->block = block_acquire (output->pool, MAX (size, output->block_size), error);
  if (!output->block)
    return NULL;
  if (room)
    *room = output->block->capacity - output->size;
  return output->block->data + output->size;
}

void
output_commit (Output *output, gsize size)
{
  if (output->adler)
    *output->adler = libdeflate_adler32 (*output->adler, output->block->data + output->size, size);
  output->size += size;
  output->total += size;
}

gboolean
output_write (Output *output, const guint8 *data, gsize size, GError **error)
{
  for (gsize at = 0, room; at < size; at += room) {
    guint8 *dest = output_reserve (output, 1, &room, error);
    if (!dest)
      return FALSE;
    room = MIN (room, size - at);
    memcpy (dest, data + at, room);
    output_commit (output, room);
  }
  return TRUE;
}

void
output_truncate (Output *output, guint64 total)
{
  const gsize excess = MIN (output->total - total, output->size);
  output->size -= excess;
  output->total -= excess;
}

gboolean
output_flush (Output *output, GError **error)
{
  const gboolean sent =
      output->size == 0 || output->send (output->user_data, output->block, output->size, error);
  output_clear (output);
  return sent;
}

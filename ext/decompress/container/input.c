#include "input.h"

void
input_clear (Input *input)
{
  g_clear_pointer (&input->block, block_unref);
  g_queue_clear_full (&input->unread, (GDestroyNotify) gst_buffer_unref);
}

static gsize
space_left (const Input *input)
{
  return input->block ? input->capacity - (input->data - input->block->data) - input->size : 0;
}

/* The old block is left as it is, since the GPU may be reading it. */
static gboolean
move_to_new_block (Input *input, GError **error)
{
  Block *block = block_acquire (input->pool, input->capacity, error);
  if (!block)
    return FALSE;
  workers_copy (input->workers, block->data, input->data, input->size);
  g_clear_pointer (&input->block, block_unref);
  input->block = block;
  input->data = block->data;
  return TRUE;
}

static guint8 *
window_end (const Input *input)
{
  return (guint8 *) input->data + input->size;
}

static void
fill_from_unread (Input *input)
{
  while (input->unread.length > 0 && space_left (input) > 0) {
    GstBuffer *buffer = g_queue_peek_head (&input->unread);
    const gsize taken = gst_buffer_extract (buffer, 0, window_end (input), space_left (input));
    input->size += taken;
    if (taken == gst_buffer_get_size (buffer))
      gst_buffer_unref (g_queue_pop_head (&input->unread));
    else
      gst_buffer_resize (buffer, (gssize) taken, -1);
  }
}

gboolean
input_fill (Input *input, gboolean wait, GError **error)
{
  if (input->at_end || input->size == input->capacity)
    return TRUE;

  const gboolean appends =
      space_left (input) > 0 && (input->starved || input->data == input->block->data);
  if (!appends && !move_to_new_block (input, error))
    return FALSE;

  wait = wait && input->unread.length == 0;
  fill_from_unread (input);

  const gsize wanted = space_left (input);
  if (wanted > 0 && !input->read_all) {
    gsize n_read = 0;
    if (!input->read (
            input->user_data, window_end (input), wanted, wait, &n_read, &input->read_all, error))
      return FALSE;
    input->size += n_read;
  }
  input->at_end = input->read_all && input->unread.length == 0;
  input->starved = space_left (input) > 0 && !input->at_end;
  return TRUE;
}

void
input_consume (Input *input, gsize size)
{
  g_assert (size <= input->size);
  input->data += size;
  input->size -= size;
  input->offset += size;
}

void
input_unread (Input *input, Block *block, const guint8 *data, gsize size)
{
  if (input->size > 0)
    g_queue_push_head (&input->unread, block_wrap (input->block, input->data, input->size));
  g_queue_push_head (&input->unread, block_wrap (block, data, size));

  g_clear_pointer (&input->block, block_unref);
  input->data = NULL;
  input->size = 0;
  input->offset -= size;
  input->at_end = FALSE;
}

gboolean
input_rewind (Input *input, const guint8 *data, gsize size, GError **error)
{
  if (input->block && (gsize) (input->data - input->block->data) >= size) {
    input->data -= size;
    input->size += size;
    input->offset -= size;
    return TRUE;
  }

  g_autoptr (Block) block = block_acquire (input->pool, size, error);
  if (block)
    input_unread (input, block, memcpy (block->data, data, size), size);
  return block != NULL;
}

#include "input.h"

static gboolean
finish_prefetch (Input *input, GError **error)
{
  if (!input->prefetched.reading)
    return TRUE;

  workers_finish (g_steal_pointer (&input->prefetched.reading));
  if (input->prefetched.size == 0 || input->prefetched.error)
    g_clear_pointer (&input->prefetched.block, block_unref);
  if (!input->prefetched.error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&input->prefetched.error));
  return FALSE;
}

void
input_clear (Input *input)
{
  finish_prefetch (input, NULL);
  g_clear_pointer (&input->block, block_unref);
  g_clear_pointer (&input->prefetched.block, block_unref);
  g_queue_clear_full (&input->unread, (GDestroyNotify) gst_buffer_unref);
}

static gsize
space_left (const Input *input)
{
  return input->block ? input->capacity - (input->data - input->block->data) - input->size : 0;
}

/* Takes @block. The old one is left as it is, since the GPU may be reading it. */
static void
move_window (Input *input, Block *block, gsize offset)
{
  workers_copy (input->workers, block->data + offset, input->data, input->size);
  g_clear_pointer (&input->block, block_unref);
  input->block = block;
  input->first = input->data = block->data + offset;
}

static gboolean
move_to_new_block (Input *input, GError **error)
{
  Block *block = block_acquire (input->pool, input->capacity, error);
  if (block)
    move_window (input, block, 0);
  return block != NULL;
}

/* Joins the window to what was prefetched, or else queues that behind what was put back. */
static gboolean
join_prefetched (Input *input)
{
  g_autoptr (Block) block = g_steal_pointer (&input->prefetched.block);
  const gsize offset = input->prefetched.offset, size = input->prefetched.size;

  if (!block)
    return FALSE;
  if (input->size > offset || input->unread.length > 0) {
    g_queue_push_tail (&input->unread, block_wrap (block, block->data + offset, size));
    return FALSE;
  }
  move_window (input, g_steal_pointer (&block), offset - input->size);
  input->size += size;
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
    const gsize taken = MIN (gst_buffer_get_size (buffer), space_left (input));
    GstMapInfo map;

    gst_buffer_map (buffer, &map, GST_MAP_READ);
    workers_copy (input->workers, window_end (input), map.data, taken);
    gst_buffer_unmap (buffer, &map);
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
  if (!finish_prefetch (input, error))
    return FALSE;

  const gboolean joined = join_prefetched (input);
  const gboolean appends =
      space_left (input) > 0 && (input->starved || input->data == input->block->data);
  if (!joined && !appends && !move_to_new_block (input, error))
    return FALSE;

  wait = wait && !joined && input->unread.length == 0;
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

static void
read_ahead (gpointer data, guint unused)
{
  Input *input = data;
  const gsize offset = input->prefetched.offset;

  input->read (input->user_data, input->prefetched.block->data + offset, input->capacity - offset,
      FALSE, &input->prefetched.size, &input->read_all, &input->prefetched.error);
}

gboolean
input_prefetch (Input *input, gsize n_left, GError **error)
{
  if (input->prefetched.block || input->read_all || input->starved || input->unread.length > 0 ||
      n_left >= input->capacity)
    return TRUE;

  input->prefetched.block = block_acquire (input->pool, input->capacity, error);
  if (!input->prefetched.block)
    return FALSE;
  input->prefetched.offset = n_left;
  input->prefetched.reading = workers_start (input->workers, read_ahead, input);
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
  if (input->block && (gsize) (input->data - input->first) >= size) {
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

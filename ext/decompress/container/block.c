#include "block.h"

#include <stdlib.h>
#include <sys/mman.h>

#define MAX_IDLE (384 * MIB)

struct _BlockPool {
  GMutex lock;
  /* Most recently used first. */
  GQueue idle;
  gsize idle_size;
  gboolean closed;
};

static void
block_free (gpointer data)
{
  Block *block = data;
  if (block->unpin)
    block->unpin (block);
  free (block->data);
  g_free (block);
}

BlockPool *
block_pool_new (void)
{
  BlockPool *pool = g_atomic_rc_box_new0 (BlockPool);
  g_mutex_init (&pool->lock);
  return pool;
}

static void
pool_clear (gpointer data)
{
  BlockPool *pool = data;
  g_mutex_clear (&pool->lock);
}

void
block_pool_free (BlockPool *pool)
{
  g_mutex_lock (&pool->lock);
  pool->closed = TRUE;
  g_queue_clear_full (&pool->idle, block_free);
  pool->idle_size = 0;
  g_mutex_unlock (&pool->lock);
  g_atomic_rc_box_release_full (pool, pool_clear);
}

static Block *
take_idle (BlockPool *pool, gsize capacity)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);
  for (GList *link = pool->idle.head; link; link = link->next) {
    Block *block = link->data;
    if (block->capacity == capacity) {
      g_queue_delete_link (&pool->idle, link);
      pool->idle_size -= capacity;
      return block;
    }
  }
  return NULL;
}

static Block *
block_new (gsize capacity, GError **error)
{
  guint8 *data = aligned_alloc (MIN (capacity, HUGE_PAGE), capacity);
  if (!data) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Could not allocate %" G_GSIZE_FORMAT " bytes of host memory.", capacity);
    return NULL;
  }
  if (capacity >= HUGE_PAGE)
    madvise (data, capacity, MADV_HUGEPAGE);

  Block *block = g_new0 (Block, 1);
  block->data = data;
  block->capacity = capacity;
  return block;
}

Block *
block_acquire (BlockPool *pool, gsize size, GError **error)
{
  const gsize capacity = (gsize) 1 << g_bit_storage (MAX (size, 64 * KIB) - 1);
  Block *block = take_idle (pool, capacity);
  if (!block)
    block = block_new (capacity, error);
  if (!block)
    return NULL;
  block->refs = 1;
  block->pool = g_atomic_rc_box_acquire (pool);
  return block;
}

Block *
block_ref (Block *block)
{
  g_atomic_int_inc (&block->refs);
  return block;
}

void
block_unref (Block *block)
{
  if (!g_atomic_int_dec_and_test (&block->refs))
    return;

  BlockPool *pool = g_steal_pointer (&block->pool);
  g_mutex_lock (&pool->lock);
  g_queue_push_head (&pool->idle, block);
  pool->idle_size += block->capacity;
  while (pool->idle_size > (pool->closed ? 0 : MAX_IDLE)) {
    Block *oldest = g_queue_pop_tail (&pool->idle);
    pool->idle_size -= oldest->capacity;
    block_free (oldest);
  }
  g_mutex_unlock (&pool->lock);
  g_atomic_rc_box_release_full (pool, pool_clear);
}

GstBuffer *
block_wrap (Block *block, const guint8 *data, gsize size)
{
  return gst_buffer_new_wrapped_full (
      0, (gpointer) data, size, 0, size, block_ref (block), (GDestroyNotify) block_unref);
}

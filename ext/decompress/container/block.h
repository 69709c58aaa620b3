/* Large pieces of host memory. They are recycled, because the first touch of a page and pinning it
 * for the GPU both cost more than filling it. Thread-safe. */
#pragma once

#include "bytes.h"

#include <gst/gst.h>

#define HUGE_PAGE (2 * MIB)

typedef struct _BlockPool BlockPool;
typedef struct _Block Block;

struct _Block {
  guint8 *data;
  gsize capacity;
  /* Set by whoever pins the memory, and called before it is freed. */
  void (*unpin) (Block *block);
  gpointer pinned_for;

  /*< private >*/
  gint refs;
  BlockPool *pool;
};

BlockPool *block_pool_new (void);
/* Blocks in use stay valid. */
void block_pool_free (BlockPool *pool);

/* At least @size bytes with undefined contents. */
Block *block_acquire (BlockPool *pool, gsize size, GError **error);
Block *block_ref (Block *block);
void block_unref (Block *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Block, block_unref)

/* A buffer of the @size bytes at @data, which keeps @block. */
GstBuffer *block_wrap (Block *block, const guint8 *data, gsize size);

#include "workers.h"

#include "bytes.h"

#include <stdatomic.h>

#define MAX_AUTOMATIC_THREADS 32
#define COPY_SLICE MIB

struct _Workers {
  GThreadPool *pool;
  guint n_threads;

  WorkFunc func;
  gpointer data;
  guint n;
  atomic_uint next;

  GMutex lock;
  GCond done;
  guint helping;
};

static void
work (Workers *workers)
{
  for (guint index = workers->next++; index < workers->n; index = workers->next++)
    workers->func (workers->data, index);
}

static void
help (gpointer task, gpointer unused)
{
  Workers *workers = task;
  /* Sanitizers see no order between a pool's push and its task, but do see this lock. */
  g_mutex_lock (&workers->lock);
  g_mutex_unlock (&workers->lock);

  work (workers);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&workers->lock);
  if (--workers->helping == 0)
    g_cond_signal (&workers->done);
}

Workers *
workers_new (guint n_threads)
{
  Workers *workers = g_new0 (Workers, 1);
  g_mutex_init (&workers->lock);
  g_cond_init (&workers->done);
  workers->n_threads = n_threads ? n_threads : MIN (g_get_num_processors (), MAX_AUTOMATIC_THREADS);
  return workers;
}

void
workers_free (Workers *workers)
{
  if (workers->pool)
    g_thread_pool_free (workers->pool, FALSE, TRUE);
  g_cond_clear (&workers->done);
  g_mutex_clear (&workers->lock);
  g_free (workers);
}

guint
workers_count (const Workers *workers)
{
  return workers->n_threads;
}

/* Threads start with the first loop that can use them. If they cannot, the caller works alone. */
static void
start_threads (Workers *workers)
{
  g_autoptr (GError) error = NULL;
  workers->pool = g_thread_pool_new (help, NULL, (gint) workers->n_threads - 1, TRUE, &error);
  if (error)
    workers->n_threads = 1;
}

void
workers_run (Workers *workers, guint n, WorkFunc func, gpointer data)
{
  if (n == 0)
    return;
  if (n > 1 && workers->n_threads > 1 && !workers->pool)
    start_threads (workers);
  const guint helpers = MIN (n, workers->n_threads) - 1;

  g_mutex_lock (&workers->lock);
  workers->func = func;
  workers->data = data;
  workers->n = n;
  workers->next = 0;
  workers->helping = helpers;
  g_mutex_unlock (&workers->lock);

  for (guint i = 0; i < helpers; i++)
    g_thread_pool_push (workers->pool, workers, NULL);
  work (workers);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&workers->lock);
  while (workers->helping > 0)
    g_cond_wait (&workers->done, &workers->lock);
}

typedef struct {
  guint8 *dest;
  const guint8 *src;
  gsize size;
} Copy;

static void
copy_slice (gpointer data, guint index)
{
  const Copy *copy = data;
  const gsize start = index * COPY_SLICE;
  memcpy (copy->dest + start, copy->src + start, MIN (COPY_SLICE, copy->size - start));
}

void
workers_copy (Workers *workers, guint8 *dest, const guint8 *src, gsize size)
{
  Copy copy = { .src = src, .size = size };
  copy.dest = dest;
  workers_run (workers, (size + COPY_SLICE - 1) / COPY_SLICE, copy_slice, &copy);
}

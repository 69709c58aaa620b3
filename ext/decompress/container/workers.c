#include "workers.h"

#include "block.h"

#include <stdatomic.h>

#define MAX_AUTOMATIC_THREADS 32
/* Small enough that all threads end together. */
#define SLICE (256 * KIB)
#define SLICES_PER_PAGE (HUGE_PAGE / SLICE)

struct _Workers {
  GThreadPool *pool;
  guint n_threads;
};

/* Each helper has a reference, so nobody waits for one that wakes too late to help. */
struct _Loop {
  WorkFunc func;
  gpointer data;
  guint n;
  atomic_uint next;

  GMutex lock;
  GCond ended;
  guint n_done;
};

static void
loop_clear (gpointer data)
{
  Loop *loop = data;
  g_cond_clear (&loop->ended);
  g_mutex_clear (&loop->lock);
}

static void
work (Loop *loop)
{
  guint n_done = 0;
  for (guint index = loop->next++; index < loop->n; index = loop->next++, n_done++)
    loop->func (loop->data, index);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&loop->lock);
  loop->n_done += n_done;
  if (loop->n_done == loop->n)
    g_cond_signal (&loop->ended);
}

static void
help (gpointer loop, gpointer unused)
{
  work (loop);
  g_atomic_rc_box_release_full (loop, loop_clear);
}

Workers *
workers_new (guint n_threads)
{
  Workers *workers = g_new0 (Workers, 1);
  workers->n_threads = n_threads ? n_threads : MIN (g_get_num_processors (), MAX_AUTOMATIC_THREADS);
  return workers;
}

void
workers_free (Workers *workers)
{
  if (workers->pool)
    g_thread_pool_free (workers->pool, FALSE, TRUE);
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

static Loop *
start_loop (Workers *workers, guint n, WorkFunc func, gpointer data, guint max_helpers)
{
  Loop *loop = g_atomic_rc_box_new (Loop);
  *loop = (Loop) { .func = func, .data = data, .n = n };
  g_mutex_init (&loop->lock);
  g_cond_init (&loop->ended);

  if (max_helpers > 0 && workers->n_threads > 1 && !workers->pool)
    start_threads (workers);
  for (guint i = 0; i < MIN (max_helpers, workers->n_threads - 1); i++)
    g_thread_pool_push (workers->pool, g_atomic_rc_box_acquire (loop), NULL);
  return loop;
}

Loop *
workers_start (Workers *workers, WorkFunc func, gpointer data)
{
  Loop *loop = start_loop (workers, 1, func, data, 1);
  if (workers->n_threads == 1)
    work (loop);
  return loop;
}

void
workers_finish (Loop *loop)
{
  work (loop);
  g_mutex_lock (&loop->lock);
  while (loop->n_done < loop->n)
    g_cond_wait (&loop->ended, &loop->lock);
  g_mutex_unlock (&loop->lock);
  g_atomic_rc_box_release_full (loop, loop_clear);
}

void
workers_run (Workers *workers, guint n, WorkFunc func, gpointer data)
{
  if (n > 0)
    workers_finish (start_loop (workers, n, func, data, n - 1));
}

typedef struct {
  SliceFunc func;
  gpointer data;
  gsize size;
  guint n_pages;
} Slices;

/* Threads that touch one new huge page together would each have the kernel clear a page. */
static void
run_slice (gpointer data, guint index)
{
  const Slices *slices = data;
  const gsize start = index % slices->n_pages * HUGE_PAGE + index / slices->n_pages * SLICE;

  if (start < slices->size)
    slices->func (slices->data, start, MIN (SLICE, slices->size - start));
}

void
workers_run_slices (Workers *workers, gsize size, SliceFunc func, gpointer data)
{
  Slices slices = { func, data, size, (size + HUGE_PAGE - 1) / HUGE_PAGE };

  workers_run (workers, slices.n_pages * MIN (SLICES_PER_PAGE, (size + SLICE - 1) / SLICE),
      run_slice, &slices);
}

typedef struct {
  guint8 *dest;
  const guint8 *src;
} Copy;

static void
copy_slice (gpointer data, gsize start, gsize size)
{
  const Copy *copy = data;
  memcpy (copy->dest + start, copy->src + start, size);
}

void
workers_copy (Workers *workers, guint8 *dest, const guint8 *src, gsize size)
{
  Copy copy = { .src = src };
  copy.dest = dest;
  workers_run_slices (workers, size, copy_slice, &copy);
}

/* Shows ThreadSanitizer how a stock GLib and GStreamer order threads. They use futexes and atomics
 * that it cannot see, so each function here states what the real one guarantees, and calls it.
 * Calls within one library bypass us, which is why queues and pools are listed beside locks. */
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

/* Relaxed, or the lookup itself would order the threads that share it. */
#define REAL(name) \
  ({ \
    static void *cached; \
    void *found = __atomic_load_n (&cached, __ATOMIC_RELAXED); \
    if (!found) \
      __atomic_store_n (&cached, found = dlsym (RTLD_NEXT, #name), __ATOMIC_RELAXED); \
    (__typeof__ (name) *) found; \
  })

/* The brackets around a name keep GLib's macro of that name out. */
#define ACQUIRES(name, Type) \
  void (name) (Type object) \
  { \
    REAL (name) (object); \
    __tsan_acquire ((void *) object); \
  }

#define MAY_ACQUIRE(name, Type) \
  gboolean (name) (Type object) \
  { \
    const gboolean taken = REAL (name) (object); \
    if (taken) \
      __tsan_acquire ((void *) object); \
    return taken; \
  }

#define RELEASES(name, Type) \
  void (name) (Type object) \
  { \
    __tsan_release ((void *) object); \
    REAL (name) (object); \
  }

/* Locks. The recursive and the read-write ones are POSIX locks, which it knows. */

ACQUIRES (g_mutex_lock, GMutex *)
MAY_ACQUIRE (g_mutex_trylock, GMutex *)
RELEASES (g_mutex_unlock, GMutex *)

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  const gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

/* Initialisation. The fast paths are inline atomic loads, which pair with these releases. */

#define ONCE(enter, leave, Location, Value) \
  gboolean (enter) (Location location) \
  { \
    const gboolean first = REAL (enter) (location); \
    __tsan_acquire ((void *) location); \
    return first; \
  } \
  void (leave) (Location location, Value result) \
  { \
    __tsan_release ((void *) location); \
    REAL (leave) (location, result); \
  }

ONCE (g_once_init_enter, g_once_init_leave, volatile void *, gsize)
#if GLIB_CHECK_VERSION(2, 80, 0)
ONCE (g_once_init_enter_pointer, g_once_init_leave_pointer, void *, gpointer)
#endif

typedef struct {
  GOnce *once;
  GThreadFunc function;
  gpointer argument;
} OnceCall;

static gpointer
call_once (gpointer data)
{
  const OnceCall *call = data;
  gpointer result = call->function (call->argument);

  __tsan_release ((void *) &call->once->status);
  return result;
}

gpointer
g_once_impl (GOnce *once, GThreadFunc func, gpointer arg)
{
  gpointer result = REAL (g_once_impl) (once, call_once, &(OnceCall) { once, func, arg });

  __tsan_acquire ((void *) &once->status);
  return result;
}

/* Queues */

void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, data);
}

static gpointer
popped (GAsyncQueue *queue, gpointer item)
{
  if (item)
    __tsan_acquire (queue);
  return item;
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  return popped (queue, REAL (g_async_queue_pop) (queue));
}

gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  return popped (queue, REAL (g_async_queue_try_pop) (queue));
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  return popped (queue, REAL (g_async_queue_timeout_pop) (queue, timeout));
}

typedef struct {
  GFunc function;
  gpointer user_data;
} PoolWork;

static void
run_task (gpointer task, gpointer data)
{
  const PoolWork *work = data;

  __tsan_acquire (task);
  work->function (task, work->user_data);
  __tsan_release (data);
}

GThreadPool *
g_thread_pool_new (
    GFunc func, gpointer user_data, gint max_threads, gboolean exclusive, GError **error)
{
  /* Never freed: tasks may outlive the call that frees their pool. */
  PoolWork *work = malloc (sizeof *work);

  *work = (PoolWork) { func, user_data };
  return REAL (g_thread_pool_new) (run_task, work, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  __tsan_release (data);
  return REAL (g_thread_pool_push) (pool, data, error);
}

void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait_)
{
  gpointer work = pool->user_data;

  REAL (g_thread_pool_free) (pool, immediate, wait_);
  if (wait_)
    __tsan_acquire (work);
}

/* References. Each owner's work comes before that of whoever drops the last one. */

static __thread GDestroyNotify box_clear;

static void
clear_box (gpointer box)
{
  __tsan_acquire (box);
  box_clear (box);
}

void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  box_clear = clear_func;
  __tsan_release (mem_block);
  REAL (g_atomic_rc_box_release_full) (mem_block, clear_func ? clear_box : NULL);
}

/* tracer.c acquires. Its own release comes a moment after the count has dropped. */
RELEASES (gst_mini_object_unref, GstMiniObject *)

/* Drops a reference in the sanitizer's sight, unless it is the last. */
static gboolean
drop_shared (gint *count)
{
  gint seen = __atomic_load_n (count, __ATOMIC_ACQUIRE);

  while (seen > 1) {
    if (__atomic_compare_exchange_n (
            count, &seen, seen - 1, FALSE, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      return TRUE;
  }
  return FALSE;
}

void
g_object_unref (gpointer object)
{
  if (!object || !drop_shared ((gint *) &((GObject *) object)->ref_count))
    REAL (g_object_unref) (object);
}

#include "pool.h"

#include "job.h"

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* A stream has a pool on each side of its shaders, and both together stay within 1 GiB. Each is a
 * quarter larger than the depth, so that reuse does not cut a batch short. */
#define DEPTH_BYTES ((gsize) 400 << 20)
#define POOL_BYTES (DEPTH_BYTES / 4 * 5)
#define MAX_DEPTH 32
#define POOL_COUNT (MAX_DEPTH / 4 * 5)
/* Allocations finish in about the order in which they came back. */
#define N_CANDIDATES 4
/* How long to wait for an allocation to come back when there is no memory for another. */
#define PATIENCE G_TIME_SPAN_SECOND

struct _GstGpuPool {
  GstGpuDevice *device;
  gboolean is_video;
  GstVideoInfo video;
  gboolean on_host;

  GMutex lock;
  GCond returned;
  guint n_waiting;
  GQueue idle;
  guint count;
  gsize bytes;
  guint limit;
  gsize largest;
  gboolean closed;
};

guint
gst_gpu_useful_depth (gsize size)
{
  return CLAMP (DEPTH_BYTES / MAX (size, 1), 1, MAX_DEPTH);
}

GstGpuPool *
gst_gpu_pool_new_bytes (GstGpuDevice *device, gboolean on_host)
{
  GstGpuPool *pool = g_atomic_rc_box_new0 (GstGpuPool);

  pool->device = gst_gpu_device_ref (device);
  pool->on_host = on_host;
  pool->limit = POOL_COUNT;
  g_mutex_init (&pool->lock);
  g_cond_init (&pool->returned);
  return pool;
}

GstGpuPool *
gst_gpu_pool_new_video (GstGpuDevice *device, const GstVideoInfo *info)
{
  GstGpuPool *pool = gst_gpu_pool_new_bytes (device, FALSE);

  pool->is_video = TRUE;
  pool->video = *info;
  return pool;
}

static void
pool_finalize (gpointer data)
{
  GstGpuPool *pool = data;

  gst_gpu_device_unref (pool->device);
  g_mutex_clear (&pool->lock);
  g_cond_clear (&pool->returned);
}

/* Each allocation holds a reference to its pool. */
static void
discard (gpointer data)
{
  GstGpuAllocation *allocation = data;
  GstGpuPool *pool = allocation->pool;

  g_mutex_lock (&pool->lock);
  pool->count--;
  pool->bytes -= allocation->memory_size;
  g_mutex_unlock (&pool->lock);

  gst_gpu_allocation_free (allocation);
  g_atomic_rc_box_release_full (pool, pool_finalize);
}

void
gst_gpu_pool_free (GstGpuPool *pool)
{
  g_mutex_lock (&pool->lock);
  GQueue idle = pool->idle;
  g_queue_init (&pool->idle);
  pool->closed = TRUE;
  g_mutex_unlock (&pool->lock);

  g_queue_clear_full (&idle, discard);
  g_atomic_rc_box_release_full (pool, pool_finalize);
}

void
gst_gpu_pool_set_limit (GstGpuPool *pool, guint limit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);

  if (limit > 0)
    pool->limit = MIN (pool->limit, limit);
}

void
gst_gpu_pool_recycle (GstGpuPool *pool, GstGpuAllocation *allocation)
{
  g_mutex_lock (&pool->lock);
  const gboolean keep = !pool->closed;
  if (keep)
    g_queue_push_tail (&pool->idle, allocation);
  /* GLib makes a system call even if nobody waits. */
  if (pool->n_waiting > 0)
    g_cond_broadcast (&pool->returned);
  g_mutex_unlock (&pool->lock);

  if (!keep)
    discard (allocation);
}

static gboolean
is_ready_for (GstGpuAllocation *allocation, GstGpuSide writer)
{
  g_auto (GstGpuPoints) hazards = { 0 };

  gst_gpu_allocation_get_hazards (allocation, GST_GPU_WRITE, &hazards);
  for (guint i = 0; i < hazards.len; i++) {
    const GstGpuPoint *point = &hazards.points[i];
    const gboolean in_order =
        writer == GST_GPU_SIDE_VULKAN && point->timeline == allocation->device->timeline;

    if (!in_order && !gst_gpu_point_is_reached (point))
      return FALSE;
  }
  return TRUE;
}

typedef enum {
  READY,
  BUSY,
  /* Too small, or of no more use. */
  UNFIT,
} Condition;

/* Made before CUDA came to need another kind of frame, or keeping alive the CUDA stream and context
 * of a pipeline that has ended. */
static gboolean
is_outdated (const GstGpuAllocation *allocation)
{
  const atomic_bool *abandoned = allocation->abandoned;

  return (allocation->n_planes > 0 && allocation->kind != allocation->device->frame_kind) ||
      (abandoned && *abandoned);
}

/* Takes the oldest idle allocation in that condition; a ready one also counts as busy. */
static GstGpuAllocation *
take (GstGpuPool *pool, gsize size, GstGpuSide writer, Condition wanted)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);
  guint tried = 0;

  for (GList *l = pool->idle.head; l && tried < N_CANDIDATES; l = l->next) {
    GstGpuAllocation *allocation = l->data;
    const gboolean fits =
        !is_outdated (allocation) && (pool->is_video || allocation->capacity >= size);

    if (fits == (wanted == UNFIT))
      continue;
    if (wanted == READY && !is_ready_for (allocation, writer)) {
      tried++;
      continue;
    }
    g_queue_delete_link (&pool->idle, l);
    allocation->refs = 1;
    return allocation;
  }
  return NULL;
}

/* Done here and not on return, which may be on a thread that must not touch the queue. */
static gboolean
reclaim_lent (GstGpuPool *pool, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);

  for (const GList *l = pool->idle.head; l; l = l->next) {
    GstGpuAllocation *allocation = l->data;

    if (allocation->lent && !gst_gpu_allocation_reclaim (allocation, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_full (GstGpuPool *pool)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);

  return pool->count >= pool->limit ||
      (pool->count >= 2 && pool->bytes + pool->bytes / pool->count > POOL_BYTES);
}

/* Leaves room for lengths that vary, without letting one huge buffer set the size of all. */
static gsize
choose_capacity (GstGpuPool *pool, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);
  const gsize slack = (gsize) 16 << 20;

  if (size > pool->largest)
    pool->largest = MAX (size, pool->largest + MIN (pool->largest, slack));
  return MIN (pool->largest, size + slack);
}

static GstGpuAllocation *
grow (GstGpuPool *pool, gsize size, GError **error)
{
  GstGpuAllocation *allocation = pool->is_video
      ? gst_gpu_allocation_new_video (pool->device, &pool->video, error)
      : gst_gpu_allocation_new_bytes (
            pool->device, choose_capacity (pool, size), pool->on_host, error);

  if (allocation) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&pool->lock);

    allocation->pool = g_atomic_rc_box_acquire (pool);
    pool->count++;
    pool->bytes += allocation->memory_size;
    GST_DEBUG ("pool %p grew to %u allocations, %zu bytes", pool, pool->count, pool->bytes);
  }
  return allocation;
}

/* A GPU writer waits for the last use by itself. The host waits only for the use before that,
 * which keeps it within two rounds of the pool and leaves the GPU a full round of work. */
static GstGpuAllocation *
reuse_busy (GstGpuAllocation *busy, GstGpuSide writer, GError **error)
{
  g_autoptr (GstGpuAllocation) allocation = busy;
  GstGpuPoints *earlier = &allocation->earlier_use;

  if (writer == GST_GPU_SIDE_HOST && !gst_gpu_allocation_wait (allocation, GST_GPU_WRITE, error))
    return NULL;
  for (guint i = 0; i < earlier->len; i++) {
    if (!gst_gpu_device_wait (allocation->device, &earlier->points[i], error))
      return NULL;
  }
  gst_gpu_allocation_get_hazards (allocation, GST_GPU_WRITE, earlier);
  return g_steal_pointer (&allocation);
}

/* Elements downstream may hold all allocations, but hand them on once their input pauses. */
static GstGpuAllocation *
take_without_growing (GstGpuPool *pool, gsize size, GstGpuSide writer)
{
  const gint64 deadline = g_get_monotonic_time () + PATIENCE;

  g_mutex_lock (&pool->lock);
  pool->n_waiting++;
  while (pool->count > 0 && pool->idle.length == 0 &&
      g_cond_wait_until (&pool->returned, &pool->lock, deadline))
    continue;
  pool->n_waiting--;
  g_mutex_unlock (&pool->lock);
  return take (pool, size, writer, BUSY);
}

static gboolean
discard_unfit (GstGpuPool *pool, gsize size)
{
  gboolean any = FALSE;

  for (GstGpuAllocation *unfit; (unfit = take (pool, size, GST_GPU_SIDE_HOST, UNFIT)); any = TRUE)
    discard (unfit);
  return any;
}

static GstGpuAllocation *
acquire (GstGpuPool *pool, gsize size, GstGpuSide writer, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GstGpuAllocation *allocation = take (pool, size, writer, READY);

  if (allocation)
    return allocation;

  discard_unfit (pool, 0);
  if (is_full (pool)) {
    if ((allocation = take (pool, size, writer, UNFIT)))
      discard (allocation);
    else if ((allocation = take (pool, size, writer, BUSY)))
      return reuse_busy (allocation, writer, error);
  }

  if ((allocation = grow (pool, size, &cause)))
    return allocation;

  const gboolean is_short = cause->code == GST_GPU_ERROR_NO_MEMORY;
  if (is_short && discard_unfit (pool, size) && (allocation = grow (pool, size, NULL)))
    return allocation;
  if (is_short && (allocation = take_without_growing (pool, size, writer))) {
    GST_WARNING ("memory is short: pool %p stops growing", pool);
    g_mutex_lock (&pool->lock);
    pool->limit = pool->count;
    g_mutex_unlock (&pool->lock);
    return reuse_busy (allocation, writer, error);
  }
  g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

GstGpuAllocation *
gst_gpu_pool_acquire (GstGpuPool *pool, gsize size, GstGpuSide writer, GError **error)
{
  g_autoptr (GstGpuAllocation) allocation =
      reclaim_lent (pool, error) ? acquire (pool, size, writer, error) : NULL;

  /* It may have come back since the others were reclaimed. */
  if (!allocation || !gst_gpu_allocation_reclaim (allocation, error))
    return NULL;
  return g_steal_pointer (&allocation);
}

GstGpuAllocation *
gst_gpu_pool_acquire_like (GstGpuAllocation *model, gsize size, GstGpuSide writer, GError **error)
{
  if (model->pool)
    return gst_gpu_pool_acquire (model->pool, size, writer, error);
  if (model->n_planes > 0)
    return gst_gpu_allocation_new_video (model->device, &model->video, error);
  return gst_gpu_allocation_new_bytes (model->device, size, FALSE, error);
}

#include "allocationcache.h"

#include "lateness.h"
#include "ownership.h"
#include "videoallocation.h"

#include <gst/gpubridge/internal/util/debug.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* A stream has a cache on each side of its shaders, and both together stay within 1 GiB. Each is a
 * quarter larger than the depth, so that reuse does not cut a batch short. */
#define DEPTH_BYTES ((gsize) 400 << 20)
#define CACHE_BYTES (DEPTH_BYTES / 4 * 5)
#define MAX_DEPTH 32
#define CACHE_COUNT (MAX_DEPTH / 4 * 5)
/* Allocations finish in about the order in which they came back. */
#define N_CANDIDATES 4
/* How long to wait for an allocation to come back when there is no memory for another. */
#define PATIENCE G_TIME_SPAN_SECOND

struct _GstGpuAllocationCache {
  GstGpuDevice *device;
  /* Zeroed for bytes. */
  GstVideoInfo video;
  gboolean on_host;
  gboolean is_private;

  GMutex lock;
  GCond returned;
  guint n_waiting;
  GQueue idle;
  guint count;
  gsize bytes;
  guint limit;
  gsize largest;
  gboolean closed;

  /* Of the CUDA consumers of the allocations. Its lock is held while waiting for them. */
  GMutex lateness_lock;
  GstGpuLateness lateness;
};

guint
gst_gpu_allocation_cache_depth (gsize size)
{
  return CLAMP (DEPTH_BYTES / MAX (size, 1), 1, MAX_DEPTH);
}

GstGpuAllocationCache *
gst_gpu_allocation_cache_new (GstGpuDevice *device, const GstVideoInfo *video)
{
  GstGpuAllocationCache *cache = g_atomic_rc_box_new0 (GstGpuAllocationCache);

  cache->device = gst_gpu_device_ref (device);
  if (video)
    cache->video = *video;
  cache->limit = CACHE_COUNT;
  g_mutex_init (&cache->lock);
  g_mutex_init (&cache->lateness_lock);
  /* A consumer has had a head start on the first reused buffer, so the second shows its pace. */
  cache->lateness.n_waits_left = 1;
  g_cond_init (&cache->returned);
  return cache;
}

GstGpuAllocationCache *
gst_gpu_allocation_cache_new_private (GstGpuDevice *device, const GstVideoInfo *video)
{
  GstGpuAllocationCache *cache = gst_gpu_allocation_cache_new (device, video);

  cache->is_private = TRUE;
  return cache;
}

GstGpuAllocationCache *
gst_gpu_allocation_cache_new_staging (GstGpuDevice *device)
{
  GstGpuAllocationCache *cache = gst_gpu_allocation_cache_new (device, NULL);

  cache->on_host = TRUE;
  return cache;
}

static void
cache_finalize (gpointer data)
{
  GstGpuAllocationCache *cache = data;

  gst_gpu_lateness_clear (&cache->lateness);
  gst_gpu_device_unref (cache->device);
  g_mutex_clear (&cache->lateness_lock);
  g_mutex_clear (&cache->lock);
  g_cond_clear (&cache->returned);
}

/* Each allocation holds a reference to its cache. */
static void
discard (gpointer data)
{
  GstGpuAllocation *allocation = data;
  GstGpuAllocationCache *cache = allocation->cache;

  g_mutex_lock (&cache->lock);
  cache->count--;
  cache->bytes -= allocation->memory_size;
  g_mutex_unlock (&cache->lock);

  gst_gpu_allocation_free (allocation);
  g_atomic_rc_box_release_full (cache, cache_finalize);
}

void
gst_gpu_allocation_cache_free (GstGpuAllocationCache *cache)
{
  g_mutex_lock (&cache->lock);
  GQueue idle = cache->idle;
  g_queue_init (&cache->idle);
  cache->closed = TRUE;
  g_mutex_unlock (&cache->lock);

  g_queue_clear_full (&idle, discard);
  g_atomic_rc_box_release_full (cache, cache_finalize);
}

void
gst_gpu_allocation_cache_set_limit (GstGpuAllocationCache *cache, guint limit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);

  if (limit > 0)
    cache->limit = MIN (cache->limit, limit);
}

static void
recycle (GstGpuAllocation *allocation)
{
  GstGpuAllocationCache *cache = allocation->cache;

  g_mutex_lock (&cache->lock);
  const gboolean keep = !cache->closed;
  if (keep)
    g_queue_push_tail (&cache->idle, allocation);
  /* GLib makes a system call even if nobody waits. */
  if (cache->n_waiting > 0)
    g_cond_broadcast (&cache->returned);
  g_mutex_unlock (&cache->lock);

  if (!keep)
    discard (allocation);
}

static gboolean
is_ready_for (GstGpuAllocation *allocation, GstGpuWriter writer)
{
  g_auto (GstGpuPoints) hazards = { 0 };

  gst_gpu_allocation_get_hazards (allocation, GST_GPU_WRITE, &hazards);
  for (guint i = 0; i < hazards.len; i++) {
    const GstGpuPoint *point = &hazards.points[i];
    const gboolean in_order =
        writer == GST_GPU_WRITER_QUEUE && point->timeline == allocation->device->timeline;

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
is_outdated (const GstGpuAllocationCache *cache, const GstGpuAllocation *allocation)
{
  const atomic_bool *abandoned = allocation->abandoned;

  return (allocation->n_planes > 0 && !cache->is_private &&
             allocation->kind != allocation->device->frame_kind) ||
      (abandoned && *abandoned);
}

/* Takes the oldest idle allocation in that condition; a ready one also counts as busy. */
static GstGpuAllocation *
take (GstGpuAllocationCache *cache, gsize size, GstGpuWriter writer, Condition wanted)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);
  guint tried = 0;

  for (GList *l = cache->idle.head; l && tried < N_CANDIDATES; l = l->next) {
    GstGpuAllocation *allocation = l->data;
    const gboolean fits =
        !is_outdated (cache, allocation) && (cache->video.finfo || allocation->capacity >= size);

    if (fits == (wanted == UNFIT))
      continue;
    if (wanted == READY && !is_ready_for (allocation, writer)) {
      tried++;
      continue;
    }
    g_queue_delete_link (&cache->idle, l);
    allocation->refs = 1;
    return allocation;
  }
  return NULL;
}

/* Done here and not on return, which may be on a thread that must not touch the queue. */
static gboolean
end_untracked (GstGpuAllocationCache *cache, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);

  for (const GList *l = cache->idle.head; l; l = l->next) {
    if (!gst_gpu_ownership_end_untracked (l->data, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_full (GstGpuAllocationCache *cache)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);

  return cache->count >= cache->limit ||
      (cache->count >= 2 && cache->bytes + cache->bytes / cache->count > CACHE_BYTES);
}

/* Leaves room for lengths that vary, without letting one huge buffer set the size of all. */
static gsize
choose_capacity (GstGpuAllocationCache *cache, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);
  const gsize slack = (gsize) 16 << 20;
  /* Replacing a large allocation takes milliseconds, so even the first has a little room. */
  const gsize step = size > 4 * slack ? slack / 2 : 1;

  if (size > cache->largest)
    cache->largest = MAX (size, cache->largest + MIN (cache->largest, slack));

  const gsize capacity = MIN (GST_ROUND_UP_N (cache->largest, step), size + slack);
  return MAX (size, MIN (capacity, cache->device->features.max_allocation));
}

static GstGpuAllocation *
allocate (GstGpuAllocationCache *cache, gsize size, GError **error)
{
  if (cache->is_private)
    return gst_gpu_video_allocation_new_private (cache->device, &cache->video, error);
  if (cache->video.finfo)
    return gst_gpu_video_allocation_new (
        cache->device, &cache->video, cache->device->frame_kind, error);
  return gst_gpu_allocation_new_bytes (
      cache->device, choose_capacity (cache, size), cache->on_host, error);
}

static GstGpuAllocation *
grow (GstGpuAllocationCache *cache, gsize size, GError **error)
{
  GstGpuAllocation *allocation = allocate (cache, size, error);

  if (allocation) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lock);

    allocation->cache = g_atomic_rc_box_acquire (cache);
    allocation->recycle = recycle;
    cache->count++;
    cache->bytes += allocation->memory_size;
    GST_DEBUG ("cache %p grew to %u allocations, %zu bytes", cache, cache->count, cache->bytes);
  }
  return allocation;
}

static gboolean
admit_uses (GstGpuAllocationCache *cache, const GstGpuPoints *uses, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->lateness_lock);

  for (guint i = 0; i < uses->len; i++) {
    const GstGpuPoint *use = &uses->points[i];

    /* A consumer that is done must not hide a slow one beside it. */
    if (!gst_gpu_point_is_reached (use) &&
        !gst_gpu_lateness_admit (&cache->lateness, cache->device, use, NULL, error))
      return FALSE;
  }
  return TRUE;
}

/* A GPU writer waits for the last use by itself. The host waits only for the use before that,
 * which keeps it within two rounds of the cache and leaves the GPU a full round of work. It also
 * waits for a slow CUDA consumer, which would hold up other streams. */
static GstGpuAllocation *
reuse_busy (GstGpuAllocation *busy, GstGpuWriter writer, GError **error)
{
  g_autoptr (GstGpuAllocation) allocation = busy;
  GstGpuPoints *earlier = &allocation->earlier_use;

  if (writer == GST_GPU_WRITER_HOST && !gst_gpu_allocation_wait (allocation, GST_GPU_WRITE, error))
    return NULL;
  for (guint i = 0; i < earlier->len; i++) {
    if (!gst_gpu_device_wait (allocation->device, &earlier->points[i], error))
      return NULL;
  }
  gst_gpu_allocation_get_hazards (allocation, GST_GPU_WRITE, earlier);
  if (writer == GST_GPU_WRITER_QUEUE && !admit_uses (allocation->cache, earlier, error))
    return NULL;
  return g_steal_pointer (&allocation);
}

/* Elements downstream may hold all allocations, but hand them on once their input pauses. */
static GstGpuAllocation *
take_without_growing (GstGpuAllocationCache *cache, gsize size, GstGpuWriter writer)
{
  const gint64 deadline = g_get_monotonic_time () + PATIENCE;

  g_mutex_lock (&cache->lock);
  cache->n_waiting++;
  while (cache->count > 0 && cache->idle.length == 0 &&
      g_cond_wait_until (&cache->returned, &cache->lock, deadline))
    continue;
  cache->n_waiting--;
  g_mutex_unlock (&cache->lock);
  return take (cache, size, writer, BUSY);
}

static gboolean
discard_unfit (GstGpuAllocationCache *cache, gsize size)
{
  gboolean any = FALSE;

  for (GstGpuAllocation *unfit; (unfit = take (cache, size, GST_GPU_WRITER_HOST, UNFIT));
      any = TRUE)
    discard (unfit);
  return any;
}

static GstGpuAllocation *
acquire (GstGpuAllocationCache *cache, gsize size, GstGpuWriter writer, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GstGpuAllocation *allocation = take (cache, size, writer, READY);

  if (allocation)
    return allocation;

  discard_unfit (cache, 0);
  if (is_full (cache)) {
    if ((allocation = take (cache, size, writer, UNFIT)))
      discard (allocation);
    else if ((allocation = take (cache, size, writer, BUSY)))
      return reuse_busy (allocation, writer, error);
  }

  if ((allocation = grow (cache, size, &cause)))
    return allocation;

  const gboolean is_short = cause->code == GST_GPU_ERROR_NO_MEMORY;
  if (is_short && discard_unfit (cache, size) && (allocation = grow (cache, size, NULL)))
    return allocation;
  if (is_short && (allocation = take_without_growing (cache, size, writer))) {
    GST_WARNING ("memory is short: cache %p stops growing", cache);
    g_mutex_lock (&cache->lock);
    cache->limit = cache->count;
    g_mutex_unlock (&cache->lock);
    return reuse_busy (allocation, writer, error);
  }
  g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}

GstGpuAllocation *
gst_gpu_allocation_cache_acquire (
    GstGpuAllocationCache *cache, gsize size, GstGpuWriter writer, GError **error)
{
  g_autoptr (GstGpuAllocation) allocation =
      end_untracked (cache, error) ? acquire (cache, size, writer, error) : NULL;

  /* It may have come back since the others were looked at. */
  if (!allocation || !gst_gpu_ownership_end_untracked (allocation, error))
    return NULL;
  return g_steal_pointer (&allocation);
}

GstGpuAllocation *
gst_gpu_allocation_cache_acquire_like (
    GstGpuAllocation *model, gsize size, GstGpuWriter writer, GError **error)
{
  if (model->cache)
    return gst_gpu_allocation_cache_acquire (model->cache, size, writer, error);
  if (model->n_planes > 0)
    return gst_gpu_video_allocation_new (
        model->device, &model->video, model->device->frame_kind, error);
  return gst_gpu_allocation_new_bytes (model->device, size, FALSE, error);
}

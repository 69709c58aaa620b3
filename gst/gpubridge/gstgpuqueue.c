#include "gstgpuqueue.h"

#include "gstgpucontext-private.h"
#include "internal/memory/vkmemory.h"
#include "internal/vk/ownership.h"
#include "sample.h"

/* One access by the application. It keeps the semaphores of @waits alive until @end. */
typedef struct {
  GstGpuAllocation *allocation;
  GstGpuAccess access;
  GstGpuPoints waits;
  GstGpuPoint end;
} Access;

struct _GstGpuQueue {
  GObject parent;

  GstGpuContext *context;
  gboolean external;
  /* NULL if the application cannot reach our semaphores. */
  GstGpuTimeline *timeline;
  GQueue begun;
  GQueue ended;
};

G_DEFINE_FINAL_TYPE (GstGpuQueue, gst_gpu_queue, G_TYPE_OBJECT)

static void
access_free (gpointer data)
{
  Access *access = data;

  g_clear_pointer (&access->allocation, gst_gpu_allocation_unref);
  gst_gpu_points_clear (&access->waits);
  gst_gpu_point_clear (&access->end);
  g_free (access);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Access, access_free)

static void
finalize (GObject *object)
{
  GstGpuQueue *queue = GST_GPU_QUEUE (object);

  if (queue->timeline)
    gst_gpu_point_wait (&(GstGpuPoint) { queue->timeline, queue->timeline->submitted }, NULL);
  g_queue_clear_full (&queue->begun, access_free);
  g_queue_clear_full (&queue->ended, access_free);
  g_clear_pointer (&queue->timeline, gst_gpu_timeline_unref);
  g_clear_object (&queue->context);
  G_OBJECT_CLASS (gst_gpu_queue_parent_class)->finalize (object);
}

static void
gst_gpu_queue_class_init (GstGpuQueueClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
gst_gpu_queue_init (GstGpuQueue *queue)
{
}

GstGpuQueue *
gst_gpu_queue_new (GstGpuContext *context, gboolean external, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);

  const GstGpuDevice *device = context->device;
  g_autoptr (GstGpuQueue) queue = g_object_new (GST_TYPE_GPU_QUEUE, NULL);

  queue->context = g_object_ref (context);
  queue->external = external;
  if (external && !device->exports_memory)
    return gst_gpu_fail_null (error, UNSUPPORTED,
        "The Vulkan device for %s cannot share memory: it needs VK_KHR_external_memory_fd",
        device->properties.deviceName);
  if (!external || device->exports_semaphores) {
    /* CUDA may have to wait for it too. */
    queue->timeline = gst_gpu_timeline_new (
        device->vulkan, GST_GPU_API_VULKAN, device->exports_semaphores, error);
    if (!queue->timeline)
      return NULL;
  }
  return g_steal_pointer (&queue);
}

static GstGpuSyncPoint
to_sync_point (const GstGpuTimeline *timeline, guint64 value)
{
  return (GstGpuSyncPoint) { timeline->id, timeline->semaphore, value };
}

gboolean
gst_gpu_queue_get_timeline (GstGpuQueue *queue, GstGpuSyncPoint *point)
{
  g_return_val_if_fail (GST_IS_GPU_QUEUE (queue), FALSE);
  g_return_val_if_fail (point != NULL, FALSE);

  *point = queue->timeline ? to_sync_point (queue->timeline, queue->timeline->submitted)
                           : (GstGpuSyncPoint) { 0 };
  return queue->timeline != NULL;
}

gint
gst_gpu_queue_export_timeline (GstGpuQueue *queue, guint64 timeline_id, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_QUEUE (queue) && queue->external, -1);

  if (queue->timeline && queue->timeline->id == timeline_id)
    return gst_gpu_timeline_export (queue->timeline, error);

  for (const GList *l = queue->begun.head; l; l = l->next) {
    const GstGpuPoints *waits = &((const Access *) l->data)->waits;

    for (guint i = 0; i < waits->len; i++) {
      if (waits->points[i].timeline->id == timeline_id)
        return gst_gpu_timeline_export (waits->points[i].timeline, error);
    }
  }
  gst_gpu_error_set (
      error, INVALID, "The timeline is neither the queue's nor one that it waits for");
  return -1;
}

static GstGpuAccess
to_access (GstMapFlags flags)
{
  return flags & GST_MAP_WRITE ? GST_GPU_WRITE : GST_GPU_READ;
}

/* Replaces the waits with one for a job that waits for them all. */
static gboolean
merge_waits (const GstGpuQueue *queue, Access *access, GError **error)
{
  g_auto (GstGpuPoint) end = { 0 };

  if (!gst_gpu_ownership_synchronise (access->allocation, queue->external, error))
    return FALSE;
  gst_gpu_allocation_get_writer (access->allocation, &end);
  gst_gpu_points_clear (&access->waits);
  gst_gpu_points_add (&access->waits, &end);
  return TRUE;
}

static gboolean
find_waits (GstGpuQueue *queue, Access *access, GError **error)
{
  GstGpuDevice *device = queue->context->device;

  if (!queue->timeline) {
    queue->context->stats.host_waits++;
    return gst_gpu_allocation_wait (access->allocation, access->access, error);
  }

  gst_gpu_allocation_get_hazards (access->allocation, access->access, &access->waits);
  if (access->waits.len > GST_GPU_MAX_WAITS && !merge_waits (queue, access, error))
    return FALSE;
  for (guint i = 0; i < access->waits.len; i++) {
    if (!gst_gpu_device_submit (device, &access->waits.points[i], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_queue_begin (
    GstGpuQueue *queue, GstBuffer *buffer, GstMapFlags flags, GstGpuWaits *waits, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_QUEUE (queue), FALSE);
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);
  g_return_val_if_fail (flags & GST_MAP_READWRITE, FALSE);
  g_return_val_if_fail (waits != NULL, FALSE);

  while (queue->ended.head && gst_gpu_point_is_reached (&((Access *) queue->ended.head->data)->end))
    access_free (g_queue_pop_head (&queue->ended));

  GstGpuAllocation *allocation = gst_gpu_sample_get_allocation (buffer, error);
  if (allocation && queue->external && !allocation->exportable)
    return gst_gpu_invalid (error,
        "The buffer's memory cannot be exported: use it on the pipeline's own Vulkan device");
  if (!allocation || !gst_gpu_context_check_device (queue->context, allocation, error) ||
      !gst_gpu_vk_memory_settle (buffer, error) ||
      !(queue->external ? gst_gpu_ownership_release_external : gst_gpu_ownership_begin_untracked) (
          allocation, error))
    return FALSE;

  g_autoptr (Access) access = g_new0 (Access, 1);
  access->allocation = gst_gpu_allocation_ref (allocation);
  access->access = to_access (flags);
  if (!find_waits (queue, access, error))
    return FALSE;

  waits->n_points = access->waits.len;
  for (guint i = 0; i < access->waits.len; i++)
    waits->points[i] =
        to_sync_point (access->waits.points[i].timeline, access->waits.points[i].value);
  g_queue_push_tail (&queue->begun, g_steal_pointer (&access));
  return TRUE;
}

static gint
compare_accesses (gconstpointer a, gconstpointer b)
{
  const Access *one = a, *other = b;

  return one->allocation != other->allocation || one->access != other->access;
}

gboolean
gst_gpu_queue_end (
    GstGpuQueue *queue, GstBuffer *buffer, GstMapFlags flags, guint64 value, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_QUEUE (queue), FALSE);
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);
  g_return_val_if_fail (queue->timeline || value == 0, FALSE);

  const Access wanted = {
    .allocation = gst_gpu_vk_memory_get_allocation (buffer),
    .access = to_access (flags),
  };
  GList *link = g_queue_find_custom (&queue->begun, &wanted, compare_accesses);
  if (!link)
    return gst_gpu_invalid (error, "No access to this buffer has begun with these flags");

  Access *access = link->data;
  g_autoptr (GstGpuAllocation) allocation = g_steal_pointer (&access->allocation);
  g_queue_unlink (&queue->begun, link);
  g_queue_push_tail_link (&queue->ended, link);

  if (value > 0) {
    queue->timeline->submitted = MAX (queue->timeline->submitted, value);
    gst_gpu_point_set (&access->end, queue->timeline, value);
    gst_gpu_allocation_record (allocation, access->access, &access->end);
  }
  /* A stock element, which relies on the order of our queue, may be the next to read it. */
  return access->access == GST_GPU_READ || gst_gpu_ownership_begin_untracked (allocation, error);
}

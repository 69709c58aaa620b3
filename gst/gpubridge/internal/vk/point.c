#include "point.h"

static void
note_reached (GstGpuTimeline *timeline, guint64 value)
{
  guint64 known = timeline->reached;

  while (known < value && !atomic_compare_exchange_weak (&timeline->reached, &known, value))
    continue;
}

void
gst_gpu_point_set (GstGpuPoint *point, GstGpuTimeline *timeline, guint64 value)
{
  GstGpuTimeline *old = point->timeline;

  point->value = value;
  if (old == timeline)
    return;
  point->timeline = timeline ? gst_gpu_timeline_ref (timeline) : NULL;
  if (old)
    gst_gpu_timeline_unref (old);
}

void
gst_gpu_point_clear (GstGpuPoint *point)
{
  gst_gpu_point_set (point, NULL, 0);
}

gboolean
gst_gpu_point_is_reached (const GstGpuPoint *point)
{
  GstGpuTimeline *timeline = point->timeline;
  guint64 value = 0;

  if (!timeline || point->value <= timeline->reached)
    return TRUE;
  if (point->value > timeline->submitted ||
      vkGetSemaphoreCounterValue (timeline->device->device, timeline->semaphore, &value) !=
          VK_SUCCESS)
    return FALSE;
  note_reached (timeline, value);
  return point->value <= value;
}

static VkResult
wait_semaphore (const GstGpuPoint *point, GstClockTime timeout)
{
  const VkSemaphoreWaitInfo info = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
    .semaphoreCount = 1,
    .pSemaphores = &point->timeline->semaphore,
    .pValues = &point->value,
  };

  return vkWaitSemaphores (point->timeline->device->device, &info, timeout);
}

gboolean
gst_gpu_point_outlasts (const GstGpuPoint *point, GstClockTime timeout)
{
  return wait_semaphore (point, timeout) == VK_TIMEOUT;
}

static gboolean
wait_until_reached (const GstGpuPoint *point, GError **error)
{
  GstGpuTimeline *timeline = point->timeline;

  if (!timeline || point->value <= timeline->reached)
    return TRUE;
  g_return_val_if_fail (point->value <= timeline->submitted, FALSE);

  if (!gst_gpu_vk_check (wait_semaphore (point, UINT64_MAX), "vkWaitSemaphores", error))
    return FALSE;
  note_reached (timeline, point->value);
  return TRUE;
}

gboolean
gst_gpu_point_wait (const GstGpuPoint *point, GError **error)
{
  if (!wait_until_reached (point, error))
    return FALSE;
  if (!point->timeline || !point->timeline->spoiled)
    return TRUE;

  return gst_gpu_fail (error, FAILED,
      "CUDA failed with work still under way, so results are lost. compute-sanitizer finds the "
      "kernel at fault; the process must be restarted to use CUDA again.");
}

typedef struct {
  GstGpuPoint point;
  GDestroyNotify func;
  gpointer data;
} Notification;

static void
wait_and_notify (gpointer task, gpointer unused)
{
  Notification *notification = task;

  gst_gpu_point_wait (&notification->point, NULL);
  gst_gpu_point_clear (&notification->point);
  notification->func (notification->data);
  g_free (notification);
}

void
gst_gpu_point_notify (const GstGpuPoint *point, GDestroyNotify func, gpointer data)
{
  if (gst_gpu_point_is_reached (point)) {
    func (data);
    return;
  }

  GstGpuTimeline *timeline = point->timeline;
  Notification *notification = g_new0 (Notification, 1);
  gst_gpu_point_set (&notification->point, timeline, point->value);
  notification->func = func;
  notification->data = data;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&timeline->lock);
  if (!timeline->waiter)
    timeline->waiter = g_thread_pool_new (wait_and_notify, NULL, 1, FALSE, NULL);
  g_thread_pool_push (timeline->waiter, notification, NULL);
}

void
gst_gpu_points_add (GstGpuPoints *set, const GstGpuPoint *point)
{
  GstGpuPoint *spare = NULL;

  if (!point->timeline || point->value <= point->timeline->reached)
    return;

  for (guint i = 0; i < set->len; i++) {
    GstGpuPoint *member = &set->points[i];

    if (member->timeline == point->timeline) {
      member->value = MAX (member->value, point->value);
      return;
    }
    if (member->value <= member->timeline->reached)
      spare = member;
  }
  if (!spare) {
    set->points = g_renew (GstGpuPoint, set->points, set->len + 1);
    spare = &set->points[set->len++];
    *spare = (GstGpuPoint) { 0 };
  }
  gst_gpu_point_set (spare, point->timeline, point->value);
}

void
gst_gpu_points_clear (GstGpuPoints *set)
{
  for (guint i = 0; i < set->len; i++)
    gst_gpu_point_clear (&set->points[i]);
  g_clear_pointer (&set->points, g_free);
  set->len = 0;
}

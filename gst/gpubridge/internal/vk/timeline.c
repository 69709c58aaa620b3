#include "timeline.h"

GstGpuTimeline *
gst_gpu_timeline_new (GstVulkanDevice *device, GstGpuApi api, gboolean exportable, GError **error)
{
  static _Atomic guint64 last_id;
  const VkExportSemaphoreCreateInfo export = {
    .sType = VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
    .handleTypes = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  const VkSemaphoreTypeCreateInfo type = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
    .pNext = exportable ? &export : NULL,
    .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
  };
  const VkSemaphoreCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
    .pNext = &type,
  };
  VkSemaphore semaphore;

  if (!GST_GPU_VK (error, vkCreateSemaphore, device->device, &info, NULL, &semaphore))
    return NULL;

  GstGpuTimeline *timeline = g_atomic_rc_box_new0 (GstGpuTimeline);
  timeline->device = gst_object_ref (device);
  timeline->semaphore = semaphore;
  timeline->api = api;
  timeline->id = ++last_id;
  g_mutex_init (&timeline->lock);
  return timeline;
}

GstGpuTimeline *
gst_gpu_timeline_ref (GstGpuTimeline *timeline)
{
  return g_atomic_rc_box_acquire (timeline);
}

static void
timeline_finalize (gpointer data)
{
  GstGpuTimeline *timeline = data;

  /* Each task holds a reference, so none is left; but this may be the pool's own thread. */
  if (timeline->waiter)
    g_thread_pool_free (timeline->waiter, FALSE, FALSE);
  vkDestroySemaphore (timeline->device->device, timeline->semaphore, NULL);
  gst_object_unref (timeline->device);
  g_mutex_clear (&timeline->lock);
}

void
gst_gpu_timeline_unref (GstGpuTimeline *timeline)
{
  g_atomic_rc_box_release_full (timeline, timeline_finalize);
}

int
gst_gpu_timeline_export (GstGpuTimeline *timeline, GError **error)
{
  VkDevice device = timeline->device->device;
  const PFN_vkGetSemaphoreFdKHR vkGetSemaphoreFdKHR =
      (PFN_vkGetSemaphoreFdKHR) vkGetDeviceProcAddr (device, "vkGetSemaphoreFdKHR");
  const VkSemaphoreGetFdInfoKHR info = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
    .semaphore = timeline->semaphore,
    .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  int fd = -1;

  return GST_GPU_VK (error, vkGetSemaphoreFdKHR, device, &info, &fd) ? fd : -1;
}

void
gst_gpu_timeline_abandon (GstGpuTimeline *timeline)
{
  const VkSemaphoreSignalInfo info = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
    .semaphore = timeline->semaphore,
    .value = timeline->submitted,
  };

  guint64 reached = 0;

  timeline->spoiled = TRUE;
  vkGetSemaphoreCounterValue (timeline->device->device, timeline->semaphore, &reached);
  if (reached < info.value)
    vkSignalSemaphore (timeline->device->device, &info);
}

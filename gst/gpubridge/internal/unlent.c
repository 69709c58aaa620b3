#include "unlent.h"

#include "job.h"

static GMutex lock;
static GQueue listed;

static void
unlist (GstGpuUnlent *unlent)
{
  g_queue_unlink (&listed, &unlent->link);
  unlent->sender = NULL;
}

/* Under the lock throughout, so that no view goes, and frees its memory for a writer, meanwhile. */
static gboolean
lend_all (const GstPad *sender, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (const GList *l = listed.head; l;) {
    GstGpuUnlent *unlent = l->data;

    l = l->next;
    if (unlent->sender != sender)
      continue;
    unlist (unlent);
    if (!gst_gpu_allocation_lend (unlent->allocation, error))
      return FALSE;
  }
  return TRUE;
}

static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GError) error = NULL;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_RECONFIGURE && !lend_all (pad, &error))
    gst_gpu_post_stream_error (GST_PAD_PARENT (pad), error);
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_unlent_watch (GstPad *sender)
{
  gst_pad_add_probe (sender, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, on_event, NULL, NULL);
}

void
gst_gpu_unlent_add (GstGpuUnlent *unlent, GstPad *sender, GstGpuAllocation *allocation)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  *unlent = (GstGpuUnlent) { { .data = unlent }, sender, allocation };
  g_queue_push_tail_link (&listed, &unlent->link);
}

void
gst_gpu_unlent_remove (GstGpuUnlent *unlent)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (unlent->sender)
    unlist (unlent);
}

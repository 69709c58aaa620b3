#include "relink.h"

#include <gst/gpubridge/internal/vk/ownership.h>

static GMutex lock;
static GQueue listed;

GType
gst_gpu_relink_api_get_type (void)
{
  static GType type;
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, gst_meta_api_type_register ("GstGpuBatchingAPI", tags));
  return type;
}

static void
unlist (GstGpuRelinkEntry *entry)
{
  g_queue_unlink (&listed, &entry->link);
  entry->sender = NULL;
}

/* Under the lock throughout, so that no view goes, and frees its memory for a writer, meanwhile. */
static gboolean
begin_all (const GstPad *sender, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (const GList *l = listed.head; l;) {
    GstGpuRelinkEntry *entry = l->data;

    l = l->next;
    if (entry->sender != sender)
      continue;
    unlist (entry);
    if (!gst_gpu_ownership_begin_untracked (entry->allocation, error))
      return FALSE;
  }
  return TRUE;
}

static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GError) error = NULL;

  if (GST_EVENT_TYPE (info->data) == GST_EVENT_RECONFIGURE && !begin_all (pad, &error))
    gst_gpu_error_post_stream (GST_PAD_PARENT (pad), error);
  return GST_PAD_PROBE_OK;
}

void
gst_gpu_relink_watch (GstPad *sender)
{
  gst_pad_add_probe (sender, GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, on_event, NULL, NULL);
}

void
gst_gpu_relink_add (GstGpuRelinkEntry *entry, GstPad *sender, GstGpuAllocation *allocation)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  *entry = (GstGpuRelinkEntry) { { .data = entry }, sender, allocation };
  g_queue_push_tail_link (&listed, &entry->link);
}

void
gst_gpu_relink_remove (GstGpuRelinkEntry *entry)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (entry->sender)
    unlist (entry);
}

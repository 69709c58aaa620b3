#include "tags.h"

void
gst_gpu_tags_clear (GstGpuTags *tags)
{
  gst_clear_event (&tags->event);
  *tags = (GstGpuTags) { 0 };
}

static GstTagList *
list_of (GstEvent *event)
{
  GstTagList *list;

  gst_event_parse_tag (event, &list);
  return list;
}

gboolean
gst_gpu_tags_read (GstGpuTags *tags, GstEvent *event)
{
  GstGpuOrientation orientation;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    gst_clear_event (&tags->event);
    tags->input = GST_GPU_ORIENTATION_IDENTITY;
  }
  /* A later list without an orientation, such as a parser's bit rates, leaves it as it is. */
  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG ||
      !gst_gpu_orientation_from_tags (list_of (event), &orientation))
    return FALSE;

  /* A stream's own tags go before global ones. */
  if (!tags->event || gst_tag_list_get_scope (list_of (event)) == GST_TAG_SCOPE_STREAM ||
      gst_tag_list_get_scope (list_of (tags->event)) == GST_TAG_SCOPE_GLOBAL) {
    gst_event_replace (&tags->event, event);
    tags->input = orientation;
  }
  return TRUE;
}

/* Takes @list. */
static GstEvent *
new_event (GstGpuTags *tags, GstTagList *list)
{
  tags->sent = gst_gpu_orientation_remaining (tags->input, tags->applied);
  gst_tag_list_add (list, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION,
      gst_gpu_orientation_to_tag (tags->sent), NULL);
  return gst_event_new_tag (list);
}

GstEvent *
gst_gpu_tags_rewrite (GstGpuTags *tags, GstEvent *event)
{
  g_autoptr (GstEvent) taken = event;

  return new_event (tags, gst_tag_list_copy (list_of (taken)));
}

gboolean
gst_gpu_tags_are_stale (const GstGpuTags *tags)
{
  return tags->sent != gst_gpu_orientation_remaining (tags->input, tags->applied);
}

GstEvent *
gst_gpu_tags_renew (GstGpuTags *tags)
{
  return new_event (
      tags, tags->event ? gst_tag_list_copy (list_of (tags->event)) : gst_tag_list_new_empty ());
}

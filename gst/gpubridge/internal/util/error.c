#include "error.h"

#include "debug.h"

void
gst_gpu_error_post (GstElement *element, const GError *error)
{
  GQuark domain = GST_RESOURCE_ERROR;
  gint code = GST_RESOURCE_ERROR_FAILED;

  if (error->domain == GST_GPU_ERROR) {
    switch ((GstGpuError) error->code) {
      case GST_GPU_ERROR_NO_DEVICE:
        code = GST_RESOURCE_ERROR_NOT_FOUND;
        break;
      case GST_GPU_ERROR_NO_MEMORY:
        code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
        break;
      case GST_GPU_ERROR_SHADER:
        code = GST_RESOURCE_ERROR_SETTINGS;
        break;
      case GST_GPU_ERROR_UNSUPPORTED:
      case GST_GPU_ERROR_INVALID:
        domain = GST_STREAM_ERROR;
        code = GST_STREAM_ERROR_FORMAT;
        break;
      case GST_GPU_ERROR_FAILED:
        break;
    }
  }
  gst_element_message_full (element, GST_MESSAGE_ERROR, domain, code, g_strdup (error->message),
      NULL, __FILE__, GST_FUNCTION, __LINE__);
}

#define STANDING_FAILURE "gpubridge-standing-failure"

static gint
compare_to_failed (gconstpointer item, gconstpointer unused)
{
  return g_object_get_data (g_value_get_object (item), STANDING_FAILURE) ? 0 : 1;
}

static gboolean
pipeline_has_failed (GstElement *element)
{
  g_autoptr (GstObject) root = gst_object_ref (element);
  g_auto (GValue) found = G_VALUE_INIT;
  GstObject *parent;

  while ((parent = gst_object_get_parent (root))) {
    gst_object_unref (root);
    root = parent;
  }
  if (!GST_IS_BIN (root))
    return FALSE;

  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (root));
  return gst_iterator_find_custom (elements, compare_to_failed, &found, NULL);
}

void
gst_gpu_error_post_stream (GstElement *element, const GError *error)
{
  if (g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_FAILED) ||
      g_error_matches (error, GST_GPU_ERROR, GST_GPU_ERROR_NO_MEMORY)) {
    static GMutex lock;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

    if (pipeline_has_failed (element)) {
      GST_CAT_WARNING_OBJECT (gst_gpu_debug_category (), element, "%s", error->message);
      return;
    }
    g_object_set_data (G_OBJECT (element), STANDING_FAILURE, element);
  }
  gst_gpu_error_post (element, error);
}

void
gst_gpu_error_forget_stream (GstElement *element)
{
  g_object_set_data (G_OBJECT (element), STANDING_FAILURE, NULL);
}

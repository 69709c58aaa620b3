#include "error.h"

#include "debug.h"

/* GLib puts an extended domain's data before the GError, aligned as a structure is. */
static GstGpuOrigin *
get_origin (const GError *error)
{
  return (GstGpuOrigin *) ((guint8 *) error -
      GST_ROUND_UP_N (sizeof (GstGpuOrigin), 2 * sizeof (gsize)));
}

static void
leave_origin (GError *error)
{
}

static void
copy_origin (const GError *from, GError *to)
{
  *get_origin (to) = *get_origin (from);
}

/* Before any error of the domain can exist. */
__attribute__ ((constructor)) static void
extend_domain (void)
{
  g_error_domain_register_static (g_quark_to_string (GST_GPU_ERROR), sizeof (GstGpuOrigin),
      leave_origin, copy_origin, leave_origin);
}

void
gst_gpu_error_set_at (
    const GstGpuOrigin *origin, GError **error, GstGpuError code, const gchar *format, ...)
{
  va_list args;

  va_start (args, format);
  GError *raised = g_error_new_valist (GST_GPU_ERROR, code, format, args);
  va_end (args);
  *get_origin (raised) = *origin;
  g_propagate_error (error, raised);
}

void
gst_gpu_error_post_at (const GstGpuOrigin *origin, GstElement *element, const GError *error)
{
  GQuark domain = GST_RESOURCE_ERROR;
  gint code = GST_RESOURCE_ERROR_FAILED;

  if (error->domain == GST_GPU_ERROR) {
    if (get_origin (error)->file)
      origin = get_origin (error);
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
      NULL, origin->file, origin->function, origin->line);
}

#define STANDING_FAILURE "gpubridge-standing-failure"

void
gst_gpu_error_post_stream_at (const GstGpuOrigin *origin, GstElement *element, const GError *error)
{
  if (g_object_replace_data (G_OBJECT (element), STANDING_FAILURE, NULL, element, NULL, NULL))
    gst_gpu_error_post_at (origin, element, error);
  else
    GST_CAT_WARNING_OBJECT (gst_gpu_debug_category (), element, "%s", error->message);
}

void
gst_gpu_error_forget_stream (GstElement *element)
{
  g_object_set_data (G_OBJECT (element), STANDING_FAILURE, NULL);
}

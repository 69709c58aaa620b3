#include "stockformats.h"

#include <gst/gpubridge/internal/format/pixelformat.h>
#include <gst/gpubridge/internal/util/error.h>
#include <gst/vulkan/vulkan.h>

static gboolean
is_alike (GstVideoFormat format)
{
  guint major, minor, micro, nano;

  switch (format) {
    case GST_VIDEO_FORMAT_RGB:
    case GST_VIDEO_FORMAT_BGR:
    case GST_VIDEO_FORMAT_v210:
    case GST_VIDEO_FORMAT_BGR10A2_LE:
    /* vulkandownload aborts at four planes. */
    case GST_VIDEO_FORMAT_A420:
      return FALSE;
    case GST_VIDEO_FORMAT_YUY2:
    case GST_VIDEO_FORMAT_UYVY:
      /* Upstream's texels of these grew from two bytes to four. */
      gst_version (&major, &minor, &micro, &nano);
      return minor < 27;
    default:
      return TRUE;
  }
}

gboolean
gst_gpu_stock_formats_check (const GstVideoInfo *video, GError **error)
{
  return is_alike (GST_VIDEO_INFO_FORMAT (video)) ||
      gst_gpu_fail (error, UNSUPPORTED,
          "%s frames cannot pass to or from GStreamer's own Vulkan elements, which do not "
          "handle them as we do. Use RGBA or NV12 there, or give this element system memory.",
          GST_VIDEO_INFO_NAME (video));
}

static GstCaps *
get_alike_caps (void)
{
  g_autoptr (GstCaps) all = gst_gpu_pixel_format_caps (0);
  const GValue *names = gst_structure_get_value (gst_caps_get_structure (all, 0), "format");
  g_autoptr (GArray) formats = g_array_new (FALSE, FALSE, sizeof (GstVideoFormat));

  for (guint i = 0; i < gst_value_list_get_size (names); i++) {
    const GstVideoFormat format =
        gst_video_format_from_string (g_value_get_string (gst_value_list_get_value (names, i)));

    if (is_alike (format))
      g_array_append_val (formats, format);
  }
  return gst_video_make_raw_caps ((gpointer) formats->data, formats->len);
}

GstCaps *
gst_gpu_stock_formats_limit (const GstCaps *caps)
{
  g_autoptr (GstCaps) alike = get_alike_caps ();
  GstCaps *result = gst_caps_is_any (caps) ? gst_caps_new_any () : gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *s = gst_caps_get_structure (caps, i);
    const GstCapsFeatures *features = gst_caps_get_features (caps, i);
    const gboolean has_images = !gst_caps_features_is_any (features) &&
        gst_caps_features_contains (features, GST_CAPS_FEATURE_MEMORY_VULKAN_IMAGE);
    GstStructure *kept = has_images ? gst_structure_intersect (s, gst_caps_get_structure (alike, 0))
                                    : gst_structure_copy (s);

    if (kept)
      gst_caps_append_structure_full (result, kept, gst_caps_features_copy (features));
  }
  return result;
}

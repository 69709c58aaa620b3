#include "config.h"

#include "elements.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "arrayparse", GST_RANK_NONE, GST_TYPE_GPU_ARRAY_PARSE) &&
      gst_element_register (plugin, "arrayenc", GST_RANK_NONE, GST_TYPE_GPU_ARRAY_ENC) &&
      gst_element_register (plugin, "gpuresult", GST_RANK_NONE, GST_TYPE_GPU_RESULT_PICKER);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpubridgearray,
    "Typed arrays from and to bytes, and from shaders' results", plugin_init, VERSION, "MIT/X11",
    PACKAGE, GST_PACKAGE_ORIGIN)

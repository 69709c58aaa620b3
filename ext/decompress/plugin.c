#include "config.h"
#include "gstgpudecompress.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return GST_ELEMENT_REGISTER (gpudecompress, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpubridgenvcomp,
    "Decompression with nvCOMP or on the CPU", plugin_init, VERSION, "MIT/X11", PACKAGE,
    GST_PACKAGE_ORIGIN)

#include "config.h"

#include "elements.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
             plugin, "cudapatternsrc", GST_RANK_NONE, gpu_test_pattern_src_get_type ()) &&
      gst_element_register (
          plugin, "cudapatternsink", GST_RANK_NONE, gpu_test_pattern_sink_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudapattern,
    "CUDA elements for tests and benchmarks", plugin_init, VERSION, "MIT/X11", PACKAGE,
    GST_PACKAGE_ORIGIN)

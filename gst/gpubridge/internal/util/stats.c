#include "stats.h"

void
gst_gpu_stats_reset (GstGpuStats *stats)
{
  stats->buffers = 0;
  stats->copies = 0;
  stats->host_waits = 0;
  stats->imports = 0;
}

GstStructure *
gst_gpu_stats_to_structure (const GstGpuStats *stats)
{
  /* clang-format off */
  return gst_structure_new ("stats",
      "buffers", G_TYPE_UINT64, (guint64) stats->buffers,
      "copies", G_TYPE_UINT64, (guint64) stats->copies,
      "host-waits", G_TYPE_UINT64, (guint64) stats->host_waits,
      "imports", G_TYPE_UINT64, (guint64) stats->imports, NULL);
  /* clang-format on */
}

GParamSpec *
gst_gpu_stats_param_spec (void)
{
  return g_param_spec_boxed ("stats", "Statistics",
      "Counts since the last start: buffers, copies, host-waits and imports", GST_TYPE_STRUCTURE,
      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
}

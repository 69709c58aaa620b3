#include "debug.h"

GstDebugCategory *
gst_gpu_debug_category (void)
{
  static GstDebugCategory *once;

  if (g_once_init_enter (&once)) {
    GstDebugCategory *category = NULL;

    GST_DEBUG_CATEGORY_INIT (category, "gpubridge", 0, "Memory shared by CUDA and Vulkan");
    g_once_init_leave (&once, category);
  }
  return once;
}

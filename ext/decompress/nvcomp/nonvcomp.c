/* Stands in for nvcomp.c in a build without CUDA. */
#include "nvcomp.h"

static gpointer
open_nothing (const BackendSetup *setup, GError **error)
{
  return gst_gpu_fail_null (error, UNSUPPORTED,
      "nvCOMP needs a build with CUDA. Build with -Dcuda=enabled, or set backend=auto.");
}

const Backend nvcomp_backend = { .name = "nvcomp", .open = open_nothing };

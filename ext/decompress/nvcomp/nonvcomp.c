/* Stands in for nvcomp.c in a build without CUDA. */
#include "nvcomp.h"

static gboolean
is_faster (const Group *group, guint n_cores, gboolean is_open)
{
  return FALSE;
}

static gpointer
open_nothing (const BackendSetup *setup, GError **error)
{
  (void) gst_gpu_fail (error, UNSUPPORTED,
      "nvCOMP needs a build with CUDA. Build with -Dcuda=enabled, or set backend=auto.");
  return NULL;
}

const Backend nvcomp_backend = { .is_faster = is_faster, .open = open_nothing };

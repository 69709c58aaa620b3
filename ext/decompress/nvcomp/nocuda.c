/* This folder in a build without CUDA, where nothing opens. */
#include "cudaoutput.h"
#include "nvcomp.h"

CudaOutput *
cuda_output_new (GstGpuContexts *contexts, GstGpuStats *stats, GError **error)
{
  (void) gst_gpu_fail (error, UNSUPPORTED,
      "nvCOMP and CUDA memory need a build with CUDA. Build with -Dcuda=enabled, or set "
      "backend=auto and take system memory.");
  return NULL;
}

void
cuda_output_free (CudaOutput *output)
{
}

gboolean
cuda_output_upload (
    CudaOutput *output, Block *block, gsize size, GstBuffer **buffer, GError **error)
{
  g_return_val_if_reached (FALSE);
}

gboolean
cuda_output_drain (CudaOutput *output, GstBuffer **buffer, GError **error)
{
  g_return_val_if_reached (FALSE);
}

static gboolean
is_faster (const Group *group, guint n_cores, gboolean is_open)
{
  return FALSE;
}

static gpointer
open_nothing (const BackendSetup *setup, GError **error)
{
  return cuda_output_new (setup->contexts, setup->stats, error);
}

const Backend nvcomp_backend = { .is_faster = is_faster, .open = open_nothing };

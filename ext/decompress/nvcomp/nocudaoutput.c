/* Stands in for cudaoutput.c in a build without CUDA. */
#include "cudaoutput.h"

CudaOutput *
cuda_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error)
{
  (void) gst_gpu_fail (error, UNSUPPORTED,
      "CUDA memory needs a build with CUDA. Build with -Dcuda=enabled, or take system memory.");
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

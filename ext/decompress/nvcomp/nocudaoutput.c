/* Stands in for cudaoutput.c in a build without CUDA. */
#include "cudaoutput.h"

GpuOutput *
cuda_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error)
{
  return gst_gpu_fail_null (error, UNSUPPORTED,
      "CUDA memory needs a build with CUDA. Build with -Dcuda=enabled, or take system memory.");
}

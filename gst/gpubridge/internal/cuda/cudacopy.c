#include "cudacopy.h"

/* Each takes the host a few microseconds. */
#define MAX_COPIES 65536

gboolean
gst_gpu_cuda_copy_check (const GstGpuStridedCopy *runs, GError **error)
{
  CUdeviceptr ends[] = { runs->start, runs->start + runs->run - 1 };

  for (guint i = 0; i < runs->n_dims; i++)
    ends[runs->steps[i] > 0] += (runs->dims[i] - 1) * runs->steps[i];

  for (guint i = 0; runs->run > 0 && i < G_N_ELEMENTS (ends); i++) {
    unsigned long long id;

    if (gst_gpu_cuda.cuPointerGetAttribute (&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, ends[i]) !=
        CUDA_SUCCESS)
      return gst_gpu_invalid (error,
          "The %s byte to be wrapped, at 0x%llx, is not in CUDA memory: check the pointer, the "
          "size "
          "and the strides",
          i ? "last" : "first", (unsigned long long) ends[i]);
  }
  return TRUE;
}

gboolean
gst_gpu_cuda_copy_run (
    const GstGpuStridedCopy *runs, CUdeviceptr dest, gsize pitch, CUstream stream, GError **error)
{
  gsize dest_steps[GST_GPU_ARRAY_MAX_DIMS], n_runs = 1;
  CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .WidthInBytes = runs->run,
    .Height = 1,
  };
  guint rows = G_MAXUINT;

  /* A 2D copy does the longest dimension that it can, and the host loops over the others. */
  for (guint i = runs->n_dims; i-- > 0; n_runs *= runs->dims[i]) {
    dest_steps[i] = n_runs * pitch;
    if (runs->dims[i] > copy.Height && runs->steps[i] >= (gint64) runs->run &&
        runs->steps[i] <= G_MAXINT && dest_steps[i] <= G_MAXINT) {
      rows = i;
      copy.Height = runs->dims[i];
      copy.srcPitch = runs->steps[i];
      copy.dstPitch = dest_steps[i];
    }
  }
  if (n_runs / copy.Height > MAX_COPIES)
    return gst_gpu_fail (error, UNSUPPORTED,
        "The array's strides would take %zu separate copies: make it contiguous first",
        n_runs / copy.Height);

  for (gsize n = 0; runs->run > 0 && n < n_runs / copy.Height; n++) {
    gsize rest = n;

    copy.srcDevice = runs->start;
    copy.dstDevice = dest;
    for (guint i = 0; i < runs->n_dims; i++) {
      if (i == rows)
        continue;
      copy.srcDevice += rest % runs->dims[i] * runs->steps[i];
      copy.dstDevice += rest % runs->dims[i] * dest_steps[i];
      rest /= runs->dims[i];
    }
    if (!(copy.Height > 1 ? GST_GPU_CU (error, cuMemcpy2DAsync, &copy, stream)
                          : GST_GPU_CU (error, cuMemcpyDtoDAsync, copy.dstDevice, copy.srcDevice,
                                runs->run, stream)))
      return FALSE;
  }
  return TRUE;
}

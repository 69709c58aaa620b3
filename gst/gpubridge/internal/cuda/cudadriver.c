#include "cudadriver.h"

#include <gmodule.h>

GstGpuCudaDriver gst_gpu_cuda;

/* Returns the reason for a failure, or NULL. */
static gpointer
load_once (gpointer unused)
{
  GModule *module = g_module_open ("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

  if (!module)
    return g_strdup (g_module_error ());
  g_module_make_resident (module);

  /* cuda.h maps each name to the symbol's current version. */
#define X(name) \
  if (!g_module_symbol (module, G_STRINGIFY (name), (gpointer *) &gst_gpu_cuda.name)) \
    return "the driver lacks " #name;
  GST_GPU_CUDA_FUNCTIONS (X)
#undef X

  if (!gst_cuda_load_library ())
    return "GStreamer cannot use the driver";
  return CuInit (0) == CUDA_SUCCESS ? NULL : "the driver finds no GPU";
}

gboolean
gst_gpu_cuda_driver_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const gchar *reason = g_once (&once, load_once, NULL);

  if (reason)
    gst_gpu_error_set (error, NO_DEVICE,
        "CUDA is not available: %s. Install the NVIDIA driver, or start the container with "
        "--gpus all. vulkancompute works without it, on system memory.",
        reason);
  return reason == NULL;
}

void
gst_gpu_cuda_driver_leave (const gboolean *entered)
{
  if (*entered)
    gst_cuda_context_pop (NULL);
}

static gboolean
sleep_on_event (CUstream stream, GError **error)
{
  CUevent event;

  if (!GST_GPU_CU (error, cuEventCreate, &event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
    return FALSE;

  const gboolean ok = GST_GPU_CU (error, cuEventRecord, event, stream) &&
      GST_GPU_CU (error, cuEventSynchronize, event);
  gst_gpu_cuda.cuEventDestroy (event);
  return ok;
}

gboolean
gst_gpu_cuda_driver_finish (CUstream stream, GError **error)
{
  if (sleep_on_event (stream, error))
    return TRUE;
  /* Callers free or reuse the stream's memory even after a failure. */
  gst_gpu_cuda.cuStreamSynchronize (stream);
  return FALSE;
}

gboolean
gst_gpu_cuda_driver_identify (
    GstCudaContext *context, guint8 uuid[VK_UUID_SIZE], gchar **name, GError **error)
{
  if (!gst_gpu_cuda_driver_load (error))
    return FALSE;

  GST_GPU_CUDA_SCOPE (context);
  gchar text[256] = "";
  CUdevice device;
  CUuuid id;

  if (!GST_GPU_CU (error, cuCtxGetDevice, &device) ||
      !GST_GPU_CU (error, cuDeviceGetUuid, &id, device) ||
      !GST_GPU_CU (error, cuDeviceGetName, text, sizeof text, device))
    return FALSE;

  memcpy (uuid, id.bytes, VK_UUID_SIZE);
  if (name)
    *name = g_strdup_printf ("%s (CUDA device %d)", text, device);
  return TRUE;
}

gboolean
gst_gpu_cuda_driver_follow (CUstream waiter, CUstream stream, CUevent event, GError **error)
{
  if (event)
    return GST_GPU_CU (error, cuStreamWaitEvent, waiter, event, 0);
  if (!GST_GPU_CU (error, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING))
    return FALSE;

  const gboolean ok = GST_GPU_CU (error, cuEventRecord, event, stream) &&
      GST_GPU_CU (error, cuStreamWaitEvent, waiter, event, 0);
  gst_gpu_cuda.cuEventDestroy (event);
  return ok;
}

gboolean
gst_gpu_cuda_driver_check_at (
    const GstGpuOrigin *origin, CUresult result, const gchar *call, GError **error)
{
  const gchar *text = NULL;

  if (result == CUDA_SUCCESS)
    return TRUE;

  gst_gpu_cuda.cuGetErrorString (result, &text);
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    gst_gpu_error_set_at (origin, error, GST_GPU_ERROR_NO_MEMORY,
        "Out of GPU memory in %s. Lower max-in-flight, shorten queues, or free memory elsewhere.",
        call);
  else
    gst_gpu_error_set_at (origin, error, GST_GPU_ERROR_FAILED, "%s failed: %s (CUDA error %d).",
        call, text ? text : "unknown error", result);
  return FALSE;
}

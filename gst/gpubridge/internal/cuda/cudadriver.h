/* The CUDA driver, loaded at run time. GStreamer's own loader lacks the interop calls in 1.24. */
#pragma once

#include <gst/gpubridge/internal/util/error.h>
#include <gst/cuda/gstcuda.h>
#include <vulkan/vulkan_core.h>

/* clang-format off */
#define GST_GPU_CUDA_FUNCTIONS(X) \
  X (cuCtxGetCurrent) \
  X (cuCtxGetDevice) \
  X (cuCtxPopCurrent) \
  X (cuCtxPushCurrent) \
  X (cuDestroyExternalMemory) \
  X (cuDestroyExternalSemaphore) \
  X (cuDeviceGet) \
  X (cuDeviceGetCount) \
  X (cuDeviceGetName) \
  X (cuDeviceGetUuid) \
  X (cuDevicePrimaryCtxRelease) \
  X (cuDevicePrimaryCtxRetain) \
  X (cuEventCreate) \
  X (cuEventDestroy) \
  X (cuEventRecord) \
  X (cuEventSynchronize) \
  X (cuExternalMemoryGetMappedBuffer) \
  X (cuGetErrorString) \
  X (cuImportExternalMemory) \
  X (cuImportExternalSemaphore) \
  X (cuMemAddressFree) \
  X (cuMemAddressReserve) \
  X (cuMemAlloc) \
  X (cuMemCreate) \
  X (cuMemExportToShareableHandle) \
  X (cuMemFree) \
  X (cuMemFreeHost) \
  X (cuMemGetAddressRange) \
  X (cuMemGetAllocationGranularity) \
  X (cuMemHostAlloc) \
  X (cuMemHostRegister) \
  X (cuMemHostUnregister) \
  X (cuMemMap) \
  X (cuMemRelease) \
  X (cuMemRetainAllocationHandle) \
  X (cuMemSetAccess) \
  X (cuMemUnmap) \
  X (cuMemcpy2DAsync) \
  X (cuMemcpyDtoDAsync) \
  X (cuMemcpyDtoHAsync) \
  X (cuMemcpyHtoDAsync) \
  X (cuPointerGetAttribute) \
  X (cuSignalExternalSemaphoresAsync) \
  X (cuStreamQuery) \
  X (cuStreamSynchronize) \
  X (cuStreamWaitEvent) \
  X (cuWaitExternalSemaphoresAsync)
/* clang-format on */

typedef struct {
#define X(name) __typeof__ (name) *name; /* NOLINT(bugprone-macro-parentheses) */
  GST_GPU_CUDA_FUNCTIONS (X)
#undef X
} GstGpuCudaDriver;

/* Filled in once gst_gpu_cuda_driver_load() has succeeded. */
extern GstGpuCudaDriver gst_gpu_cuda;
gboolean gst_gpu_cuda_driver_load (GError **error);

#define gst_gpu_cuda_driver_check(result, call, error) \
  gst_gpu_cuda_driver_check_at (GST_GPU_HERE, result, call, error)
gboolean gst_gpu_cuda_driver_check_at (
    const GstGpuOrigin *origin, CUresult result, const gchar *call, GError **error);

/* Calls the driver: if (!GST_GPU_CU (error, cuMemAlloc, &pointer, size)) */
#define GST_GPU_CU(error, function, ...) \
  gst_gpu_cuda_driver_check (gst_gpu_cuda.function (__VA_ARGS__), #function, error)

/* Makes a context current until the end of the enclosing block. */
#define GST_GPU_CUDA_SCOPE(context) \
  G_GNUC_UNUSED __attribute__ ((cleanup (gst_gpu_cuda_driver_leave))) gboolean cuda_scope = \
      gst_cuda_context_push (context)
void gst_gpu_cuda_driver_leave (const gboolean *entered);

/* Sleeps until all that is queued on @stream is over; cuStreamSynchronize() would spin. It is over
 * after a failure too. The stream's context must be current. */
gboolean gst_gpu_cuda_driver_finish (CUstream stream, GError **error);

/* Work queued on @waiter from now on runs after @event or, without one, after what is queued on
 * @stream. The streams' context must be current. */
gboolean gst_gpu_cuda_driver_follow (
    CUstream waiter, CUstream stream, CUevent event, GError **error);

/* The UUID of the context's GPU and, if @name is given, its name. */
gboolean gst_gpu_cuda_driver_identify (
    GstCudaContext *context, guint8 uuid[VK_UUID_SIZE], gchar **name, GError **error);

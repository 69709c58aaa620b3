#include "cudaimport.h"

#include <unistd.h>

typedef struct {
  GstCudaContext *context;
  CUexternalMemory memory;
  CUdeviceptr pointer;
} MemoryImport;

gboolean
gst_gpu_cuda_import_check_device (GstGpuDevice *device, GstCudaContext *context, GError **error)
{
  g_autofree gchar *name = NULL;
  guint8 uuid[VK_UUID_SIZE];

  if (!gst_gpu_cuda_driver_identify (context, uuid, &name, error))
    return FALSE;

  if (memcmp (uuid, device->uuid, VK_UUID_SIZE) != 0)
    return gst_gpu_fail (error, NO_DEVICE,
        "CUDA runs on %s but Vulkan on %s, and two GPUs cannot share memory. Set cuda-device-id, "
        "or give the pipeline a Vulkan device on CUDA's GPU.",
        name, device->properties.deviceName);
  if (!device->exports_memory)
    return gst_gpu_fail (error, UNSUPPORTED,
        "The Vulkan device for %s was made without VK_KHR_external_memory_fd. Enable that, "
        "VK_KHR_external_semaphore_fd, VK_EXT_image_drm_format_modifier and "
        "VK_NV_dedicated_allocation, or link this element before other Vulkan elements start, so "
        "that it makes the device.",
        device->properties.deviceName);
  return TRUE;
}

gboolean
gst_gpu_cuda_import_find_device_id (GstGpuDevice *device, gint *device_id, GError **error)
{
  gint count;

  if (!gst_gpu_cuda_driver_load (error) || !GST_GPU_CU (error, cuDeviceGetCount, &count))
    return FALSE;
  for (*device_id = 0; *device_id < count; ++*device_id) {
    CUdevice handle;
    CUuuid uuid;

    if (!GST_GPU_CU (error, cuDeviceGet, &handle, *device_id) ||
        !GST_GPU_CU (error, cuDeviceGetUuid, &uuid, handle))
      return FALSE;
    if (memcmp (uuid.bytes, device->uuid, VK_UUID_SIZE) == 0)
      return TRUE;
  }
  return gst_gpu_fail (error, NO_DEVICE,
      "The caps ask for CUDA memory, but the element runs on %s, which is not one of CUDA's GPUs. "
      "Set device to an NVIDIA GPU, or allow system memory.",
      device->properties.deviceName);
}

static void
memory_import_free (gpointer data)
{
  MemoryImport *import = data;

  if (import->memory) {
    GST_GPU_CUDA_SCOPE (import->context);

    gst_gpu_cuda.cuMemFree (import->pointer);
    gst_gpu_cuda.cuDestroyExternalMemory (import->memory);
  }
  gst_object_unref (import->context);
  g_free (import);
}

static void
attach (GstGpuAllocation *allocation, MemoryImport import)
{
  gst_object_ref (import.context);
  gst_gpu_allocation_attach (
      allocation, import.context, g_memdup2 (&import, sizeof import), memory_import_free);
}

void
gst_gpu_cuda_import_adopt (
    GstGpuAllocation *allocation, GstCudaContext *context, CUdeviceptr pointer)
{
  attach (allocation, (MemoryImport) { context, NULL, pointer });
}

gboolean
gst_gpu_cuda_import_get_pointer (GstGpuAllocation *allocation, GstCudaContext *context,
    CUdeviceptr *pointer, GstGpuStats *stats, GError **error)
{
  const MemoryImport *known = gst_gpu_allocation_find (allocation, context, FALSE);

  if (known) {
    *pointer = known->pointer;
    return TRUE;
  }

  GST_GPU_CUDA_SCOPE (context);
  GstGpuAllocation *shared = allocation->mirror ? allocation->mirror : allocation;
  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC description = {
    .type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
    .handle.fd = gst_gpu_allocation_export (shared, error),
    .size = shared->memory_size,
    .flags = shared->dedicated_to ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0,
  };
  const CUDA_EXTERNAL_MEMORY_BUFFER_DESC whole = { .size = shared->memory_size };
  CUexternalMemory memory;

  if (description.handle.fd < 0)
    return FALSE;
  if (!GST_GPU_CU (error, cuImportExternalMemory, &memory, &description)) {
    close (description.handle.fd);
    return FALSE;
  }
  if (!GST_GPU_CU (error, cuExternalMemoryGetMappedBuffer, pointer, memory, &whole)) {
    gst_gpu_cuda.cuDestroyExternalMemory (memory);
    return FALSE;
  }

  attach (allocation, (MemoryImport) { context, memory, *pointer });
  if (stats)
    stats->imports++;
  return TRUE;
}

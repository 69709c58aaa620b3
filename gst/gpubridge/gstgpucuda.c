#include "gstgpucuda.h"

#include "gstgpucontext-private.h"
#include "internal/memory/cuda.h"

/* Upstream's type does not release a primary context. */
static void
release_primary_context (gpointer unused)
{
  gst_gpu_cuda.cuDevicePrimaryCtxRelease (0);
}

static GstCudaContext *
wrap_context (CUcontext handle, GError **error)
{
  CUdevice device = 0;

  if (!GST_GPU_CU (error, cuCtxPushCurrent, handle))
    return NULL;
  const gboolean known = GST_GPU_CU (error, cuCtxGetDevice, &device);
  gst_gpu_cuda.cuCtxPopCurrent (&handle);

  GstCudaContext *context = known ? gst_cuda_context_new_wrapped (handle, device) : NULL;
  if (known && !context)
    gst_gpu_error_set (error, FAILED,
        "GStreamer cannot use the CUDA context. GST_DEBUG=cuda*:3 shows the driver's reason.");
  return context;
}

static GstCudaContext *
adopt_context (CUcontext handle, GError **error)
{
  if (!gst_gpu_cuda_driver_load (error) ||
      (!handle && !GST_GPU_CU (error, cuCtxGetCurrent, &handle)))
    return NULL;
  if (handle)
    return wrap_context (handle, error);

  if (!GST_GPU_CU (error, cuDevicePrimaryCtxRetain, &handle, 0))
    return NULL;
  GstCudaContext *context = wrap_context (handle, error);
  if (context)
    g_object_set_data_full (G_OBJECT (context), "gst-gpu-primary", handle, release_primary_context);
  else
    release_primary_context (handle);
  return context;
}

GstGpuContext *
gst_gpu_context_new_for_cuda (gpointer cuda_context, GError **error)
{
  g_autoptr (GstObject) owner = (GstObject *) adopt_context (cuda_context, error);
  GstCudaContext *cuda = (GstCudaContext *) owner;
  guint8 uuid[VK_UUID_SIZE];

  if (!cuda || !gst_gpu_cuda_driver_identify (cuda, uuid, NULL, error))
    return NULL;

  g_autoptr (GstGpuContext) self = gst_gpu_context_new_for_uuid (uuid, error);
  if (!self)
    return NULL;

  GstGpuEndpoint *endpoint = self->endpoints[GST_GPU_LOCATION_CUDA] = gst_gpu_endpoint_new (
      gst_gpu_methods_get (GST_GPU_LOCATION_CUDA), NULL, self->device, cuda, NULL, &self->stats);
  /* Made now, while no other thread can ask for it. */
  return gst_gpu_cuda_get_queue (endpoint, error) ? g_steal_pointer (&self) : NULL;
}

static GstCudaMemory *
get_memory (GstBuffer *buffer, GError **error)
{
  if (gst_buffer_n_memory (buffer) != 1 ||
      gst_gpu_buffer_get_location (buffer) != GST_GPU_LOCATION_CUDA)
    return gst_gpu_fail_null (error, INVALID,
        "The buffer is not one piece of CUDA memory: put vulkantocuda before the sink, or ask for "
        "GST_GPU_LOCATION_CUDA");
  return gst_gpu_cuda_driver_load (error)
      ? GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0))
      : NULL;
}

static CUstream
get_stream (GstCudaMemory *memory)
{
  return gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (memory));
}

static gboolean
find_planes (GstBuffer *buffer, GstCudaMemory *memory, GstMapFlags flags, GstGpuCudaPlanes *planes,
    GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoInfo *info = &memory->info;
  GstMapInfo map;

  /* Mapping also uploads what the CPU wrote, and marks a CPU copy as stale. */
  if (!gst_memory_map (GST_MEMORY_CAST (memory), &map, (flags & GST_MAP_READWRITE) | GST_MAP_CUDA))
    return gst_gpu_invalid (
        error, "The buffer cannot be mapped: is it shared or mapped elsewhere?");
  /* From GStreamer 1.28 on, unmapping clears @map. */
  const guintptr start = (guintptr) map.data;
  gst_memory_unmap (GST_MEMORY_CAST (memory), &map);

  *planes = (GstGpuCudaPlanes) { 0 };
  const guint n_planes = meta ? meta->n_planes : GST_VIDEO_INFO_N_PLANES (info);
  for (guint p = 0; p < n_planes; p++) {
    planes->pointers[p] = start + (meta ? meta->offset : info->offset)[p];
    planes->pitches[p] = (meta ? meta->stride : info->stride)[p];
  }
  return TRUE;
}

/* CUDA memory is ready in the order of its own stream, and reused in that order too. */
gboolean
gst_gpu_cuda_begin (GstBuffer *buffer, GstMapFlags flags, gpointer stream, gpointer event,
    GstGpuCudaPlanes *planes, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);
  g_return_val_if_fail (flags & GST_MAP_READWRITE, FALSE);
  g_return_val_if_fail (planes != NULL, FALSE);

  GstCudaMemory *memory = get_memory (buffer, error);
  if (!memory || !find_planes (buffer, memory, flags, planes, error))
    return FALSE;

  GST_GPU_CUDA_SCOPE (memory->context);
  return event ? GST_GPU_CU (error, cuEventRecord, event, get_stream (memory))
               : gst_gpu_cuda_driver_follow (stream, get_stream (memory), NULL, error);
}

gboolean
gst_gpu_cuda_end (GstBuffer *buffer, gpointer stream, gpointer event, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer), FALSE);

  GstCudaMemory *memory = get_memory (buffer, error);
  if (!memory)
    return FALSE;

  GST_GPU_CUDA_SCOPE (memory->context);
  GST_MINI_OBJECT_FLAG_SET (memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
  return gst_gpu_cuda_driver_follow (get_stream (memory), stream, event, error);
}

#include "cudatrial.h"

#include "cudaregions.h"

#include <gst/gpubridge/internal/util/debug.h>
#include <gst/gpubridge/internal/vk/planelayout.h>
#include <gst/gpubridge/internal/vk/staging.h>
#include <gst/gpubridge/internal/vk/videoallocation.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

static GMutex lock;

typedef struct {
  GstGpuCudaQueue *queue;
  GstGpuAllocation *staging;
  /* Each picture has its own, so that none passes for the one before. */
  guint8 shade;
} Trial;

static guint8
shade_of (const Trial *trial, guint plane)
{
  return (trial->shade * GST_VIDEO_MAX_PLANES + plane) % 255 + 1;
}

static void
paint (const Trial *trial, const GstGpuAllocation *frame, guint8 *bytes)
{
  for (guint p = 0; p < frame->n_planes; p++)
    memset (bytes + frame->video.offset[p], shade_of (trial, p),
        frame->video.size - frame->video.offset[p]);
}

static gboolean
is_painted (const Trial *trial, const GstGpuAllocation *frame, const guint8 *bytes)
{
  for (guint p = 0; p < frame->n_planes; p++) {
    const GstGpuPlaneInfo plane = gst_gpu_pixel_format_plane (&frame->video, p);

    for (gsize y = 0; y < plane.height; y++) {
      const guint8 *row = bytes + frame->video.offset[p] + y * frame->video.stride[p];

      if (row[0] != shade_of (trial, p) || memcmp (row, row + 1, plane.row_size - 1) != 0)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
copy_with_vulkan (
    const Trial *trial, GstGpuAllocation *frame, GstGpuAccess access, guint8 *bytes, GError **error)
{
  GstGpuAllocation *staging = trial->staging;
  const gboolean up = access == GST_GPU_WRITE;
  const GstVideoInfo *video = &frame->video;

  memcpy (staging->host, bytes, video->size);
  if (!gst_gpu_staging_copy (
          up ? staging : frame, up ? frame : staging, 0, video->size, video, error) ||
      !gst_gpu_allocation_wait (staging, GST_GPU_WRITE, error))
    return FALSE;
  memcpy (bytes, staging->host, video->size);
  return TRUE;
}

static gboolean
copy_with_cuda (
    const Trial *trial, GstGpuAllocation *frame, GstGpuAccess access, guint8 *bytes, GError **error)
{
  GST_GPU_CUDA_SCOPE (trial->queue->context);
  CUstream stream = trial->queue->handle;
  const gsize size = frame->video.size;
  CUdeviceptr pointer;

  return gst_gpu_cuda_queue_begin (trial->queue, frame, access, &pointer, NULL, error) &&
      (access == GST_GPU_WRITE
              ? GST_GPU_CU (error, cuMemcpyHtoDAsync, pointer, bytes, size, stream)
              : GST_GPU_CU (error, cuMemcpyDtoHAsync, bytes, pointer, size, stream)) &&
      gst_gpu_cuda_driver_finish (stream, error);
}

typedef __typeof__ (copy_with_cuda) *Copy;

static gboolean
pass_picture (Trial *trial, GstGpuAllocation *frame, Copy write, Copy read, GError **error)
{
  g_autofree guint8 *sent = g_malloc (frame->video.size);
  g_autofree guint8 *received = g_malloc0 (frame->video.size);

  trial->shade++;
  paint (trial, frame, sent);
  if (!write (trial, frame, GST_GPU_WRITE, sent, error) ||
      !read (trial, frame, GST_GPU_READ, received, error))
    return FALSE;
  if (is_painted (trial, frame, received))
    return TRUE;

  return gst_gpu_fail (error, UNSUPPORTED,
      "On %s, %s does not read the frame that %s wrote. Update the driver.",
      frame->device->properties.deviceName, read == copy_with_cuda ? "CUDA" : "Vulkan",
      write == copy_with_cuda ? "CUDA" : "Vulkan");
}

static gboolean
try_frame (GstGpuCudaQueue *queue, GstGpuAllocation *frame, GError **error)
{
  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_new_bytes (queue->device, frame->video.size, TRUE, error);
  Trial trial = { queue, staging, 0 };

  return staging && pass_picture (&trial, frame, copy_with_cuda, copy_with_vulkan, error) &&
      pass_picture (&trial, frame, copy_with_vulkan, copy_with_cuda, error);
}

static gboolean
try_kind (GstGpuCudaQueue *queue, GstGpuFrameKind kind, GError **error)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, 1920, 1080);

  g_autoptr (GstGpuAllocation) frame =
      gst_gpu_video_allocation_new (queue->device, &info, kind, error);
  if (!frame)
    return FALSE;
  if (frame->mirror && kind == GST_GPU_FRAME_SHARED)
    return gst_gpu_fail (error, UNSUPPORTED, "no linear image suits CUDA");

  return try_frame (queue, frame, error);
}

gboolean
gst_gpu_cuda_trial_run (GstGpuDevice *device, GstCudaContext *context, GError **error)
{
  if (device->frame_kind)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (device->frame_kind)
    return TRUE;

  g_autoptr (GstGpuCudaQueue) queue =
      gst_gpu_cuda_queue_new_with_own_stream (device, context, error);
  g_autoptr (GError) cause = NULL;
  if (!queue)
    return FALSE;

  if (try_kind (queue, GST_GPU_FRAME_SHARED, &cause)) {
    device->frame_kind = GST_GPU_FRAME_SHARED;
  } else if (try_kind (queue, GST_GPU_FRAME_MIRRORED, error)) {
    GST_INFO ("copying frames at each crossing%s: %s",
        device->dedicates ? "" : ", on a device without VK_NV_dedicated_allocation",
        cause->message);
    device->frame_kind = GST_GPU_FRAME_MIRRORED;
  }
  return device->frame_kind != GST_GPU_FRAME_PLAIN;
}

static gboolean
try_region (GstGpuCudaQueue *queue, const GstGpuCudaRegion *region, GError **error)
{
  GstGpuCudaRegions regions = { 0 };
  GstGpuStats uncounted = { 0 };
  GstGpuAllocation *frame =
      gst_gpu_cuda_regions_import (&regions, queue, region, &uncounted, error);
  const gboolean ok = frame && try_frame (queue, frame, error);

  gst_gpu_cuda_regions_clear (&regions);
  return ok;
}

static gboolean
try_import (GstGpuCudaQueue *queue, GError **error)
{
  CUmemAllocationProp properties = {
    .type = CU_MEM_ALLOCATION_TYPE_PINNED,
    .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
    .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
  };
  CUmemGenericAllocationHandle handle;
  GstGpuCudaRegion region = { 0 };
  size_t granularity;

  gst_video_info_set_format (&region.video, GST_VIDEO_FORMAT_NV12, 2048, 1080);
  gst_gpu_plane_layout_for_cuda (&region.video);
  region.size = region.video.size;
  if (!GST_GPU_CU (error, cuCtxGetDevice, &properties.location.id) ||
      !GST_GPU_CU (error, cuMemGetAllocationGranularity, &granularity, &properties,
          CU_MEM_ALLOC_GRANULARITY_MINIMUM))
    return FALSE;

  const gsize size = GST_ROUND_UP_N (region.size, granularity);
  const CUmemAccessDesc access = { properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
  if (!GST_GPU_CU (error, cuMemCreate, &handle, size, &properties, 0))
    return FALSE;

  const gboolean reserved = GST_GPU_CU (error, cuMemAddressReserve, &region.start, size, 0, 0, 0);
  const gboolean mapped =
      reserved && GST_GPU_CU (error, cuMemMap, region.start, size, 0, handle, 0);
  const gboolean ok = mapped &&
      GST_GPU_CU (error, cuMemSetAccess, region.start, size, &access, 1) &&
      try_region (queue, &region, error);

  if (mapped)
    gst_gpu_cuda.cuMemUnmap (region.start, size);
  if (reserved)
    gst_gpu_cuda.cuMemAddressFree (region.start, size);
  gst_gpu_cuda.cuMemRelease (handle);
  return ok;
}

gboolean
gst_gpu_cuda_trial_check_imports (GstGpuCudaQueue *queue, GError **error)
{
  GstGpuDevice *device = queue->device;

  if (!device->has_tried_imports) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_autoptr (GError) cause = NULL;

    if (!device->has_tried_imports)
      device->imports_frames = try_import (queue, &cause);
    if (cause)
      GST_INFO ("copying frames from cuMemCreate() memory: %s", cause->message);
    device->has_tried_imports = TRUE;
  }
  return device->imports_frames ||
      gst_gpu_fail (error, UNSUPPORTED, "images on CUDA's own memory failed their trial on %s",
          device->properties.deviceName);
}

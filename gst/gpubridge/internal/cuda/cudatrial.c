#include "cudatrial.h"

#include <gst/gpubridge/internal/util/debug.h>
#include <gst/gpubridge/internal/vk/staging.h>
#include <gst/gpubridge/internal/vk/videoallocation.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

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

  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_new_bytes (queue->device, frame->video.size, TRUE, error);
  Trial trial = { queue, staging, 0 };
  return staging && pass_picture (&trial, frame, copy_with_cuda, copy_with_vulkan, error) &&
      pass_picture (&trial, frame, copy_with_vulkan, copy_with_cuda, error);
}

gboolean
gst_gpu_cuda_trial_run (GstGpuDevice *device, GstCudaContext *context, GError **error)
{
  if (device->frame_kind)
    return TRUE;

  static GMutex lock;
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

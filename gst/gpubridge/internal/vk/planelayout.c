#include "planelayout.h"

/* A CUDA texture starts on a multiple of this, so with such a pitch every plane can be one. */
#define TEXTURE_ALIGNMENT 512

void
gst_gpu_plane_layout_for_cuda (GstVideoInfo *video)
{
  gsize pitch = 0;

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (video); p++) {
    const GstGpuPlaneInfo plane = gst_gpu_pixel_format_plane (video, p);

    pitch = MAX (pitch, GST_ROUND_UP_N ((gsize) plane.width * plane.texel_size, TEXTURE_ALIGNMENT));
  }
  video->size = 0;
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (video); p++) {
    video->stride[p] = (gint) pitch;
    video->offset[p] = video->size;
    video->size += pitch * gst_gpu_pixel_format_plane (video, p).height;
  }
}

gboolean
gst_gpu_plane_layout_suits_cuda (const GstVideoInfo *video)
{
  gsize end = 0;

  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (video); p++) {
    if (video->stride[p] != video->stride[0] || video->offset[p] != end ||
        end % TEXTURE_ALIGNMENT != 0)
      return FALSE;
    end += (gsize) video->stride[p] * gst_gpu_pixel_format_plane (video, p).height;
  }
  return TRUE;
}

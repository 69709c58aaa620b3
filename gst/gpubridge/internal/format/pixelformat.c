#include "pixelformat.h"

#define R8 { VK_FORMAT_R8_UNORM, 1 }
#define RG8 { VK_FORMAT_R8G8_UNORM, 2 }
#define RGBA8 { VK_FORMAT_R8G8B8A8_UNORM, 4 }
#define BGRA8 { VK_FORMAT_B8G8R8A8_UNORM, 4 }
#define R16 { VK_FORMAT_R16_UNORM, 2 }
#define RG16 { VK_FORMAT_R16G16_UNORM, 4 }
#define RGBA16 { VK_FORMAT_R16G16B16A16_UNORM, 8 }

/* Caps list them in this order. */
static const struct {
  GstVideoFormat format;
  struct {
    VkFormat format;
    guint size;
  } texels[GST_VIDEO_MAX_PLANES];
  /* No pad takes it. */
  gboolean internal;
} formats[] = {
  { GST_VIDEO_FORMAT_NV12, { R8, RG8 }, FALSE },
  { GST_VIDEO_FORMAT_P010_10LE, { R16, RG16 }, FALSE },
  { GST_VIDEO_FORMAT_P012_LE, { R16, RG16 }, FALSE },
  { GST_VIDEO_FORMAT_P016_LE, { R16, RG16 }, FALSE },
  { GST_VIDEO_FORMAT_I420, { R8, R8, R8 }, FALSE },
  { GST_VIDEO_FORMAT_Y444, { R8, R8, R8 }, FALSE },
  { GST_VIDEO_FORMAT_Y444_16LE, { R16, R16, R16 }, FALSE },
  { GST_VIDEO_FORMAT_GBR, { R8, R8, R8 }, FALSE },
  { GST_VIDEO_FORMAT_GBR_16LE, { R16, R16, R16 }, FALSE },
  { GST_VIDEO_FORMAT_RGBA, { RGBA8 }, FALSE },
  { GST_VIDEO_FORMAT_BGRA, { BGRA8 }, FALSE },
  { GST_VIDEO_FORMAT_RGBx, { RGBA8 }, FALSE },
  { GST_VIDEO_FORMAT_BGRx, { BGRA8 }, FALSE },
  { GST_VIDEO_FORMAT_RGBA64_LE, { RGBA16 }, TRUE },
};

GstGpuPlaneInfo
gst_gpu_pixel_format_plane (const GstVideoInfo *info, guint plane)
{
  gint components[GST_VIDEO_MAX_COMPONENTS];
  guint row = 0;

  while (formats[row].format != GST_VIDEO_INFO_FORMAT (info)) {
    row++;
    g_assert (row < G_N_ELEMENTS (formats));
  }
  gst_video_format_info_component (info->finfo, plane, components);
  return (GstGpuPlaneInfo) {
    .format = formats[row].texels[plane].format,
    .width = GST_VIDEO_INFO_COMP_WIDTH (info, components[0]),
    .height = GST_VIDEO_INFO_COMP_HEIGHT (info, components[0]),
    .texel_size = formats[row].texels[plane].size,
  };
}

GstCaps *
gst_gpu_pixel_format_caps (guint n_planes)
{
  GstVideoFormat list[G_N_ELEMENTS (formats)];
  guint n = 0;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (!formats[i].internal &&
        (n_planes == 0 || gst_video_format_get_info (formats[i].format)->n_planes == n_planes))
      list[n++] = formats[i].format;
  }
  return gst_video_make_raw_caps (list, n);
}

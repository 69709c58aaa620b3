#include "pixelformat.h"

typedef struct {
  VkFormat format;
  guint texel_size;
  guint channels;
  /* What a channel holds for 1. */
  guint highest;
  /* One letter for each element until the pattern repeats; x is padding. */
  const gchar *pattern;
} Plane;

#define R8 VK_FORMAT_R8_UNORM, 1, 1, 255
#define RG8 VK_FORMAT_R8G8_UNORM, 2, 2, 255
#define RGBA8 VK_FORMAT_R8G8B8A8_UNORM, 4, 4, 255
/* A shader sees red first. */
#define BGRA8 VK_FORMAT_B8G8R8A8_UNORM, 4, 4, 255
#define RGB10 VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, 3, 1023
#define RGB10A2 VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, 4, 1023
#define R16 VK_FORMAT_R16_UNORM, 2, 1, 65535
#define RG16 VK_FORMAT_R16G16_UNORM, 4, 2, 65535
#define RGBA16 VK_FORMAT_R16G16B16A16_UNORM, 8, 4, 65535

#define FORMAT(name) GST_VIDEO_FORMAT_##name

/* Caps list them in this order. */
static const struct {
  GstVideoFormat format;
  Plane planes[GST_VIDEO_MAX_PLANES];
  GstVideoFormat unpacked;
} formats[] = {
  { FORMAT (NV12), { { R8, "Y" }, { RG8, "UV" } }, FORMAT (NV12) },
  { FORMAT (P010_10LE), { { R16, "Y" }, { RG16, "UV" } }, FORMAT (P010_10LE) },
  { FORMAT (P012_LE), { { R16, "Y" }, { RG16, "UV" } }, FORMAT (P012_LE) },
  { FORMAT (P016_LE), { { R16, "Y" }, { RG16, "UV" } }, FORMAT (P016_LE) },
  { FORMAT (I420), { { R8, "Y" }, { R8, "U" }, { R8, "V" } }, FORMAT (I420) },
  { FORMAT (Y444), { { R8, "Y" }, { R8, "U" }, { R8, "V" } }, FORMAT (Y444) },
  { FORMAT (Y444_16LE), { { R16, "Y" }, { R16, "U" }, { R16, "V" } }, FORMAT (Y444_16LE) },
  { FORMAT (GBR), { { R8, "G" }, { R8, "B" }, { R8, "R" } }, FORMAT (GBR) },
  { FORMAT (GBR_16LE), { { R16, "G" }, { R16, "B" }, { R16, "R" } }, FORMAT (GBR_16LE) },
  { FORMAT (RGBA), { { RGBA8, "RGBA" } }, FORMAT (RGBA) },
  { FORMAT (BGRA), { { BGRA8, "RGBA" } }, FORMAT (BGRA) },
  { FORMAT (RGBx), { { RGBA8, "RGBx" } }, FORMAT (RGBx) },
  { FORMAT (BGRx), { { BGRA8, "RGBx" } }, FORMAT (BGRx) },
  { FORMAT (RGBA64_LE), { { RGBA16, "RGBA" } }, FORMAT (RGBA64_LE) },
  { FORMAT (Y42B), { { R8, "Y" }, { R8, "U" }, { R8, "V" } }, FORMAT (Y42B) },
  { FORMAT (A420), { { R8, "Y" }, { R8, "U" }, { R8, "V" }, { R8, "A" } }, FORMAT (A420) },
  { FORMAT (RGBP), { { R8, "R" }, { R8, "G" }, { R8, "B" } }, FORMAT (RGBP) },
  { FORMAT (GRAY8), { { R8, "Y" } }, FORMAT (GRAY8) },
  { FORMAT (GRAY16_LE), { { R16, "Y" } }, FORMAT (GRAY16_LE) },
  { FORMAT (I420_10LE), { { R16, "Y" }, { R16, "U" }, { R16, "V" } }, FORMAT (I420_10LE) },
  { FORMAT (I420_12LE), { { R16, "Y" }, { R16, "U" }, { R16, "V" } }, FORMAT (I420_12LE) },
  { FORMAT (I422_10LE), { { R16, "Y" }, { R16, "U" }, { R16, "V" } }, FORMAT (I422_10LE) },
  { FORMAT (Y444_10LE), { { R16, "Y" }, { R16, "U" }, { R16, "V" } }, FORMAT (Y444_10LE) },
  { FORMAT (NV16), { { R8, "Y" }, { RG8, "UV" } }, FORMAT (NV16) },
  { FORMAT (YV12), { { R8, "Y" }, { R8, "V" }, { R8, "U" } }, FORMAT (I420) },
  { FORMAT (NV21), { { R8, "Y" }, { RG8, "VU" } }, FORMAT (NV12) },
  { FORMAT (YUY2), { { RG8, "YUYV" } }, FORMAT (Y42B) },
  { FORMAT (UYVY), { { RG8, "UYVY" } }, FORMAT (Y42B) },
  { FORMAT (v210), { { RGB10, "UYVY" } }, FORMAT (I422_10LE) },
  { FORMAT (ARGB), { { RGBA8, "ARGB" } }, FORMAT (RGBA) },
  { FORMAT (ABGR), { { RGBA8, "ABGR" } }, FORMAT (RGBA) },
  { FORMAT (RGB), { { RGBA8, "RGB" } }, FORMAT (RGBx) },
  { FORMAT (BGR), { { RGBA8, "BGR" } }, FORMAT (RGBx) },
  { FORMAT (BGR10A2_LE), { { RGB10A2, "BGRA" } }, FORMAT (RGBA64_LE) },
};

static guint
find_row (GstVideoFormat format)
{
  guint row = 0;

  while (formats[row].format != format) {
    row++;
    g_assert (row < G_N_ELEMENTS (formats));
  }
  return row;
}

GstGpuComponentInfo
gst_gpu_pixel_format_component (const GstVideoFormatInfo *format, guint component)
{
  const gchar letter = (GST_VIDEO_FORMAT_INFO_IS_RGB (format) ? "RGBA" : "YUVA")[component];

  for (guint plane = 0; plane < format->n_planes; plane++) {
    const gchar *pattern = formats[find_row (format->format)].planes[plane].pattern;
    const gchar *first = strchr (pattern, letter);

    if (first) {
      const gchar *second = strchr (first + 1, letter);
      return (GstGpuComponentInfo) { plane, second ? second - first : (gssize) strlen (pattern),
        first - pattern };
    }
  }
  return (GstGpuComponentInfo) { 0 };
}

gboolean
gst_gpu_pixel_format_fills_texels (const GstVideoFormatInfo *format, gboolean wide, guint width)
{
  for (guint c = 0; c < format->n_components; c++) {
    const GstGpuComponentInfo component = gst_gpu_pixel_format_component (format, c);
    const guint channels =
        wide ? 4 : formats[find_row (format->format)].planes[component.plane].channels;

    if ((width >> format->w_sub[c]) * component.stride % channels != 0)
      return FALSE;
  }
  return TRUE;
}

GstGpuPlaneInfo
gst_gpu_pixel_format_plane (const GstVideoInfo *info, guint plane)
{
  const Plane *texel = &formats[find_row (GST_VIDEO_INFO_FORMAT (info))].planes[plane];
  gsize elements = 0;
  guint height = 0;

  for (guint c = 0; c < info->finfo->n_components; c++) {
    const GstGpuComponentInfo component = gst_gpu_pixel_format_component (info->finfo, c);

    if (component.plane == plane) {
      elements = MAX (elements, (gsize) GST_VIDEO_INFO_COMP_WIDTH (info, c) * component.stride);
      height = GST_VIDEO_INFO_COMP_HEIGHT (info, c);
    }
  }

  const guint width = (elements + texel->channels - 1) / texel->channels;
  const gsize row_size = texel->highest == 255 ? elements : (gsize) width * texel->texel_size;
  return (GstGpuPlaneInfo) { texel->format, width, height, texel->texel_size, texel->channels,
    row_size };
}

gboolean
gst_gpu_pixel_format_can_widen (const GstVideoInfo *info)
{
  for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES (info); p++) {
    const GstGpuPlaneInfo plane = gst_gpu_pixel_format_plane (info, p);

    if (plane.channels > 2 || plane.width * plane.channels % 4 != 0)
      return FALSE;
  }
  return TRUE;
}

GstGpuPlaneInfo
gst_gpu_pixel_format_wide_plane (const GstVideoInfo *info, guint plane)
{
  const GstGpuPlaneInfo narrow = gst_gpu_pixel_format_plane (info, plane);
  const Plane texel =
      narrow.texel_size == narrow.channels ? (Plane) { RGBA8, NULL } : (Plane) { RGBA16, NULL };

  return (GstGpuPlaneInfo) { texel.format, narrow.width * narrow.channels / 4, narrow.height,
    texel.texel_size, 4, narrow.row_size };
}

gdouble
gst_gpu_pixel_format_step (const GstVideoFormatInfo *format)
{
  const guint highest = formats[find_row (format->format)].planes[0].highest;

  return (highest == G_MAXUINT16 ? 1U << format->shift[0] : 1.0) / highest;
}

static gboolean
has_low_bits (const GstVideoFormatInfo *format)
{
  return format->depth[0] > 8 && format->depth[0] + format->shift[0] < 16;
}

const GstVideoFormatInfo *
gst_gpu_pixel_format_unpack (const GstVideoFormatInfo *format)
{
  static GstVideoFormatInfo raised[G_N_ELEMENTS (formats)];
  static gsize is_made[G_N_ELEMENTS (formats)];
  const guint row = find_row (formats[find_row (format->format)].unpacked);
  const GstVideoFormatInfo *unpacked = gst_video_format_get_info (formats[row].format);

  if (!has_low_bits (unpacked))
    return unpacked;
  if (g_once_init_enter (&is_made[row])) {
    raised[row] = *unpacked;
    for (guint c = 0; c < unpacked->n_components; c++)
      raised[row].shift[c] = 16 - unpacked->depth[c];
    g_once_init_leave (&is_made[row], TRUE);
  }
  return &raised[row];
}

GstCaps *
gst_gpu_pixel_format_caps (guint n_planes)
{
  GstVideoFormat list[G_N_ELEMENTS (formats)];
  guint n = 0;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (n_planes == 0 || gst_video_format_get_info (formats[i].unpacked)->n_planes == n_planes)
      list[n++] = formats[i].format;
  }
  return gst_video_make_raw_caps (list, n);
}

#include "frame.h"

#include "gst/gpubridge/internal/format/colorimetry.h"
#include "gst/gpubridge/internal/format/pixelformat.h"

static enum pl_color_system
get_system (const GstVideoInfo *info)
{
  if (GST_VIDEO_INFO_IS_RGB (info))
    return PL_COLOR_SYSTEM_RGB;

  switch (info->colorimetry.matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT601:
    case GST_VIDEO_COLOR_MATRIX_FCC:
      return PL_COLOR_SYSTEM_BT_601;
    case GST_VIDEO_COLOR_MATRIX_BT709:
      return PL_COLOR_SYSTEM_BT_709;
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:
      return PL_COLOR_SYSTEM_SMPTE_240M;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
      return PL_COLOR_SYSTEM_BT_2020_NC;
    default:
      return pl_color_system_guess_ycbcr (info->width, info->height);
  }
}

/* Unknown for an output means: as the input. */
static enum pl_color_primaries
get_primaries (GstVideoColorPrimaries primaries)
{
  static const enum pl_color_primaries table[] = {
    [GST_VIDEO_COLOR_PRIMARIES_BT709] = PL_COLOR_PRIM_BT_709,
    [GST_VIDEO_COLOR_PRIMARIES_BT470M] = PL_COLOR_PRIM_BT_470M,
    [GST_VIDEO_COLOR_PRIMARIES_BT470BG] = PL_COLOR_PRIM_BT_601_625,
    [GST_VIDEO_COLOR_PRIMARIES_SMPTE170M] = PL_COLOR_PRIM_BT_601_525,
    [GST_VIDEO_COLOR_PRIMARIES_SMPTE240M] = PL_COLOR_PRIM_BT_601_525,
    [GST_VIDEO_COLOR_PRIMARIES_FILM] = PL_COLOR_PRIM_FILM_C,
    [GST_VIDEO_COLOR_PRIMARIES_BT2020] = PL_COLOR_PRIM_BT_2020,
    [GST_VIDEO_COLOR_PRIMARIES_ADOBERGB] = PL_COLOR_PRIM_ADOBE,
    [GST_VIDEO_COLOR_PRIMARIES_SMPTEST428] = PL_COLOR_PRIM_CIE_1931,
    [GST_VIDEO_COLOR_PRIMARIES_SMPTERP431] = PL_COLOR_PRIM_DCI_P3,
    [GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432] = PL_COLOR_PRIM_DISPLAY_P3,
    [GST_VIDEO_COLOR_PRIMARIES_EBU3213] = PL_COLOR_PRIM_EBU_3213,
  };

  return primaries < G_N_ELEMENTS (table) ? table[primaries] : PL_COLOR_PRIM_UNKNOWN;
}

/* Caps name the camera's curve, and libplacebo the display's. */
static enum pl_color_transfer
get_transfer (GstVideoTransferFunction transfer)
{
  static const enum pl_color_transfer table[] = {
    [GST_VIDEO_TRANSFER_GAMMA10] = PL_COLOR_TRC_LINEAR,
    [GST_VIDEO_TRANSFER_GAMMA18] = PL_COLOR_TRC_GAMMA18,
    [GST_VIDEO_TRANSFER_GAMMA20] = PL_COLOR_TRC_GAMMA20,
    [GST_VIDEO_TRANSFER_GAMMA22] = PL_COLOR_TRC_GAMMA22,
    [GST_VIDEO_TRANSFER_ADOBERGB] = PL_COLOR_TRC_GAMMA22,
    [GST_VIDEO_TRANSFER_GAMMA28] = PL_COLOR_TRC_GAMMA28,
    [GST_VIDEO_TRANSFER_SRGB] = PL_COLOR_TRC_SRGB,
    [GST_VIDEO_TRANSFER_BT601] = PL_COLOR_TRC_BT_1886,
    [GST_VIDEO_TRANSFER_BT709] = PL_COLOR_TRC_BT_1886,
    [GST_VIDEO_TRANSFER_SMPTE240M] = PL_COLOR_TRC_BT_1886,
    [GST_VIDEO_TRANSFER_BT2020_10] = PL_COLOR_TRC_BT_1886,
    [GST_VIDEO_TRANSFER_BT2020_12] = PL_COLOR_TRC_BT_1886,
    [GST_VIDEO_TRANSFER_SMPTE2084] = PL_COLOR_TRC_PQ,
    [GST_VIDEO_TRANSFER_ARIB_STD_B67] = PL_COLOR_TRC_HLG,
  };

  return transfer < G_N_ELEMENTS (table) ? table[transfer] : PL_COLOR_TRC_UNKNOWN;
}

static struct pl_cie_xy
get_chromaticity (GstVideoMasteringDisplayInfoCoordinates point)
{
  return (struct pl_cie_xy) { (gfloat) point.x / 50000, (gfloat) point.y / 50000 };
}

static void
read_hdr_metadata (struct pl_hdr_metadata *hdr, const GstCaps *caps)
{
  GstVideoMasteringDisplayInfo display;
  GstVideoContentLightLevel light;

  if (gst_video_mastering_display_info_from_caps (&display, caps)) {
    hdr->min_luma = (gfloat) display.min_display_mastering_luminance / 10000;
    hdr->max_luma = (gfloat) display.max_display_mastering_luminance / 10000;
    hdr->prim.red = get_chromaticity (display.display_primaries[0]);
    hdr->prim.green = get_chromaticity (display.display_primaries[1]);
    hdr->prim.blue = get_chromaticity (display.display_primaries[2]);
    hdr->prim.white = get_chromaticity (display.white_point);
  }
  if (gst_video_content_light_level_from_caps (&light, caps)) {
    hdr->max_cll = light.max_content_light_level;
    hdr->max_fall = light.max_frame_average_light_level;
  }
}

static guint
sample_size (const GstVideoFormatInfo *format)
{
  return format->depth[0] > 8 ? 2 : 1;
}

static gboolean
has_plain_texels (GstVideoFormat format)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, format, 2, 2);
  for (guint c = 0; c < info.finfo->n_components; c++) {
    const GstGpuPlaneInfo plane = gst_gpu_pixel_format_plane (&info, info.finfo->plane[c]);

    if (info.finfo->depth[c] != info.finfo->depth[0] ||
        plane.texel_size != (guint) info.finfo->pixel_stride[c] ||
        plane.width != (guint) GST_VIDEO_INFO_COMP_WIDTH (&info, c))
      return FALSE;
  }
  /* YUY2 and its like mix sizes in one plane. */
  return info.finfo->n_planes > 1 || info.finfo->w_sub[1] == 0;
}

GstCaps *
placebo_frame_caps (void)
{
  g_autoptr (GstCaps) all = gst_gpu_pixel_format_caps (0);
  g_autoptr (GArray) formats = g_array_new (FALSE, FALSE, sizeof (GstVideoFormat));
  const GValue *names = gst_structure_get_value (gst_caps_get_structure (all, 0), "format");

  for (guint i = 0; i < gst_value_list_get_size (names); i++) {
    const GstVideoFormat format =
        gst_video_format_from_string (g_value_get_string (gst_value_list_get_value (names, i)));

    if (has_plain_texels (format))
      g_array_append_val (formats, format);
  }
  return gst_video_make_raw_caps ((const GstVideoFormat *) formats->data, formats->len);
}

/* Says which component each channel of the plane's texels has, in the order of memory or, with
 * @as_seen, in the order that shaders see. */
static void
map_components (struct pl_plane *plane, const GstVideoInfo *info, guint index, gboolean as_seen)
{
  const GstVideoFormatInfo *format = info->finfo;
  const gboolean swaps =
      as_seen && gst_gpu_pixel_format_plane (info, index).format == VK_FORMAT_B8G8R8A8_UNORM;

  plane->components = 0;
  for (guint c = 0; c < G_N_ELEMENTS (plane->component_mapping); c++)
    plane->component_mapping[c] = PL_CHANNEL_NONE;
  for (gint c = 0; c < (gint) format->n_components; c++) {
    /* GStreamer has 1 for the offset of V in P010. */
    const gint place =
        (gint) ((format->poffset[c] + sample_size (format) - 1) / sample_size (format));
    const gint channel = swaps && place < 3 ? 2 - place : place;

    if (format->plane[c] == index) {
      plane->component_mapping[channel] = c;
      plane->components = MAX (plane->components, channel + 1);
    }
  }
}

static void
site_plane (struct pl_plane *plane, const GstVideoInfo *info, guint index)
{
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (info->finfo, index, components);
  if (info->finfo->w_sub[components[0]] && (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED))
    plane->shift_x = -0.5F;
  if (info->finfo->h_sub[components[0]] && (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED))
    plane->shift_y = -0.5F;
}

void
placebo_frame_init (PlaceboFrame *frame, const GstCaps *caps)
{
  const GstVideoInfo *info = &frame->info;
  struct pl_frame *pl = &frame->pl;

  gst_gpu_colorimetry_read_caps (&frame->info, caps);
  const gint depth = (gint) GST_VIDEO_INFO_COMP_DEPTH (info, 0);

  *pl = (struct pl_frame) {
    .num_planes = (gint) GST_VIDEO_INFO_N_PLANES (info),
    .repr.sys = get_system (info),
    .repr.bits = { 8 * (gint) sample_size (info->finfo), depth, (gint) info->finfo->shift[0] },
    .color.primaries = get_primaries (info->colorimetry.primaries),
    .color.transfer = get_transfer (info->colorimetry.transfer),
  };
  if (info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255)
    pl->repr.levels = PL_COLOR_LEVELS_FULL;
  else if (info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235)
    pl->repr.levels = PL_COLOR_LEVELS_LIMITED;
  if (GST_VIDEO_INFO_HAS_ALPHA (info))
    pl->repr.alpha = PL_ALPHA_INDEPENDENT;
  if (pl_color_transfer_is_hdr (pl->color.transfer))
    read_hdr_metadata (&pl->color.hdr, caps);
  for (gint p = 0; p < pl->num_planes; p++)
    site_plane (&pl->planes[p], info, p);
}

gboolean
placebo_frame_wrap (PlaceboFrame *frame, PlaceboBackend *backend,
    const GstGpuAllocation *allocation, GstGpuAccess access, GError **error)
{
  const gboolean writes = access == GST_GPU_WRITE;

  for (gint p = 0; p < frame->pl.num_planes; p++) {
    const GstGpuImage *plane = &allocation->planes[p];
    /* libplacebo would declare BGRA as rgba8, which makes its stores undefined. */
    const gboolean swapped = writes && plane->swapped_format;
    const struct pl_vulkan_wrap_params params = {
      .image = plane->handle,
      .width = (gint) plane->width,
      .height = (gint) plane->height,
      .format = swapped ? plane->swapped_format : plane->format,
      .usage = writes ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT,
    };
    pl_tex texture = frame->pl.planes[p].texture = pl_vulkan_wrap (backend->gpu, &params);

    if (!texture || !(writes ? texture->params.storable : texture->params.sampleable))
      return gst_gpu_fail (error, UNSUPPORTED,
          "libplacebo cannot %s %s frames on %s. Try another format.", writes ? "write" : "read",
          GST_VIDEO_INFO_NAME (&frame->info), backend->device->properties.deviceName);

    /* libplacebo refuses a target that is no colour attachment, even if it would only store to it,
     * as backend.c sees to. Linear images cannot be attachments everywhere, and the other way out
     * is a copy of each frame. */
    ((struct pl_tex_t *) texture)->params.renderable = writes;
    /* From 7.351 on, libplacebo takes an input's mapping to be in the order of memory. */
    map_components (&frame->pl.planes[p], &frame->info, p, writes ? !swapped : PL_API_VER < 351);
  }
  return TRUE;
}

void
placebo_frame_unwrap (PlaceboFrame *frame, pl_gpu gpu)
{
  for (gint p = 0; p < frame->pl.num_planes; p++)
    pl_tex_destroy (gpu, &frame->pl.planes[p].texture);
}

void
placebo_frame_release (PlaceboFrame *frame, pl_gpu gpu, VkImageLayout layout, pl_vulkan_sem ready)
{
  for (gint p = 0; p < frame->pl.num_planes; p++) {
    const struct pl_vulkan_release_params params = {
      .tex = frame->pl.planes[p].texture,
      .layout = layout,
      .qf = VK_QUEUE_FAMILY_IGNORED,
      .semaphore = ready,
    };

    pl_vulkan_release_ex (gpu, &params);
  }
}

gboolean
placebo_frame_hold (PlaceboFrame *frame, pl_gpu gpu, pl_vulkan_sem *done)
{
  for (gint p = 0; p < frame->pl.num_planes; p++) {
    const struct pl_vulkan_hold_params params = {
      .tex = frame->pl.planes[p].texture,
      .layout = VK_IMAGE_LAYOUT_GENERAL,
      .qf = VK_QUEUE_FAMILY_IGNORED,
      .semaphore = { done->sem, done->value + 1 },
    };

    if (!pl_vulkan_hold_ex (gpu, &params))
      return FALSE;
    done->value++;
  }
  return TRUE;
}

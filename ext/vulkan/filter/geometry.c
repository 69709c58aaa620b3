#include "geometry.h"

#include "pace.h"

#include "../shader/expr.h"

gboolean
gst_gpu_geometry_get_orientation (const GstGpuIoLayout *io, const GstGpuParams *params,
    gboolean has_fields, GstGpuOrientation *orientation, GError **error)
{
  const GstGpuStreamInfo *input = &io->inputs[0].info;
  const GstGpuFacts facts = { .in = { .info = input, .size = gst_gpu_shape_sample_size (input) } };

  if (!gst_gpu_expr_orientation (params, &facts, orientation, error))
    return FALSE;
  if (has_fields && gst_gpu_orientation_transposes (*orientation))
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s: the video is interlaced, and a quarter turn would make columns of its fields, which "
        "nothing can play. Put deinterlace before this element",
        io->map->shader->label);
  return TRUE;
}

gboolean
gst_gpu_geometry_get_chain_orientation (const GstGpuIoLayout *io, const GstGpuParams *params,
    gboolean has_fields, GstGpuOrientation *orientation, GError **error)
{
  GstGpuOrientation all = GST_GPU_ORIENTATION_IDENTITY, applied;

  for (; params; params = params->next, io = io->next) {
    has_fields = has_fields && GST_VIDEO_INFO_IS_INTERLACED (&io->inputs[0].info.video);
    if (!gst_gpu_geometry_get_orientation (io, params, has_fields, &applied, error))
      return FALSE;
    all = gst_gpu_orientation_compose (all, applied);
  }
  *orientation = all;
  return TRUE;
}

/* A shader that swaps width and height in //gst:output turns its pixels as well. */
static gboolean
swaps_sides (const GstGpuParams *params, const GstGpuStreamInfo *input)
{
  GstGpuStreamInfo wide = *input;
  GstGpuExtent size;

  wide.video.width = 2 * wide.video.height;
  const GstGpuFacts facts = { .in.info = &wide, .plane = GST_GPU_PLANE_RGB };
  return gst_gpu_expr_output_size (params, &facts, &size, NULL) &&
      size.v[0] == (guint64) wide.video.height && size.v[1] == (guint64) wide.video.width;
}

static void
transpose (GstStructure *s, GstVideoInfo *video)
{
  const GstVideoInfo before = *video;

  video->width = before.height;
  video->height = before.width;
  video->par_n = before.par_d;
  video->par_d = before.par_n;
  gst_structure_set (
      s, "width", G_TYPE_INT, video->width, "height", G_TYPE_INT, video->height, NULL);
  if (video->par_n != video->par_d)
    gst_structure_set (
        s, "pixel-aspect-ratio", GST_TYPE_FRACTION, video->par_n, video->par_d, NULL);

  /* The defaults for these follow the height. */
  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&video->colorimetry);
  g_autofree gchar *site = gst_video_chroma_site_to_string (video->chroma_site);
  if (colorimetry && !gst_structure_has_field (s, "colorimetry"))
    gst_structure_set (s, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  if (site && video->finfo->w_sub[1] && !gst_structure_has_field (s, "chroma-site"))
    gst_structure_set (s, "chroma-site", G_TYPE_STRING, site, NULL);
}

static void
swap_fields (GstStructure *s, GstVideoInfo *video)
{
  GstVideoFieldOrder *order = &GST_VIDEO_INFO_FIELD_ORDER (video);

  if (*order == GST_VIDEO_FIELD_ORDER_UNKNOWN)
    return;
  *order = *order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
      ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
      : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  gst_structure_set (
      s, "field-order", G_TYPE_STRING, gst_video_field_order_to_string (*order), NULL);
}

GstStructure *
gst_gpu_geometry_describe (
    const GstGpuIoLayout *io, const GstGpuParams *params, GstVideoInfo *video, GError **error)
{
  const GstGpuStreamInfo *input = &io->inputs[0].info;
  g_autoptr (GstStructure) s = gst_structure_copy (gst_caps_get_structure (io->inputs[0].caps, 0));
  GstGpuOrientation orientation;
  GstGpuPace pace;

  if (!input->is_video)
    return g_steal_pointer (&s);

  /* In a mixed stream, only a buffer can tell. */
  const gboolean has_fields = GST_VIDEO_INFO_IS_INTERLACED (&input->video) &&
      input->video.interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED;
  if (!gst_gpu_geometry_get_orientation (io, params, has_fields, &orientation, error) ||
      !gst_gpu_pace_get (io, params, &pace, error))
    return NULL;

  *video = input->video;
  if (pace.n_subframes > 1 && video->fps_n > 0 &&
      gst_util_fraction_multiply (
          video->fps_n, video->fps_d, (gint) pace.n_subframes, 1, &video->fps_n, &video->fps_d))
    gst_structure_set (s, "framerate", GST_TYPE_FRACTION, video->fps_n, video->fps_d, NULL);
  if (input->mosaic.depth > 0)
    gst_gpu_mosaic_describe_as_rgb (&input->mosaic, s, video);
  if (gst_gpu_orientation_transposes (orientation) || swaps_sides (params, input))
    transpose (s, video);
  if (gst_gpu_orientation_swaps_fields (orientation, video->height))
    swap_fields (s, video);
  return g_steal_pointer (&s);
}

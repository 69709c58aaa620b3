#include "videocaps.h"

#include "../shader/expr.h"
#include <gst/gpubridge/internal/format/videofixate.h>

static gboolean
target_size (
    GstGpuVideoTarget *target, const GstGpuIoLayout *io, const GstGpuParams *params, GError **error)
{
  const GstGpuStreamInfo *input = &io->inputs[0].info;
  const GstGpuArrayInfo *array = &input->array;
  const gboolean known = input->is_video || !gst_gpu_array_info_varies (array);
  const GstGpuFacts facts = {
    .in = { input, gst_gpu_shape_sample_size (input) },
    .plane = GST_GPU_PLANE_RGB,
  };
  GstGpuExtent size = { 0 }, other;

  if (io->map->has_output_dims) {
    size.v[0] = io->map->output_dims.dims[0];
    size.v[1] = io->map->output_dims.dims[1];
  } else if (!gst_gpu_expr_output_size (params, &facts, &size, error)) {
    return FALSE;
  } else if (size.n > 0 && !known) {
    /* A size that follows a varying number of rows is none. */
    const GstGpuFacts longer = {
      .in = { input, 2 * gst_gpu_shape_sample_size (input) },
      .plane = GST_GPU_PLANE_RGB,
    };
    if (!gst_gpu_expr_output_size (params, &longer, &other, NULL) || other.v[0] != size.v[0] ||
        other.v[1] != size.v[1])
      size = (GstGpuExtent) { 0 };
  } else if (size.n == 0 && input->is_video) {
    size = (GstGpuExtent) { 2, { input->video.width, input->video.height } };
  } else if (size.n == 0) {
    size = (GstGpuExtent) { 0 };
    if (known && array->n_dims >= 2)
      size = (GstGpuExtent) { 2, { array->dims[1], array->dims[0] } };
  }
  target->width = (gint) MIN (size.v[0], G_MAXINT);
  target->height = (gint) MIN (size.v[1], G_MAXINT);
  return TRUE;
}

/* What the shader's //gst:caps line prefers. */
static GstStructure *
parse_preferred (const GstGpuShader *shader, GError **error)
{
  g_autofree gchar *text = g_strconcat ("preferred", shader->caps ? "," : NULL, shader->caps, NULL);
  GstStructure *preferred = gst_structure_from_string (text, NULL);

  if (!preferred)
    gst_gpu_error_set (error, SHADER, "%s: //gst:caps %s is not a list such as format=RGBA",
        shader->label, shader->caps);
  return preferred;
}

static gboolean
target_init (
    GstGpuVideoTarget *target, const GstGpuIoLayout *io, const GstGpuParams *params, GError **error)
{
  if (io->inputs[0].info.is_video)
    target->input = &io->inputs[0].info.video;
  target->format =
      target->input ? target->input->finfo : gst_video_format_get_info (GST_VIDEO_FORMAT_RGBA);

  const gchar *name = gst_structure_get_string (target->preferred, "format");
  if (name && gst_video_format_from_string (name) != GST_VIDEO_FORMAT_UNKNOWN)
    target->format = gst_video_format_get_info (gst_video_format_from_string (name));
  return target_size (target, io, params, error);
}

/* Whether the shader swaps width and height, and so turns the pixels as well. */
static gboolean
turns_frames (const GstGpuParams *params, const GstVideoInfo *input)
{
  GstGpuStreamInfo wide = { .is_video = TRUE, .video = *input };
  GstGpuExtent size;

  wide.video.width = 2 * wide.video.height;
  const GstGpuFacts facts = { .in.info = &wide, .plane = GST_GPU_PLANE_RGB };
  return gst_gpu_expr_output_size (params, &facts, &size, NULL) &&
      size.v[0] == (guint64) wide.video.height && size.v[1] == (guint64) wide.video.width;
}

/* What the output must be. */
static GstCaps *
possible_output (const GstGpuIoLayout *io, const GstGpuVideoTarget *target)
{
  GstCaps *caps = gst_gpu_pixel_format_caps (gst_gpu_io_layout_output_planes (io));

  if (target->input)
    gst_caps_set_simple (
        caps, "framerate", GST_TYPE_FRACTION, target->input->fps_n, target->input->fps_d, NULL);
  if (io->map->has_output_dims)
    gst_caps_set_simple (
        caps, "width", G_TYPE_INT, target->width, "height", G_TYPE_INT, target->height, NULL);
  return caps;
}

GstCaps *
gst_gpu_video_caps_choose (
    const GstGpuIoLayout *io, const GstGpuParams *params, const GstCaps *offers, GError **error)
{
  g_autoptr (GstStructure) preferred = parse_preferred (io->map->shader, error);
  g_autoptr (GstStructure) input_fields =
      gst_structure_copy (gst_caps_get_structure (io->inputs[0].caps, 0));
  GstGpuVideoTarget target = {
    .input_caps = input_fields,
    .preferred = preferred,
    .stretches = io->map->shader->stretches,
  };
  if (!preferred || !target_init (&target, io, params, error))
    return NULL;
  if (target.input && target.input->par_n != target.input->par_d &&
      turns_frames (params, target.input))
    gst_structure_set (input_fields, "pixel-aspect-ratio", GST_TYPE_FRACTION, target.input->par_d,
        target.input->par_n, NULL);

  g_autoptr (GstCaps) possible = possible_output (io, &target);
  g_autoptr (GstCaps) both =
      gst_caps_intersect_full ((GstCaps *) offers, possible, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (both))
    return NULL;

  GstCaps *chosen = gst_gpu_video_fixate (&target, both);
  if (!chosen) {
    g_autofree gchar *input = gst_gpu_stream_info_describe (&io->inputs[0].info);
    gst_gpu_error_set (error, INVALID,
        "%s writes video, but its size does not follow from %s. Set output-dims=WIDTH,HEIGHT",
        io->map->shader->label, input);
  }
  return chosen;
}

/* The caps of output video. */
#include "caps.h"

#include "shader/expr.h"

#include <gst/gpubridge/internal/wish.h>

static gboolean
wish_size (GstGpuWish *wish, const GstGpuPlan *plan, const GstGpuParams *params, GError **error)
{
  const GstGpuMedia *input = &plan->inputs[0].media;
  const GstGpuArrayInfo *array = &input->array;
  const gboolean known = input->is_video || !gst_gpu_array_info_varies (array);
  const GstGpuFacts facts = {
    .in = gst_gpu_media_facts (input, gst_gpu_media_sample_size (input)),
    .plane = GST_GPU_PLANE_RGB,
  };
  GstGpuExtent size = { 0 }, other;

  if (plan->recipe->has_output_dims) {
    size.v[0] = plan->recipe->output_dims.dims[0];
    size.v[1] = plan->recipe->output_dims.dims[1];
  } else if (!gst_gpu_expr_output_size (params, &facts, &size, error)) {
    return FALSE;
  } else if (size.n > 0 && !known) {
    /* A size that follows a varying number of rows is none. */
    const GstGpuFacts longer = {
      .in = gst_gpu_media_facts (input, 2 * gst_gpu_media_sample_size (input)),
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
  wish->width = (gint) MIN (size.v[0], G_MAXINT);
  wish->height = (gint) MIN (size.v[1], G_MAXINT);
  return TRUE;
}

/* What the shader's //gst:caps line prefers. */
static GstStructure *
parse_preferred (const GstGpuShader *shader, GError **error)
{
  g_autofree gchar *text = g_strconcat ("preferred", shader->caps ? "," : NULL, shader->caps, NULL);
  GstStructure *preferred = gst_structure_from_string (text, NULL);

  if (!preferred)
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_SHADER,
        "%s: //gst:caps %s is not a list such as format=RGBA", shader->label, shader->caps);
  return preferred;
}

static gboolean
wish_init (GstGpuWish *wish, const GstGpuPlan *plan, const GstGpuParams *params, GError **error)
{
  if (plan->inputs[0].media.is_video)
    wish->input = &plan->inputs[0].media.video;
  wish->format =
      wish->input ? wish->input->finfo : gst_video_format_get_info (GST_VIDEO_FORMAT_RGBA);

  const gchar *name = gst_structure_get_string (wish->preferred, "format");
  if (name && gst_video_format_from_string (name) != GST_VIDEO_FORMAT_UNKNOWN)
    wish->format = gst_video_format_get_info (gst_video_format_from_string (name));
  return wish_size (wish, plan, params, error);
}

/* Whether the shader swaps width and height, and so turns the pixels as well. */
static gboolean
turns_frames (const GstGpuParams *params, const GstVideoInfo *input)
{
  GstVideoInfo wide = *input;
  GstGpuExtent size;

  wide.width = 2 * wide.height;
  const GstGpuFacts facts = { .in.video = &wide, .plane = GST_GPU_PLANE_RGB };
  return gst_gpu_expr_output_size (params, &facts, &size, NULL) &&
      size.v[0] == (guint64) wide.height && size.v[1] == (guint64) wide.width;
}

/* What the output must be. */
static GstCaps *
possible_output (const GstGpuPlan *plan, const GstGpuWish *wish)
{
  GstCaps *caps = gst_gpu_caps_with_planes (gst_gpu_plan_output_planes (plan));

  if (wish->input)
    gst_caps_set_simple (
        caps, "framerate", GST_TYPE_FRACTION, wish->input->fps_n, wish->input->fps_d, NULL);
  if (plan->recipe->has_output_dims)
    gst_caps_set_simple (
        caps, "width", G_TYPE_INT, wish->width, "height", G_TYPE_INT, wish->height, NULL);
  return caps;
}

GstCaps *
gst_gpu_caps_choose_video (const GstGpuPlan *plan, const GstGpuParams *params,
    const GstCaps *input_caps, const GstCaps *offers, GError **error)
{
  g_autoptr (GstStructure) preferred = parse_preferred (plan->recipe->shader, error);
  g_autoptr (GstStructure) input_fields =
      gst_structure_copy (gst_caps_get_structure (input_caps, 0));
  GstGpuWish wish = {
    .input_caps = input_fields,
    .preferred = preferred,
    .stretches = plan->recipe->shader->stretches,
  };
  if (!preferred || !wish_init (&wish, plan, params, error))
    return NULL;
  if (wish.input && wish.input->par_n != wish.input->par_d && turns_frames (params, wish.input))
    gst_structure_set (input_fields, "pixel-aspect-ratio", GST_TYPE_FRACTION, wish.input->par_d,
        wish.input->par_n, NULL);

  g_autoptr (GstCaps) possible = possible_output (plan, &wish);
  g_autoptr (GstCaps) both =
      gst_caps_intersect_full ((GstCaps *) offers, possible, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (both))
    return NULL;

  GstCaps *chosen = gst_gpu_wish_choose (&wish, both);
  if (!chosen) {
    g_autofree gchar *input = gst_gpu_media_describe (&plan->inputs[0].media);
    g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_INVALID,
        "%s writes video, but its size does not follow from %s. Set output-dims=WIDTH,HEIGHT",
        plan->recipe->shader->label, input);
  }
  return chosen;
}

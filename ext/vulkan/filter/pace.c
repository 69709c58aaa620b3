#include "pace.h"

#include "../shader/expr.h"

#define MAX_SUBFRAMES 16

gboolean
gst_gpu_pace_get (
    const GstGpuIoLayout *io, const GstGpuParams *params, GstGpuPace *pace, GError **error)
{
  const GstGpuStreamInfo *input = &io->inputs[0].info;
  const GstGpuFacts facts = { .in.info = input,
    .plane = GST_GPU_PLANE_RGB,
    .interlaced = input->is_video && GST_VIDEO_INFO_IS_INTERLACED (&input->video) };
  guint64 count = 1;

  *pace = (GstGpuPace) { io->neighbours[GST_GPU_PREVIOUS].n_bindings > 0,
    io->neighbours[GST_GPU_NEXT].n_bindings > 0, 1 };
  if (!input->is_video)
    return TRUE;
  if (!gst_gpu_expr_count (params, DIRECTIVE_SUBFRAMES, &facts, &count, error))
    return FALSE;
  if (count < 1 || count > MAX_SUBFRAMES)
    return gst_gpu_invalid (error,
        "%s: //gst:subframes gives %" G_GUINT64_FORMAT ", but must give 1 to %d; check params",
        io->map->shader->label, count, MAX_SUBFRAMES);
  pace->n_subframes = count;
  return TRUE;
}

gboolean
gst_gpu_pace_check (const GstGpuIoLayout *io, gboolean keeps_pace, GError **error)
{
  for (const GstGpuIoLayout *step = io; step; step = step->next) {
    const GstGpuShader *shader = step->map->shader;

    if (!shader->has_subframes && step->neighbours[GST_GPU_PREVIOUS].n_bindings == 0 &&
        step->neighbours[GST_GPU_NEXT].n_bindings == 0)
      continue;
    if (step != io || !keeps_pace)
      return gst_gpu_invalid (error,
          "%s works across frames (previous-input, next-input or //gst:subframes), so it must be "
          "the first shader of a vulkancompute element. Give it an element of its own",
          shader->label);
    if (shader->has_subframes && !(step->inputs[0].info.is_video && step->map->makes_video))
      return gst_gpu_invalid (
          error, "%s has //gst:subframes, so its input and output must be video", shader->label);
  }
  return TRUE;
}

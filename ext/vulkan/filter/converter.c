#include "converter.h"

#include "program.h"

#include "../shader/formatfacts.h"
#include "../shader/load.h"

struct _GstGpuConverter {
  GstGpuStreamInfo from, to;
  /* NULL for a plain copy. */
  GstGpuProgram *program;
  GstGpuParams *params;
  /* By whether the frames are interlaced, the input is wide and the output is; NULL until needed.
   */
  GstGpuVariant *variants[2][2][2];
};

GstGpuConverter *
gst_gpu_converter_new (GstGpuDevice *device, const GstGpuStreamInfo *from,
    const GstGpuStreamInfo *to, gboolean relight, GError **error)
{
  static GstGpuShader *kept;
  g_assert (from->video.width == to->video.width && from->video.height == to->video.height);
  g_autoptr (GstGpuConverter) self = g_new0 (GstGpuConverter, 1);

  self->from = *from;
  self->to = *to;
  if (!relight)
    gst_gpu_colour_take_light (&self->to.video, &from->video);
  if (gst_gpu_colour_is_same (&self->from.video, &self->to.video))
    return g_steal_pointer (&self);

  GstGpuShader *shader = gst_gpu_load_shader_once (
      &kept, &(GstGpuShaderOrigin) { .code = "#include <gst/reformat.glsl>" }, error);
  return shader ? gst_gpu_converter_new_shading (device, &self->from, &self->to, shader, error)
                : NULL;
}

GstGpuConverter *
gst_gpu_converter_new_shading (GstGpuDevice *device, const GstGpuStreamInfo *from,
    const GstGpuStreamInfo *to, GstGpuShader *shader, GError **error)
{
  GstGpuProgram *program = gst_gpu_program_new (device, shader, error);
  if (!program)
    return NULL;

  const GstGpuConverter self = {
    .from = *from, .to = *to, .program = program, .params = gst_gpu_params_new (shader)
  };
  return g_memdup2 (&self, sizeof self);
}

void
gst_gpu_converter_free (GstGpuConverter *converter)
{
  g_clear_pointer (&converter->program, gst_gpu_program_unref);
  g_clear_pointer (&converter->params, gst_gpu_params_free);
  g_free (converter);
}

gboolean
gst_gpu_converter_convert (GstGpuConverter *converter, GstGpuAllocation *from, GstGpuAllocation *to,
    gboolean interlaced, GstGpuCommandList *list, GstGpuCopier *copier, guint stage, GError **error)
{
  GstGpuResource planes[GST_GPU_CONVERTER_PLANES];

  if (converter->program)
    return gst_gpu_converter_shade (
        converter, from, to, interlaced, planes, NULL, list, stage, error);
  return gst_gpu_copier_add_frame (copier, stage, from, to, error);
}

gboolean
gst_gpu_converter_shade (GstGpuConverter *converter, GstGpuAllocation *from, GstGpuAllocation *to,
    gboolean interlaced, GstGpuResource *resources, gconstpointer push, GstGpuCommandList *list,
    guint stage, GError **error)
{
  GstGpuFacts facts = { .in.info = &converter->from,
    .out.info = &converter->to,
    .plane = GST_GPU_PLANE_RGB,
    .interlaced = interlaced };

  gst_gpu_facts_widen (&facts, from->n_wide_planes > 0, to->n_wide_planes > 0);
  GstGpuVariant **variant =
      &converter->variants[interlaced != FALSE][facts.in.wide][facts.out.wide];
  if (!*variant &&
      !(*variant = gst_gpu_program_get_variant (
            converter->program, converter->params, 0, &facts, error)))
    return FALSE;

  GstGpuResource *planes =
      resources + converter->params->shader->n_bindings - GST_GPU_CONVERTER_PLANES;
  GstGpuLaunch launch = { .variant = *variant, .resources = resources, .push = push };
  guint64 blocks[3];

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
    planes[i] = GST_GPU_VIEW_OF (from, MIN (i, from->n_planes - 1), facts.in.wide);
    planes[GST_VIDEO_MAX_PLANES + i] =
        GST_GPU_VIEW_OF (to, MIN (i, to->n_planes - 1), facts.out.wide);
  }
  gst_gpu_facts_count_blocks (&facts, blocks);
  gst_gpu_program_cover (&launch, blocks);
  return gst_gpu_program_launch (&launch, list, stage, error);
}

#include "fusion.h"

#include "streamresources.h"

#include "../shader/chain.h"
#include "../shader/fuse.h"

GST_DEBUG_CATEGORY_EXTERN (gst_gpu_compute_debug);
#define GST_CAT_DEFAULT gst_gpu_compute_debug

/* The steps with one set of specialisation constants. */
typedef struct {
  GstGpuVariant *variants[GST_GPU_MAX_STEPS];
  GstGpuShader *shader;
  /* NULL if they do not compile together. */
  GstGpuConverter *converter;
} Build;

struct _GstGpuFusion {
  GstGpuDevice *device;
  GstGpuCommandList *list;
  const GstGpuIoLayout *steps[GST_GPU_MAX_STEPS];
  guint n_steps;
  GstGpuAllocationCache *outputs;
  GPtrArray *builds;
  const Build *prepared;
  guint8 *push;
};

static gboolean
can_fuse (const GstGpuIoLayout *io)
{
  const GstGpuBindingMap *map = io->map;
  const GstGpuStreamInfo *in = &io->inputs[0].info, *out = &io->output.info;

  for (guint i = 0; i < map->shader->n_bindings; i++) {
    const GstGpuRoleKind kind = map->roles[i].kind;
    const gboolean is_table = kind == GST_GPU_ROLE_FILE && !map->shader->bindings[i].is_image;

    if (kind != GST_GPU_ROLE_INPUT && kind != GST_GPU_ROLE_OUTPUT && !is_table &&
        kind != GST_GPU_ROLE_PARAMS)
      return FALSE;
  }
  return map->shader->is_pointwise && !map->shader->has_repeat && map->workgroups[0] == 0 &&
      io->rgb && io->n_inputs == 1 && io->inputs[0].n_bindings <= 1 && io->output.n_bindings == 1 &&
      in->is_video && in->mosaic.depth == 0 && out->is_video &&
      in->video.width == out->video.width && in->video.height == out->video.height;
}

guint
gst_gpu_fusion_count_steps (const GstGpuIoLayout *io)
{
  const gboolean converts = io->inputs[0].converted || io->output.converted;
  guint n = 0;

  for (const GstGpuIoLayout *step = io; step && can_fuse (step); step = step->next)
    n++;
  return n > 1 || converts ? n : 0;
}

static void
build_free (gpointer data)
{
  g_autofree Build *build = data;

  g_clear_pointer (&build->converter, gst_gpu_converter_free);
  g_clear_pointer (&build->shader, gst_gpu_shader_unref);
}

GstGpuFusion *
gst_gpu_fusion_new (GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io)
{
  GstGpuFusion *self = g_new0 (GstGpuFusion, 1);
  gsize push_size = 0;

  self->device = device;
  self->list = list;
  self->n_steps = gst_gpu_fusion_count_steps (io);
  for (guint i = 0; i < self->n_steps; i++, io = io->next) {
    self->steps[i] = io;
    push_size += gst_gpu_fuse_push_size (io->map->shader);
  }
  self->outputs = gst_gpu_stream_resources_new_frames (device, self->steps[self->n_steps - 1]);
  self->builds = g_ptr_array_new_with_free_func (build_free);
  self->push = g_malloc0 (MAX (push_size, device->properties.limits.maxPushConstantsSize));
  return self;
}

void
gst_gpu_fusion_free (GstGpuFusion *fusion)
{
  g_ptr_array_unref (fusion->builds);
  gst_gpu_allocation_cache_free (fusion->outputs);
  g_free (fusion->push);
  g_free (fusion);
}

void
gst_gpu_fusion_trim (GstGpuFusion *fusion)
{
  g_ptr_array_set_size (fusion->builds, 0);
}

static void
compile (const GstGpuFusion *self, Build *build)
{
  const GstGpuIoLayout *first = self->steps[0], *last = self->steps[self->n_steps - 1];
  GstGpuFuseStep steps[GST_GPU_MAX_STEPS];
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < self->n_steps; i++) {
    const GstGpuIoLayout *io = self->steps[i];
    steps[i] = (GstGpuFuseStep) { io->map->shader, build->variants[i]->kernel, io->map->output,
      io->original != NULL };
  }
  build->shader = gst_gpu_fuse_steps (steps, self->n_steps, &error);
  if (build->shader)
    build->converter = gst_gpu_converter_new_shading (
        self->device, &first->inputs[0].info, &last->output.info, build->shader, &error);
  if (error)
    GST_INFO ("%s is not fused: %s", first->map->shader->label, error->message);
  else
    GST_INFO ("fused %u steps from %s on", self->n_steps, first->map->shader->label);
}

gboolean
gst_gpu_fusion_prepare (GstGpuFusion *fusion, const GstGpuLaunch *steps)
{
  Build wanted = { 0 };

  for (guint i = 0; i < fusion->n_steps; i++)
    wanted.variants[i] = steps[i].variant;
  for (guint i = 0; i < fusion->builds->len; i++) {
    fusion->prepared = fusion->builds->pdata[i];
    if (memcmp ((gconstpointer) fusion->prepared->variants, (gconstpointer) wanted.variants,
            sizeof wanted.variants) == 0)
      return fusion->prepared->converter != NULL;
  }

  compile (fusion, &wanted);
  g_ptr_array_add (fusion->builds, g_memdup2 (&wanted, sizeof wanted));
  fusion->prepared = fusion->builds->pdata[fusion->builds->len - 1];
  return wanted.converter != NULL;
}

gboolean
gst_gpu_fusion_launch (GstGpuFusion *fusion, const GstGpuLaunch *steps, GstGpuAllocation *input,
    gboolean interlaced, GstGpuDataList *outputs, GError **error)
{
  const GstGpuShader *fused = fusion->prepared->shader;
  GstGpuResource all[GST_GPU_FUSE_MAX_BINDINGS];
  GstGpuResource used[GST_GPU_FUSE_MAX_BINDINGS + GST_GPU_CONVERTER_PLANES];
  GstGpuAllocation *output = gst_gpu_command_list_acquire (fusion->list, fusion->outputs, 0, error);
  guint n_bindings = 0, push_size = 0;

  if (!output)
    return FALSE;
  outputs->items[outputs->len++] = (GstGpuData) { gst_gpu_allocation_ref (output), 0 };

  for (guint i = 0; i < fusion->n_steps; i++) {
    const GstGpuShader *shader = fusion->steps[i]->map->shader;

    memcpy (all + n_bindings, steps[i].resources, shader->n_bindings * sizeof *all);
    memcpy (fusion->push + push_size, steps[i].push, shader->passes[0].push_size);
    n_bindings += shader->n_bindings;
    push_size += gst_gpu_fuse_push_size (shader);
  }
  for (guint i = 0; i + GST_GPU_CONVERTER_PLANES < fused->n_bindings; i++)
    used[i] = all[fused->bindings[i].binding];
  return gst_gpu_converter_shade (fusion->prepared->converter, input, output, interlaced, used,
      fusion->push, fusion->list, GST_GPU_STAGE_FIRST_PASS, error);
}

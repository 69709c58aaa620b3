#include "program.h"

#include "capabilities.h"
#include "storageformats.h"

#include "../spirv/fold.h"
#include <gst/gpubridge/internal/compute/devicelimits.h>

#define MAX_PIPELINES_PER_PASS 16

G_STATIC_ASSERT (GST_GPU_FOLD_WIDTH == GST_GPU_MAX_GROUPS);

struct _GstGpuProgram {
  GstGpuDevice *device;
  GstGpuShader *shader;
  /* One for each pass. */
  GstGpuDescriptors **descriptors;
  GPtrArray *variants;
};

/* A variant's kernel as a pipeline. */
typedef struct {
  /* Of ImageFormat. NULL if the kernel runs as it is. */
  GBytes *formats;
  GBytes *spirv;
  GstGpuPipeline *pipeline;
} Build;

static GstGpuDescriptors *
describe_pass (
    GstGpuDevice *device, const GstGpuShader *shader, const GstGpuPass *pass, GError **error)
{
  g_autofree GstGpuDescriptorSlot *slots = g_new (GstGpuDescriptorSlot, pass->n_slots);

  for (guint i = 0; i < pass->n_slots; i++) {
    const GstGpuSlot *slot = &pass->slots[i];
    const GstGpuBinding *binding = &shader->bindings[slot->index];

    slots[i] = (GstGpuDescriptorSlot) { slot->set, slot->binding, binding->kind,
      slot->writes ? GST_GPU_WRITE : GST_GPU_READ,
      slot->filters && !binding->integer && !binding->takes_nearest, slot->index, binding->name,
      binding->mirrors       ? GST_GPU_WRAP_MIRROR
          : binding->repeats ? GST_GPU_WRAP_REPEAT
                             : GST_GPU_WRAP_CLAMP,
      binding->takes_nearest };
  }
  return gst_gpu_descriptors_new (
      device, &(GstGpuInterface) { shader->label, slots, pass->n_slots, pass->push_size }, error);
}

static void
build_free (gpointer data)
{
  Build *build = data;

  g_clear_pointer (&build->pipeline, gst_gpu_pipeline_free);
  g_bytes_unref (build->spirv);
  g_bytes_unref (build->formats);
  g_free (build);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Build, build_free)

static void
variant_free (gpointer data)
{
  GstGpuVariant *variant = data;

  g_ptr_array_unref (variant->builds);
  gst_gpu_code_free (variant->kernel);
  g_clear_pointer (&variant->key, g_bytes_unref);
  g_free (variant);
}

GstGpuProgram *
gst_gpu_program_new (GstGpuDevice *device, GstGpuShader *shader, GError **error)
{
  g_autoptr (GstGpuProgram) self = g_rc_box_new0 (GstGpuProgram);

  self->device = device;
  self->shader = gst_gpu_shader_ref (shader);
  self->variants = g_ptr_array_new_with_free_func (variant_free);
  self->descriptors = g_new0 (GstGpuDescriptors *, shader->n_passes);
  for (guint pass = 0; pass < shader->n_passes; pass++) {
    self->descriptors[pass] = describe_pass (device, shader, &shader->passes[pass], error);
    if (!self->descriptors[pass])
      return NULL;
  }
  return g_steal_pointer (&self);
}

static void
program_clear (gpointer data)
{
  GstGpuProgram *self = data;

  g_ptr_array_unref (self->variants);
  for (guint pass = 0; pass < self->shader->n_passes; pass++)
    g_clear_pointer (&self->descriptors[pass], gst_gpu_descriptors_free);
  g_free (self->descriptors);
  gst_gpu_shader_unref (self->shader);
}

GstGpuProgram *
gst_gpu_program_ref (GstGpuProgram *program)
{
  return g_rc_box_acquire (program);
}

void
gst_gpu_program_unref (GstGpuProgram *program)
{
  g_rc_box_release_full (program, program_clear);
}

gboolean
gst_gpu_program_trim (GstGpuProgram *program, GstGpuCommandList *list)
{
  if (program->variants->len <= MAX_PIPELINES_PER_PASS * program->shader->n_passes)
    return FALSE;
  gst_gpu_command_list_wait (list);
  g_ptr_array_set_size (program->variants, 0);
  return TRUE;
}

static GstGpuPipeline *
get_pipeline (GstGpuVariant *variant, GBytes *formats, GError **error)
{
  const GstGpuProgram *program = variant->program;
  const GstGpuCode *kernel = variant->kernel;

  for (guint i = 0; i < variant->builds->len; i++) {
    const Build *build = variant->builds->pdata[i];
    if (build->formats && formats ? g_bytes_equal (build->formats, formats)
                                  : build->formats == formats)
      return build->pipeline;
  }

  g_autoptr (Build) build = g_new0 (Build, 1);
  build->formats = formats ? g_bytes_ref (formats) : NULL;
  build->spirv = formats ? gst_gpu_storage_formats_declare (program->device, program->shader->label,
                               kernel->spirv, formats, error)
                         : g_bytes_ref (kernel->spirv);
  if (!build->spirv)
    return NULL;

  const guint *size = kernel->workgroup_size;
  const GstGpuPipelineCode code = { build->spirv, kernel->entry_point,
    { size[0], size[1], size[2] }, kernel->shared_size, gst_gpu_fold_spirv,
    g_intern_string (program->shader->passes[variant->pass].name) };
  GstGpuPipeline *pipeline = build->pipeline =
      gst_gpu_pipeline_new (program->descriptors[variant->pass], &code, error);
  if (pipeline)
    g_ptr_array_add (variant->builds, g_steal_pointer (&build));
  return pipeline;
}

/* Builds the pipeline now, unless that has to wait for the formats of the images. */
static gboolean
prepare_variant (GstGpuVariant *variant, GError **error)
{
  const GstGpuProgram *program = variant->program;
  const GstGpuCode *kernel = variant->kernel;
  const gchar *label = program->shader->label;

  if (!gst_gpu_capabilities_check (program->device, kernel, label, error))
    return FALSE;
  if (gst_gpu_storage_formats_are_needless (program->device, program->shader, variant->pass))
    return get_pipeline (variant, NULL, error) != NULL;
  return gst_gpu_device_limits_check_workgroup (
      program->device, label, kernel->workgroup_size, kernel->shared_size, error);
}

GstGpuVariant *
gst_gpu_program_get_variant (GstGpuProgram *program, const GstGpuParams *params, guint pass,
    const GstGpuFacts *facts, GError **error)
{
  g_autoptr (GBytes) key = gst_gpu_code_key (params, pass, facts);

  for (guint i = 0; i < program->variants->len; i++) {
    GstGpuVariant *variant = program->variants->pdata[i];
    if (variant->pass == pass && g_bytes_equal (variant->key, key))
      return variant;
  }

  g_autoptr (GstGpuCode) kernel = gst_gpu_code_new (
      params, pass, facts, gst_gpu_capabilities_code_flags (program->device), error);
  if (!kernel)
    return NULL;

  GstGpuVariant *variant = g_new (GstGpuVariant, 1);
  *variant = (GstGpuVariant) { pass, g_steal_pointer (&kernel), program, g_steal_pointer (&key),
    g_ptr_array_new_with_free_func (build_free) };
  if (!prepare_variant (variant, error)) {
    variant_free (variant);
    return NULL;
  }
  g_ptr_array_add (program->variants, variant);
  return variant;
}

void
gst_gpu_program_cover (GstGpuLaunch *launch, const guint64 invocations[3])
{
  for (guint axis = 0; axis < 3; axis++) {
    const guint size = launch->variant->kernel->workgroup_size[axis];
    launch->groups[axis] = (invocations[axis] + size - 1) / size;
  }
}

gboolean
gst_gpu_program_launch (
    const GstGpuLaunch *launch, GstGpuCommandList *list, guint stage, GError **error)
{
  const GstGpuProgram *program = launch->variant->program;
  g_autoptr (GBytes) formats = NULL;

  if (!gst_gpu_storage_formats_choose (program->device, program->shader, launch->variant->pass,
          launch->resources, &formats, error))
    return FALSE;

  GstGpuPipeline *pipeline = get_pipeline (launch->variant, formats, error);
  return pipeline &&
      gst_gpu_pipeline_dispatch (
          pipeline, list, stage, launch->resources, launch->push, launch->groups, error);
}

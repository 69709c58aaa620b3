#include "program.h"

#include "capabilities.h"

#include "../spirv/fold.h"

#define MAX_PIPELINES_PER_PASS 16

G_STATIC_ASSERT (GST_GPU_FOLD_WIDTH == GST_GPU_MAX_GROUPS);

struct _GstGpuProgram {
  GstGpuDevice *device;
  GstGpuShader *shader;
  /* One for each pass. */
  GstGpuDescriptors **descriptors;
  GPtrArray *variants;
};

static GstGpuDescriptors *
describe_pass (
    GstGpuDevice *device, const GstGpuShader *shader, const GstGpuPass *pass, GError **error)
{
  g_autofree GstGpuDescriptorSlot *slots = g_new (GstGpuDescriptorSlot, pass->n_slots);

  for (guint i = 0; i < pass->n_slots; i++) {
    const GstGpuSlot *slot = &pass->slots[i];
    const GstGpuBinding *binding = &shader->bindings[slot->index];

    slots[i] = (GstGpuDescriptorSlot) { slot->set, slot->binding, binding->kind,
      slot->writes ? GST_GPU_WRITE : GST_GPU_READ, slot->filters && !binding->integer,
      slot->index, binding->name };
  }
  return gst_gpu_descriptors_new (
      device, &(GstGpuInterface) { shader->label, slots, pass->n_slots, pass->push_size }, error);
}

static void
variant_free (gpointer data)
{
  GstGpuVariant *variant = data;

  gst_gpu_pipeline_free (variant->pipeline);
  gst_gpu_kernel_free (variant->kernel);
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

GstGpuVariant *
gst_gpu_program_get_variant (GstGpuProgram *program, const GstGpuParams *params, guint pass,
    const GstGpuFacts *facts, GError **error)
{
  g_autoptr (GBytes) key = gst_gpu_kernel_key (params, pass, facts);

  for (guint i = 0; i < program->variants->len; i++) {
    GstGpuVariant *variant = program->variants->pdata[i];
    if (variant->pass == pass && g_bytes_equal (variant->key, key))
      return variant;
  }

  g_autoptr (GstGpuKernel) kernel = gst_gpu_kernel_new (
      params, pass, facts, gst_gpu_capabilities_kernel_flags (program->device), error);
  if (!kernel ||
      !gst_gpu_capabilities_check (program->device, kernel, program->shader->label, error))
    return NULL;

  const guint *size = kernel->workgroup_size;
  const GstGpuPipelineCode code = { kernel->spirv, kernel->entry_point,
    { size[0], size[1], size[2] }, kernel->shared_size, gst_gpu_fold_spirv };
  GstGpuPipeline *pipeline = gst_gpu_pipeline_new (program->descriptors[pass], &code, error);
  if (!pipeline)
    return NULL;

  GstGpuVariant *variant = g_new (GstGpuVariant, 1);
  *variant = (GstGpuVariant) { pass, g_steal_pointer (&kernel), g_steal_pointer (&key), pipeline };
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
  return gst_gpu_pipeline_dispatch (launch->variant->pipeline, list, stage, launch->resources,
      launch->push, launch->groups, error);
}

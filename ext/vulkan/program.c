#include "program.h"

#include "media.h"
#include "spirv/fold.h"
#include "support.h"

#define MAX_PIPELINES_PER_PASS 16

struct _GstGpuProgram {
  GstGpuDevice *device;
  GstGpuShader *shader;
  /* One for each pass. */
  GstGpuDescriptors **descriptors;
  GPtrArray *pipelines;
};

GstGpuProgram *
gst_gpu_program_new (GstGpuDevice *device, GstGpuShader *shader, GError **error)
{
  g_autoptr (GstGpuProgram) self = g_rc_box_new0 (GstGpuProgram);

  self->device = device;
  self->shader = gst_gpu_shader_ref (shader);
  self->pipelines = g_ptr_array_new ();
  self->descriptors = g_new0 (GstGpuDescriptors *, shader->n_passes);
  for (guint pass = 0; pass < shader->n_passes; pass++) {
    self->descriptors[pass] = gst_gpu_descriptors_new (device, shader, pass, error);
    if (!self->descriptors[pass])
      return NULL;
  }
  return g_steal_pointer (&self);
}

static void
drop_pipelines (GstGpuProgram *self)
{
  for (guint i = 0; i < self->pipelines->len; i++) {
    GstGpuPipeline *pipeline = self->pipelines->pdata[i];
    vkDestroyPipeline (self->device->handle, pipeline->plain, NULL);
    vkDestroyPipeline (self->device->handle, pipeline->folded, NULL);
    gst_gpu_kernel_free (pipeline->kernel);
    g_clear_pointer (&pipeline->key, g_bytes_unref);
    g_free (pipeline);
  }
  g_ptr_array_set_size (self->pipelines, 0);
}

static void
program_clear (gpointer data)
{
  GstGpuProgram *self = data;

  drop_pipelines (self);
  for (guint pass = 0; pass < self->shader->n_passes; pass++)
    g_clear_pointer (&self->descriptors[pass], gst_gpu_descriptors_free);
  g_free (self->descriptors);
  g_ptr_array_unref (self->pipelines);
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
gst_gpu_program_trim (GstGpuProgram *program, GstGpuScript *script)
{
  if (program->pipelines->len <= MAX_PIPELINES_PER_PASS * program->shader->n_passes)
    return FALSE;
  gst_gpu_script_wait (script);
  drop_pipelines (program);
  return TRUE;
}

static gboolean
compile (GstGpuProgram *self, guint pass, const GstGpuKernel *kernel, gboolean folded,
    VkPipeline *pipeline, GError **error)
{
  g_autoptr (GBytes) spirv = folded ? gst_gpu_fold_spirv (kernel->spirv, kernel->workgroup_size)
                                    : g_bytes_ref (kernel->spirv);
  const VkShaderModuleCreateInfo module_info = {
    .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
    .codeSize = g_bytes_get_size (spirv),
    .pCode = g_bytes_get_data (spirv, NULL),
  };
  VkComputePipelineCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    .flags = folded ? VK_PIPELINE_CREATE_DISPATCH_BASE_BIT : 0,
    .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
    .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
    .stage.pName = kernel->entry_point,
    .layout = gst_gpu_descriptors_get_layout (self->descriptors[pass]),
  };
  VkDevice device = self->device->handle;

  const gboolean compiled =
      GST_GPU_VK (error, vkCreateShaderModule, device, &module_info, NULL, &info.stage.module) &&
      GST_GPU_VK (
          error, vkCreateComputePipelines, device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
  vkDestroyShaderModule (device, info.stage.module, NULL);
  if (!compiled)
    g_prefix_error (error, "%s: ", self->shader->label);
  return compiled;
}

GstGpuPipeline *
gst_gpu_program_get_pipeline (GstGpuProgram *program, const GstGpuParams *params, guint pass,
    const GstGpuFacts *facts, GError **error)
{
  g_autoptr (GBytes) key = gst_gpu_kernel_key (params, pass, facts);

  for (guint i = 0; i < program->pipelines->len; i++) {
    GstGpuPipeline *pipeline = program->pipelines->pdata[i];
    if (pipeline->pass == pass && g_bytes_equal (pipeline->key, key))
      return pipeline;
  }

  g_autoptr (GstGpuKernel) kernel = gst_gpu_kernel_new (
      params, pass, facts, gst_gpu_support_kernel_flags (program->device), error);
  VkPipeline handle;
  if (!kernel || !gst_gpu_support_check (program->device, kernel, program->shader->label, error) ||
      !compile (program, pass, kernel, FALSE, &handle, error))
    return NULL;

  GstGpuPipeline *pipeline = g_new0 (GstGpuPipeline, 1);
  pipeline->pass = pass;
  pipeline->kernel = g_steal_pointer (&kernel);
  pipeline->key = g_steal_pointer (&key);
  pipeline->plain = handle;
  g_ptr_array_add (program->pipelines, pipeline);
  return pipeline;
}

void
gst_gpu_launch_cover (GstGpuLaunch *launch, const guint64 invocations[3])
{
  for (guint axis = 0; axis < 3; axis++) {
    const guint size = launch->pipeline->kernel->workgroup_size[axis];
    launch->groups[axis] = (invocations[axis] + size - 1) / size;
  }
}

static gboolean
check_groups (
    const GstGpuProgram *self, const GstGpuLaunch *launch, gboolean *folded, GError **error)
{
  const guint32 *most = self->device->properties.limits.maxComputeWorkGroupCount;
  const guint64 *groups = launch->groups;

  if (groups[0] > (G_MAXUINT32 + 1ULL) / launch->pipeline->kernel->workgroup_size[0])
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s would need more than 2^32 invocations. Send smaller buffers, as arrayparse does with "
        "rows-per-buffer",
        self->shader->label);

  *folded = groups[0] > most[0] && groups[1] == 1 && groups[2] == 1 &&
      groups[0] / GST_GPU_FOLD_WIDTH < GST_GPU_FOLD_WIDTH;
  if (!*folded && (groups[0] > most[0] || groups[1] > most[1] || groups[2] > most[2]))
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s would need %" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT
        " workgroups, but %s takes %ux%ux%u. Use a larger or a one-dimensional workgroup",
        self->shader->label, groups[0], groups[1], groups[2], self->device->properties.deviceName,
        most[0], most[1], most[2]);
  return TRUE;
}

static gboolean
check_ranges (const GstGpuProgram *self, const GstGpuLaunch *launch, GError **error)
{
  const GstGpuPass *pass = &self->shader->passes[launch->pipeline->pass];

  for (guint i = 0; i < pass->n_slots; i++) {
    const guint index = pass->slots[i].index;
    if (!gst_gpu_support_check_range (self->device, self->shader->label,
            self->shader->bindings[index].name, launch->resources[index].size, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_gpu_program_launch (GstGpuProgram *program, const GstGpuLaunch *launch, GstGpuScript *script,
    guint stage, GError **error)
{
  GstGpuPipeline *pipeline = launch->pipeline;
  const guint pass = pipeline->pass;
  GstGpuDispatch dispatch = { .groups = {
                                  launch->groups[0], launch->groups[1], launch->groups[2] } };

  if (launch->groups[0] == 0 || launch->groups[1] == 0 || launch->groups[2] == 0)
    return TRUE;
  if (!check_ranges (program, launch, error) ||
      !check_groups (program, launch, &dispatch.folded, error))
    return FALSE;
  if (dispatch.folded && !pipeline->folded &&
      !compile (program, pass, pipeline->kernel, TRUE, &pipeline->folded, error))
    return FALSE;
  if (!gst_gpu_descriptors_bind (program->descriptors[pass], launch->resources, &dispatch, error))
    return FALSE;

  const GstGpuPass *uses = &program->shader->passes[pass];
  for (guint i = 0; i < uses->n_slots; i++) {
    const GstGpuImage *image = launch->resources[uses->slots[i].index].image;
    if (image)
      gst_gpu_script_use_image (script, image);
  }
  dispatch.pipeline = dispatch.folded ? pipeline->folded : pipeline->plain;
  gst_gpu_script_dispatch (script, stage, &dispatch, launch->push, uses->push_size);
  return TRUE;
}

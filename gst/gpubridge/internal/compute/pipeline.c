#include "pipeline.h"

#include "devicelimits.h"

struct _GstGpuPipeline {
  GstGpuDescriptors *descriptors;
  GstGpuPipelineCode code;
  VkPipeline plain;
  /* Made when first needed. */
  VkPipeline folded;
};

static gboolean
compile (GstGpuPipeline *self, gboolean folded, GError **error)
{
  g_autoptr (GBytes) spirv = folded ? self->code.fold (self->code.spirv, self->code.workgroup_size)
                                    : g_bytes_ref (self->code.spirv);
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
    .stage.pName = self->code.entry_point,
    .layout = self->descriptors->layout,
  };
  VkDevice device = self->descriptors->device->handle;

  const gboolean compiled =
      GST_GPU_VK (error, vkCreateShaderModule, device, &module_info, NULL, &info.stage.module) &&
      GST_GPU_VK (error, vkCreateComputePipelines, device, VK_NULL_HANDLE, 1, &info, NULL,
          folded ? &self->folded : &self->plain);
  vkDestroyShaderModule (device, info.stage.module, NULL);
  if (!compiled)
    g_prefix_error (error, "%s: ", self->descriptors->interface.label);
  return compiled;
}

GstGpuPipeline *
gst_gpu_pipeline_new (
    GstGpuDescriptors *descriptors, const GstGpuPipelineCode *code, GError **error)
{
  GstGpuPipeline pipeline = { .descriptors = descriptors, .code = *code };

  if (!gst_gpu_device_limits_check_workgroup (descriptors->device, descriptors->interface.label,
          code->workgroup_size, code->shared_size, error) ||
      !compile (&pipeline, FALSE, error))
    return NULL;
  return g_memdup2 (&pipeline, sizeof pipeline);
}

void
gst_gpu_pipeline_free (GstGpuPipeline *pipeline)
{
  vkDestroyPipeline (pipeline->descriptors->device->handle, pipeline->plain, NULL);
  vkDestroyPipeline (pipeline->descriptors->device->handle, pipeline->folded, NULL);
  g_free (pipeline);
}

gboolean
gst_gpu_pipeline_dispatch (GstGpuPipeline *pipeline, GstGpuCommandList *list, guint stage,
    const GstGpuResource *resources, gconstpointer push, const guint64 groups[3], GError **error)
{
  const GstGpuDevice *device = pipeline->descriptors->device;
  const GstGpuInterface *interface = &pipeline->descriptors->interface;
  GstGpuDispatch dispatch = {
    .name = pipeline->code.name,
    .groups = { groups[0], groups[1], groups[2] },
    .folded = pipeline->code.fold &&
        groups[0] > device->properties.limits.maxComputeWorkGroupCount[0] && groups[1] == 1 &&
        groups[2] == 1 && groups[0] / GST_GPU_MAX_GROUPS < GST_GPU_MAX_GROUPS,
  };

  if (groups[0] == 0 || groups[1] == 0 || groups[2] == 0)
    return TRUE;
  for (guint i = 0; i < interface->n_slots; i++) {
    const GstGpuDescriptorSlot *slot = &interface->slots[i];

    if (!gst_gpu_device_limits_check_range (
            device, interface->label, slot->name, resources[slot->resource].size, error))
      return FALSE;
  }
  if (groups[0] > (G_MAXUINT32 + 1ULL) / pipeline->code.workgroup_size[0])
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s would need more than 2^32 invocations. Send smaller buffers, as arrayparse does with "
        "rows-per-buffer",
        interface->label);
  if (dispatch.folded
          ? !pipeline->folded && !compile (pipeline, TRUE, error)
          : !gst_gpu_device_limits_check_groups (device, interface->label, groups, error))
    return FALSE;
  if (!gst_gpu_descriptors_bind (pipeline->descriptors, resources, list, &dispatch, error))
    return FALSE;

  dispatch.pipeline = dispatch.folded ? pipeline->folded : pipeline->plain;
  gst_gpu_command_list_dispatch (list, stage, &dispatch, push, interface->push_size);
  return TRUE;
}

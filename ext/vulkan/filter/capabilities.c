#include "capabilities.h"

#include "../spirv/module.h"

/* What a capability needs, by Vulkan's name for it. */
typedef struct {
  gboolean is_there;
  const gchar *name;
} Need;

#define FEATURE(version, name) ((Need) { features->version.name, #name })
#define SUBGROUP(operation) \
  ((Need) { (features->subgroup_operations & VK_SUBGROUP_FEATURE_##operation##_BIT) != 0, \
      "VK_SUBGROUP_FEATURE_" #operation "_BIT" })

GstGpuCodeFlags
gst_gpu_capabilities_code_flags (GstGpuDevice *device)
{
  return GST_GPU_CODE_ANY_FORMAT |
      (device->features.v10.shaderFloat64 ? 0 : GST_GPU_CODE_NO_FLOAT64);
}

static Need
find_need (const GstGpuFeatures *features, guint32 capability)
{
  switch (capability) {
    case SpvCapabilityFloat64:
      return FEATURE (v10, shaderFloat64);
    case SpvCapabilityInt64:
      return FEATURE (v10, shaderInt64);
    case SpvCapabilityInt16:
      return FEATURE (v10, shaderInt16);
    case SpvCapabilityImageGatherExtended:
      return FEATURE (v10, shaderImageGatherExtended);
    case SpvCapabilityMinLod:
      return FEATURE (v10, shaderResourceMinLod);
    case SpvCapabilitySparseResidency:
      return FEATURE (v10, shaderResourceResidency);
    case SpvCapabilityStorageBuffer16BitAccess:
      return FEATURE (v11, storageBuffer16BitAccess);
    case SpvCapabilityUniformAndStorageBuffer16BitAccess:
      return FEATURE (v11, uniformAndStorageBuffer16BitAccess);
    case SpvCapabilityStoragePushConstant16:
      return FEATURE (v11, storagePushConstant16);
    case SpvCapabilityVariablePointers:
      return FEATURE (v11, variablePointers);
    case SpvCapabilityVariablePointersStorageBuffer:
      return FEATURE (v11, variablePointersStorageBuffer);
    case SpvCapabilityFloat16:
      return FEATURE (v12, shaderFloat16);
    case SpvCapabilityInt8:
      return FEATURE (v12, shaderInt8);
    case SpvCapabilityInt64Atomics:
      return FEATURE (v12, shaderBufferInt64Atomics);
    case SpvCapabilityStorageBuffer8BitAccess:
      return FEATURE (v12, storageBuffer8BitAccess);
    case SpvCapabilityUniformAndStorageBuffer8BitAccess:
      return FEATURE (v12, uniformAndStorageBuffer8BitAccess);
    case SpvCapabilityStoragePushConstant8:
      return FEATURE (v12, storagePushConstant8);
    case SpvCapabilityVulkanMemoryModel:
      return FEATURE (v12, vulkanMemoryModel);
    case SpvCapabilityVulkanMemoryModelDeviceScope:
      return FEATURE (v12, vulkanMemoryModelDeviceScope);
    case SpvCapabilityGroupNonUniform:
      return SUBGROUP (BASIC);
    case SpvCapabilityGroupNonUniformVote:
      return SUBGROUP (VOTE);
    case SpvCapabilityGroupNonUniformArithmetic:
      return SUBGROUP (ARITHMETIC);
    case SpvCapabilityGroupNonUniformBallot:
      return SUBGROUP (BALLOT);
    case SpvCapabilityGroupNonUniformShuffle:
      return SUBGROUP (SHUFFLE);
    case SpvCapabilityGroupNonUniformShuffleRelative:
      return SUBGROUP (SHUFFLE_RELATIVE);
    case SpvCapabilityGroupNonUniformClustered:
      return SUBGROUP (CLUSTERED);
    case SpvCapabilityGroupNonUniformQuad:
      return SUBGROUP (QUAD);
    case SpvCapabilityShaderNonUniform:
      return FEATURE (v12, descriptorIndexing);
    case SpvCapabilityDotProduct:
    case SpvCapabilityDotProductInputAll:
    case SpvCapabilityDotProductInput4x8Bit:
    case SpvCapabilityDotProductInput4x8BitPacked:
      return (Need) { features->has_v13, "Vulkan 1.3" };
    default:
      /* The low numbers are SPIR-V's core, where images without a format are a matter for
       * storageformats.h. The rest come with extensions, and none is enabled. */
      return (Need) { capability < 1024, "an extension" };
  }
}

/* One capability covers 64-bit atomics wherever they are, but Vulkan has a feature for each place.
 */
static gboolean
has_wide_shared_atomics (GBytes *spirv)
{
  g_autoptr (Module) module = module_new (spirv);

  MODULE_FOREACH (module, atomic)
  {
    if (atomic->opcode < SpvOpAtomicLoad || atomic->opcode > SpvOpAtomicXor)
      continue;
    const Instruction *pointer = module_find (module, atomic->words[atomic->result ? 3 : 1]);
    if (module_find (module, pointer->type)->words[2] == SpvStorageClassWorkgroup &&
        module_pointee (module, pointer)->words[2] == 64)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_gpu_capabilities_check (
    GstGpuDevice *device, const GstGpuCode *kernel, const gchar *label, GError **error)
{
  const GstGpuFeatures *features = &device->features;

  for (guint i = 0; i < kernel->capabilities->len; i++) {
    const guint32 capability = g_array_index (kernel->capabilities, guint32, i);
    Need need = find_need (features, capability);

    if (capability == SpvCapabilityInt64Atomics && need.is_there &&
        has_wide_shared_atomics (kernel->spirv))
      need = FEATURE (v12, shaderSharedInt64Atomics);
    if (!need.is_there)
      return gst_gpu_fail (error, UNSUPPORTED,
          "%s needs the SPIR-V capability %s (%s), which is not available on %s", label,
          module_capability_name (capability), need.name, device->properties.deviceName);
  }
  return features->v12.scalarBlockLayout || !module_needs_scalar_layout (kernel->spirv) ||
      gst_gpu_fail (error, UNSUPPORTED,
          "%s needs scalarBlockLayout, which is not available on %s. Lay its blocks out as std430",
          label, device->properties.deviceName);
}

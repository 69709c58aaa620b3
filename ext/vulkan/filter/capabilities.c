#include "capabilities.h"

#include "../spirv/module.h"

/* What a capability needs, by Vulkan's name for it. */
typedef struct {
  gboolean is_there;
  const gchar *name;
} Need;

#define FEATURE(version, name) ((Need) { features->version.name, #name })
#define EXTENSION(extension, name) ((Need) { device->extensions.extension.name, #name })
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
find_need (const GstGpuDevice *device, guint32 capability)
{
  const GstGpuFeatures *features = &device->features;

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
    case SpvCapabilityShaderClockKHR:
      return EXTENSION (clock, shaderDeviceClock);
    case SpvCapabilityAtomicFloat16AddEXT:
    case SpvCapabilityAtomicFloat32AddEXT:
    case SpvCapabilityAtomicFloat64AddEXT:
    case SpvCapabilityAtomicFloat16MinMaxEXT:
    case SpvCapabilityAtomicFloat32MinMaxEXT:
    case SpvCapabilityAtomicFloat64MinMaxEXT:
      /* Each operation is checked by itself. */
      return (Need) { TRUE, NULL };
    default:
      /* The low numbers are SPIR-V's core, where images without a format are a matter for
       * storageformats.h. The rest come with other extensions. */
      return (Need) { capability < 1024, "an extension that gst-gpubridge does not enable" };
  }
}

#define FLOAT_ATOMICS(place) \
  { \
    { EXTENSION (atomic_float2, shader##place##Float16Atomics), \
        EXTENSION (atomic_float2, shader##place##Float16AtomicAdd), \
        EXTENSION (atomic_float2, shader##place##Float16AtomicMinMax) }, \
    { EXTENSION (atomic_float, shader##place##Float32Atomics), \
        EXTENSION (atomic_float, shader##place##Float32AtomicAdd), \
        EXTENSION (atomic_float2, shader##place##Float32AtomicMinMax) }, \
    { EXTENSION (atomic_float, shader##place##Float64Atomics), \
        EXTENSION (atomic_float, shader##place##Float64AtomicAdd), \
        EXTENSION (atomic_float2, shader##place##Float64AtomicMinMax) }, \
  }

/* One capability covers atomics wherever they are, but Vulkan has a feature for each place. */
static Need
find_atomic_need (const GstGpuDevice *device, const Module *module, const Instruction *atomic)
{
  const GstGpuFeatures *features = &device->features;
  const Instruction *pointer = module_find (module, module_atomic_pointer (atomic));
  const Instruction *type = module_pointee (module, pointer);
  const guint32 place = module_find (module, pointer->type)->words[2], bits = type->words[2];

  if (type->opcode == SpvOpTypeInt && bits < 64)
    return (Need) { TRUE, NULL };
  if (type->opcode == SpvOpTypeInt)
    return place == SpvStorageClassWorkgroup ? FEATURE (v12, shaderSharedInt64Atomics)
                                             : FEATURE (v12, shaderBufferInt64Atomics);

  const Need in_memory[2][3][3] = { FLOAT_ATOMICS (Buffer), FLOAT_ATOMICS (Shared) };
  const Need in_images[3] = { EXTENSION (atomic_float, shaderImageFloat32Atomics),
    EXTENSION (atomic_float, shaderImageFloat32AtomicAdd),
    EXTENSION (atomic_float2, shaderImageFloat32AtomicMinMax) };
  const guint operation = atomic->opcode <= SpvOpAtomicXor ? 0
      : atomic->opcode == SpvOpAtomicFAddEXT               ? 1
                                                           : 2;
  return place == SpvStorageClassImage
      ? in_images[operation]
      : in_memory[place == SpvStorageClassWorkgroup][MIN (bits / 32, 2)][operation];
}

static gboolean
check_atomics (const GstGpuDevice *device, GBytes *spirv, const gchar *label, GError **error)
{
  g_autoptr (Module) module = module_new (spirv);

  MODULE_FOREACH (module, atomic)
  {
    if (!module_atomic_pointer (atomic))
      continue;
    const Need need = find_atomic_need (device, module, atomic);
    if (!need.is_there)
      return gst_gpu_fail (error, UNSUPPORTED,
          "%s needs %s, which is not available on %s%s. Use atomics on 32-bit integers instead",
          label, need.name, device->properties.deviceName,
          device->is_own ? "" : " as another element or the application has opened it");
  }
  return TRUE;
}

gboolean
gst_gpu_capabilities_check (
    GstGpuDevice *device, const GstGpuCode *kernel, const gchar *label, GError **error)
{
  const GstGpuFeatures *features = &device->features;

  if (!check_atomics (device, kernel->spirv, label, error))
    return FALSE;
  for (guint i = 0; i < kernel->capabilities->len; i++) {
    const guint32 capability = g_array_index (kernel->capabilities, guint32, i);
    const Need need = find_need (device, capability);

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

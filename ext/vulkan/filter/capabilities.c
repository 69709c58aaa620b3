#include "capabilities.h"

#include "../spirv/module.h"
#include <spirv_cross_c.h>

typedef struct {
  VkPhysicalDeviceFeatures2 v10;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  gboolean has_v13;
} Features;

static void
get_features (GstGpuDevice *device, Features *features)
{
  *features = (Features) {
    .v10 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features->v11 },
    .v11 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .pNext = &features->v12 },
    .v12 = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES },
    .has_v13 = device->properties.apiVersion >= VK_API_VERSION_1_3,
  };
  vkGetPhysicalDeviceFeatures2 (device->physical, &features->v10);
}

GstGpuKernelFlags
gst_gpu_capabilities_kernel_flags (GstGpuDevice *device)
{
  Features features;

  get_features (device, &features);
  return features.v10.features.shaderStorageImageWriteWithoutFormat ? GST_GPU_KERNEL_ANY_FORMAT : 0;
}

static gboolean
has_capability (const Features *features, guint32 capability)
{
  const VkPhysicalDeviceFeatures *v10 = &features->v10.features;

  switch (capability) {
    case SpvCapabilityFloat64:
      return v10->shaderFloat64;
    case SpvCapabilityInt64:
      return v10->shaderInt64;
    case SpvCapabilityInt16:
      return v10->shaderInt16;
    case SpvCapabilityImageGatherExtended:
      return v10->shaderImageGatherExtended;
    case SpvCapabilityStorageImageWriteWithoutFormat:
      return v10->shaderStorageImageWriteWithoutFormat;
    case SpvCapabilityStorageImageReadWithoutFormat:
      /* From 1.3 on it is a matter of each format. */
      return v10->shaderStorageImageReadWithoutFormat || features->has_v13;
    case SpvCapabilityStorageBuffer16BitAccess:
      return features->v11.storageBuffer16BitAccess;
    case SpvCapabilityUniformAndStorageBuffer16BitAccess:
      return features->v11.uniformAndStorageBuffer16BitAccess;
    case SpvCapabilityStoragePushConstant16:
      return features->v11.storagePushConstant16;
    case SpvCapabilityVariablePointers:
      return features->v11.variablePointers;
    case SpvCapabilityVariablePointersStorageBuffer:
      return features->v11.variablePointersStorageBuffer;
    case SpvCapabilityFloat16:
      return features->v12.shaderFloat16;
    case SpvCapabilityInt8:
      return features->v12.shaderInt8;
    case SpvCapabilityInt64Atomics:
      return features->v12.shaderBufferInt64Atomics;
    case SpvCapabilityStorageBuffer8BitAccess:
      return features->v12.storageBuffer8BitAccess;
    case SpvCapabilityUniformAndStorageBuffer8BitAccess:
      return features->v12.uniformAndStorageBuffer8BitAccess;
    case SpvCapabilityStoragePushConstant8:
      return features->v12.storagePushConstant8;
    case SpvCapabilityVulkanMemoryModel:
      return features->v12.vulkanMemoryModel;
    case SpvCapabilityVulkanMemoryModelDeviceScope:
      return features->v12.vulkanMemoryModelDeviceScope;
    case SpvCapabilityShaderNonUniform:
      return TRUE;
    case SpvCapabilityDotProduct:
    case SpvCapabilityDotProductInputAll:
    case SpvCapabilityDotProductInput4x8Bit:
    case SpvCapabilityDotProductInput4x8BitPacked:
      return features->has_v13;
    default:
      /* The low numbers are SPIR-V's core. The rest come with extensions, and none is enabled. */
      return capability < 1024;
  }
}

gboolean
gst_gpu_capabilities_check (
    GstGpuDevice *device, const GstGpuKernel *kernel, const gchar *label, GError **error)
{
  Features features;

  get_features (device, &features);
  for (guint i = 0; i < kernel->capabilities->len; i++) {
    const guint32 capability = g_array_index (kernel->capabilities, guint32, i);
    if (!has_capability (&features, capability))
      return gst_gpu_fail (error, UNSUPPORTED,
          "%s needs the SPIR-V capability %s, which is not available on %s", label,
          module_capability_name (capability), device->properties.deviceName);
  }
  return TRUE;
}

#include "features.h"

#define NAME(format) [VK_FORMAT_##format] = #format
#define NAMES(bits, kind) \
  NAME (R##bits##_##kind), NAME (R##bits##G##bits##_##kind), \
      NAME (R##bits##G##bits##B##bits##A##bits##_##kind)

static void
read_features (GstGpuFeatures *self, VkPhysicalDevice physical)
{
  VkPhysicalDeviceFeatures2 all = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    .pNext = &self->v11,
  };

  self->v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
  self->v11.pNext = &self->v12;
  self->v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  vkGetPhysicalDeviceFeatures2 (physical, &all);
  self->v10 = all.features;
}

static void
read_properties (GstGpuFeatures *self, VkPhysicalDevice physical)
{
  VkPhysicalDeviceVulkan13Properties v13 = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES,
    .maxBufferSize = G_MAXUINT64,
  };
  VkPhysicalDeviceVulkan11Properties v11 = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
  };
  VkPhysicalDeviceProperties2 all = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
    .pNext = &v11,
  };

  vkGetPhysicalDeviceProperties (physical, &all.properties);
  self->has_v13 = all.properties.apiVersion >= VK_API_VERSION_1_3;
  v11.pNext = self->has_v13 ? &v13 : NULL;
  vkGetPhysicalDeviceProperties2 (physical, &all);

  if (v11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT)
    self->subgroup_operations = v11.subgroupSupportedOperations;
  self->max_allocation = MIN (v11.maxMemoryAllocationSize, v13.maxBufferSize);
}

static void
read_format (GstGpuFeatures *self, VkPhysicalDevice physical, VkFormat format)
{
  VkFormatProperties3 wide = { .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3 };
  VkFormatProperties2 all = {
    .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2,
    .pNext = self->has_v13 ? &wide : NULL,
  };

  vkGetPhysicalDeviceFormatProperties2 (physical, format, &all);
  self->optimal[format] = all.formatProperties.optimalTilingFeatures | wide.optimalTilingFeatures;
  self->linear[format] = all.formatProperties.linearTilingFeatures | wide.linearTilingFeatures;

  /* Before Vulkan 1.3 this is a matter of the whole device. */
  if (!self->has_v13 && self->v10.shaderStorageImageReadWithoutFormat &&
      self->v10.shaderStorageImageWriteWithoutFormat) {
    if (self->optimal[format] & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT)
      self->optimal[format] |= GST_GPU_WITHOUT_FORMAT;
    if (self->linear[format] & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT)
      self->linear[format] |= GST_GPU_WITHOUT_FORMAT;
  }
}

void
gst_gpu_features_init (GstGpuFeatures *features, VkPhysicalDevice physical)
{
  *features = (GstGpuFeatures) { 0 };
  read_features (features, physical);
  read_properties (features, physical);
  for (guint format = VK_FORMAT_UNDEFINED + 1; format <= GST_GPU_LAST_FORMAT; format++)
    read_format (features, physical, format);
}

VkFormatFeatureFlags2
gst_gpu_features_of_format (const GstGpuFeatures *features, VkFormat format, VkImageTiling tiling)
{
  if (format > GST_GPU_LAST_FORMAT)
    return 0;
  return tiling == VK_IMAGE_TILING_OPTIMAL ? features->optimal[format] : features->linear[format];
}

VkFormat
gst_gpu_features_swapped_format (VkFormat format)
{
  if (format == VK_FORMAT_A2R10G10B10_UNORM_PACK32)
    return VK_FORMAT_A2B10G10R10_UNORM_PACK32;
  return format == VK_FORMAT_B8G8R8A8_UNORM ? VK_FORMAT_R8G8B8A8_UNORM : VK_FORMAT_UNDEFINED;
}

gboolean
gst_gpu_features_need_swapped_view (const GstGpuFeatures *features, VkFormat format)
{
  return gst_gpu_features_swapped_format (format) &&
      (gst_gpu_features_of_format (features, format, VK_IMAGE_TILING_OPTIMAL) &
          GST_GPU_WITHOUT_FORMAT) != GST_GPU_WITHOUT_FORMAT;
}

/* Vulkan's own table of names is in another package than its headers. */
const gchar *
gst_gpu_features_format_name (VkFormat format)
{
  static const gchar *const names[] = { NAMES (8, UNORM), NAMES (8, SNORM), NAMES (8, SINT),
    NAMES (8, UINT), NAMES (16, UNORM), NAMES (16, SNORM), NAMES (16, SINT), NAMES (16, UINT),
    NAMES (16, SFLOAT), NAMES (32, SINT), NAMES (32, UINT), NAMES (32, SFLOAT),
    NAME (B8G8R8A8_UNORM), NAME (A2R10G10B10_UNORM_PACK32), NAME (A2B10G10R10_UNORM_PACK32),
    NAME (A2B10G10R10_UINT_PACK32), NAME (R64_UINT), NAME (R64_SINT),
    NAME (B10G11R11_UFLOAT_PACK32) };

  return format < G_N_ELEMENTS (names) && names[format] ? names[format] : "such";
}

/* What makes lavapipe claim no more than a lesser GPU, named by FAKE_CUDA_PROFILE. It only takes
 * away, and only what concerns compute shaders. The validation layer, which lies above, then holds
 * the product to the rest.
 *
 * The facts are Mesa's: anv_physical_device.c, anv_formats.c, isl_format.c and intel_device_info.c
 * for Intel; v3dv_device.c, v3dv_formats.c, v3dvx_formats.c and the limits' headers for V3D. */
#include "layer.h"

#define READ_WITHOUT_FORMAT VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT
#define WRITE_WITHOUT_FORMAT VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT
#define SAMPLED VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT
#define FILTERED VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT
#define STORAGE VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT
#define RENDERED \
  (VK_FORMAT_FEATURE_2_BLIT_DST_BIT | VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | \
      VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT)
#define EVERYTHING (~(VkFormatFeatureFlags2) 0)

/* The formats of one, two and four channels. */
#define FAMILY(bits, kind) \
  VK_FORMAT_R##bits##_##kind : case VK_FORMAT_R##bits##G##bits##_##kind: \
  case VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##kind
#define FIND(chain, type) ((gpointer) layer_find_struct (chain, VK_STRUCTURE_TYPE_##type))
#define BENEATH(handle, name) ((PFN_##name) layer_driver_function (handle, #name))
#define LOWER(limit, most) ((limit) = MIN (limit, most))

typedef enum {
  NONE,
  /* Skylake to Comet Lake. */
  GEN9,
  /* Tiger Lake to Raptor Lake. */
  GEN12,
  /* V3D 4.2, of the Raspberry Pi 4. */
  V3D,
} Profile;

static Profile
get_profile (void)
{
  static const gchar *const names[] = { [GEN9] = "gen9", [GEN12] = "gen12", [V3D] = "v3d" };
  const gchar *name = g_getenv ("FAKE_CUDA_PROFILE");

  for (Profile profile = GEN9; name && profile <= V3D; profile++) {
    if (g_str_equal (name, names[profile]))
      return profile;
  }
  if (name)
    g_error ("FAKE_CUDA_PROFILE must be gen9, gen12 or v3d");
  return NONE;
}

gboolean
layer_has_profile (void)
{
  return get_profile () != NONE;
}

gboolean
layer_profile_hides (const gchar *extension)
{
  static const gchar *const not_on_v3d[] = { "VK_EXT_descriptor_buffer",
    "VK_EXT_descriptor_indexing", "VK_EXT_external_memory_host", "VK_EXT_host_image_copy",
    "VK_EXT_robustness2", "VK_EXT_scalar_block_layout", "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_atomic_float2", "VK_EXT_shader_subgroup_ballot", "VK_EXT_shader_subgroup_vote",
    "VK_KHR_maintenance6", "VK_KHR_push_descriptor", "VK_KHR_shader_atomic_int64",
    "VK_KHR_shader_float16_int8", "VK_KHR_shader_subgroup_rotate", NULL };

  return get_profile () == V3D && g_strv_contains (not_on_v3d, extension);
}

static void
layer_vkGetPhysicalDeviceFeatures (VkPhysicalDevice physical, VkPhysicalDeviceFeatures *features)
{
  const Profile profile = get_profile ();

  BENEATH (physical, vkGetPhysicalDeviceFeatures) (physical, features);
  features->shaderFloat64 &= profile == GEN9;
  features->shaderStorageImageMultisample = VK_FALSE;
  if (profile == V3D) {
    features->shaderStorageImageWriteWithoutFormat = VK_FALSE;
    features->shaderInt64 = features->shaderInt16 = VK_FALSE;
    features->shaderResourceMinLod = features->shaderResourceResidency = VK_FALSE;
  } else {
    features->shaderStorageImageReadWithoutFormat = VK_FALSE;
  }
}

static void
layer_vkGetPhysicalDeviceFeatures2 (VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *all)
{
  VkPhysicalDeviceVulkan11Features *v11 = FIND (all, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  VkPhysicalDeviceVulkan12Features *v12 = FIND (all, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  const gboolean is_v3d = get_profile () == V3D;

  BENEATH (physical, vkGetPhysicalDeviceFeatures2) (physical, all);
  layer_vkGetPhysicalDeviceFeatures (physical, &all->features);
  if (v11 && is_v3d)
    v11->variablePointers = VK_FALSE;
  if (v12)
    v12->shaderSharedInt64Atomics = VK_FALSE;
  if (v12 && is_v3d) {
    v12->shaderFloat16 = v12->shaderInt8 = v12->shaderBufferInt64Atomics = VK_FALSE;
    v12->scalarBlockLayout = v12->descriptorIndexing = VK_FALSE;
  }
}

static void
lower_to_v3d (VkPhysicalDeviceProperties *properties)
{
  VkPhysicalDeviceLimits *limits = &properties->limits;

  LOWER (properties->apiVersion, VK_API_VERSION_1_3);
  LOWER (limits->maxImageDimension2D, 4096);
  LOWER (limits->maxStorageBufferRange, 1U << 30);
  LOWER (limits->maxPushConstantsSize, 128);
  LOWER (limits->maxPerStageDescriptorSamplers, 24);
  LOWER (limits->maxPerStageDescriptorUniformBuffers, 16);
  LOWER (limits->maxPerStageDescriptorStorageBuffers, 8);
  LOWER (limits->maxPerStageDescriptorSampledImages, 16);
  LOWER (limits->maxPerStageDescriptorStorageImages, 4);
  LOWER (limits->maxPerStageResources, 128);
  LOWER (limits->maxComputeSharedMemorySize, 16384);
  LOWER (limits->maxComputeWorkGroupInvocations, 256);
  for (guint axis = 0; axis < 3; axis++)
    LOWER (limits->maxComputeWorkGroupSize[axis], 256);
}

static void
layer_vkGetPhysicalDeviceProperties (
    VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
  BENEATH (physical, vkGetPhysicalDeviceProperties) (physical, properties);
  g_snprintf (properties->deviceName, sizeof properties->deviceName, "llvmpipe as %s",
      g_getenv ("FAKE_CUDA_PROFILE"));
  LOWER (properties->limits.maxImageDimension2D, 16384);
  LOWER (properties->limits.maxComputeWorkGroupInvocations, 1024);
  for (guint axis = 0; axis < 3; axis++)
    LOWER (properties->limits.maxComputeWorkGroupCount[axis], 65535);
  if (get_profile () == V3D)
    lower_to_v3d (properties);
}

static void
layer_vkGetPhysicalDeviceProperties2 (VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *all)
{
  VkPhysicalDeviceVulkan11Properties *v11 = FIND (all, PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  VkPhysicalDeviceVulkan13Properties *v13 = FIND (all, PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  VkPhysicalDeviceSubgroupProperties *subgroup = FIND (all, PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);

  BENEATH (physical, vkGetPhysicalDeviceProperties2) (physical, all);
  layer_vkGetPhysicalDeviceProperties (physical, &all->properties);
  if (get_profile () != V3D)
    return;
  if (v11) {
    v11->subgroupSupportedOperations &= VK_SUBGROUP_FEATURE_BASIC_BIT;
    LOWER (v11->maxMemoryAllocationSize, 1U << 30);
  }
  if (v13)
    LOWER (v13->maxBufferSize, 1U << 30);
  if (subgroup)
    subgroup->supportedOperations &= VK_SUBGROUP_FEATURE_BASIC_BIT;
}

/* A read without a format is a "typed read", which the hardware gained format by format. */
static VkFormatFeatureFlags2
hidden_on_intel (VkFormat format)
{
  switch (format) {
    case FAMILY (8, SINT):
    case FAMILY (8, UINT):
    case FAMILY (16, SINT):
    case FAMILY (16, UINT):
    case FAMILY (16, SFLOAT):
    case FAMILY (32, SINT):
    case FAMILY (32, UINT):
    case FAMILY (32, SFLOAT):
      return 0;
    case FAMILY (8, UNORM):
    case FAMILY (8, SNORM):
    case FAMILY (16, UNORM):
    case FAMILY (16, SNORM):
      return get_profile () == GEN9 ? READ_WITHOUT_FORMAT : 0;
    default:
      return READ_WITHOUT_FORMAT;
  }
}

static VkFormatFeatureFlags2
hidden_on_v3d (VkFormat format, VkImageTiling tiling)
{
  VkFormatFeatureFlags2 hidden = WRITE_WITHOUT_FORMAT;

  if (tiling != VK_IMAGE_TILING_OPTIMAL)
    hidden |= SAMPLED | FILTERED | STORAGE | READ_WITHOUT_FORMAT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;
  switch (format) {
    case FAMILY (32, SFLOAT):
      return hidden | FILTERED;
    /* Newer releases of the driver render to the 16-bit ones. */
    case FAMILY (8, SNORM):
    case FAMILY (16, UNORM):
    case FAMILY (16, SNORM):
      return hidden | RENDERED;
    case VK_FORMAT_R8G8B8_UNORM ... VK_FORMAT_B8G8R8_SRGB:
    case VK_FORMAT_R16G16B16_UNORM ... VK_FORMAT_R16G16B16_SFLOAT:
    case VK_FORMAT_R64_UINT ... VK_FORMAT_R64G64B64A64_SFLOAT:
      return EVERYTHING;
    default:
      return hidden;
  }
}

static VkFormatFeatureFlags2
hidden_features (VkFormat format, VkImageTiling tiling)
{
  return get_profile () == V3D ? hidden_on_v3d (format, tiling) : hidden_on_intel (format);
}

static void
layer_vkGetPhysicalDeviceFormatProperties (
    VkPhysicalDevice physical, VkFormat format, VkFormatProperties *properties)
{
  BENEATH (physical, vkGetPhysicalDeviceFormatProperties) (physical, format, properties);
  properties->linearTilingFeatures &= ~hidden_features (format, VK_IMAGE_TILING_LINEAR);
  properties->optimalTilingFeatures &= ~hidden_features (format, VK_IMAGE_TILING_OPTIMAL);
}

static void
layer_vkGetPhysicalDeviceFormatProperties2 (
    VkPhysicalDevice physical, VkFormat format, VkFormatProperties2 *all)
{
  VkFormatProperties3 *wide = FIND (all, FORMAT_PROPERTIES_3);

  BENEATH (physical, vkGetPhysicalDeviceFormatProperties2) (physical, format, all);
  layer_vkGetPhysicalDeviceFormatProperties (physical, format, &all->formatProperties);
  if (wide) {
    wide->linearTilingFeatures &= ~hidden_features (format, VK_IMAGE_TILING_LINEAR);
    wide->optimalTilingFeatures &= ~hidden_features (format, VK_IMAGE_TILING_OPTIMAL);
  }
}

static VkResult
restrict_image (VkFormat format, VkImageTiling tiling, VkImageUsageFlags usage,
    VkImageFormatProperties *properties)
{
  const guint32 side = get_profile () == V3D ? 4096 : 16384;
  const VkFormatFeatureFlags2 needed = (usage & VK_IMAGE_USAGE_SAMPLED_BIT ? SAMPLED : 0) |
      (usage & VK_IMAGE_USAGE_STORAGE_BIT ? STORAGE : 0) |
      (usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT ? RENDERED : 0);

  LOWER (properties->maxExtent.width, side);
  LOWER (properties->maxExtent.height, side);
  return needed & hidden_features (format, tiling) ? VK_ERROR_FORMAT_NOT_SUPPORTED : VK_SUCCESS;
}

static VkResult
layer_vkGetPhysicalDeviceImageFormatProperties (VkPhysicalDevice physical, VkFormat format,
    VkImageType type, VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
    VkImageFormatProperties *properties)
{
  const VkResult result = BENEATH (physical, vkGetPhysicalDeviceImageFormatProperties) (
      physical, format, type, tiling, usage, flags, properties);

  return result == VK_SUCCESS ? restrict_image (format, tiling, usage, properties) : result;
}

static VkResult
layer_vkGetPhysicalDeviceImageFormatProperties2 (VkPhysicalDevice physical,
    const VkPhysicalDeviceImageFormatInfo2 *info, VkImageFormatProperties2 *all)
{
  const VkResult result =
      BENEATH (physical, vkGetPhysicalDeviceImageFormatProperties2) (physical, info, all);

  return result == VK_SUCCESS
      ? restrict_image (info->format, info->tiling, info->usage, &all->imageFormatProperties)
      : result;
}

const LayerHook layer_profile_hooks[] = {
  HOOK (vkGetPhysicalDeviceFeatures),
  HOOK (vkGetPhysicalDeviceFeatures2),
  HOOK (vkGetPhysicalDeviceFormatProperties),
  HOOK (vkGetPhysicalDeviceFormatProperties2),
  HOOK (vkGetPhysicalDeviceImageFormatProperties),
  HOOK (vkGetPhysicalDeviceImageFormatProperties2),
  HOOK (vkGetPhysicalDeviceProperties),
  HOOK (vkGetPhysicalDeviceProperties2),
  { 0 },
};

#include "shortfalls.h"

#include "report.h"

/* Those of the planes of video, and those that temporaries usually declare. */
static const VkFormat formats[] = { VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM,
  VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM,
  VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32_SFLOAT,
  VK_FORMAT_R32G32B32A32_SFLOAT };

static void
add_missing (GString *list, gboolean is_there, const gchar *name)
{
  if (!is_there)
    g_string_append_printf (list, "%s%s", list->len ? ", " : "", name);
}

static void
report_shader_features (const GstGpuFeatures *features, guint index)
{
  g_autoptr (GString) missing = g_string_new (NULL);

#define FEATURE(version, name) add_missing (missing, features->version.name != VK_FALSE, #name)
#define SUBGROUP(name) \
  add_missing (missing, (features->subgroup_operations & VK_SUBGROUP_FEATURE_##name##_BIT) != 0, \
      "VK_SUBGROUP_FEATURE_" #name "_BIT")
  FEATURE (v10, shaderFloat64);
  FEATURE (v12, shaderFloat16);
  FEATURE (v10, shaderInt64);
  FEATURE (v10, shaderInt16);
  FEATURE (v12, shaderInt8);
  FEATURE (v11, storageBuffer16BitAccess);
  FEATURE (v12, storageBuffer8BitAccess);
  FEATURE (v12, shaderBufferInt64Atomics);
  FEATURE (v12, shaderSharedInt64Atomics);
  FEATURE (v12, scalarBlockLayout);
  SUBGROUP (VOTE);
  SUBGROUP (ARITHMETIC);
  SUBGROUP (BALLOT);
  SUBGROUP (SHUFFLE);
  SUBGROUP (SHUFFLE_RELATIVE);
  SUBGROUP (CLUSTERED);
  SUBGROUP (QUAD);
  if (missing->len > 0)
    report (VERDICT_NOTE, "%u lacks %s. A shader that needs one is refused; no built-in does.",
        index, missing->str);
}

static void
report_format_feature (const GstGpuFeatures *features, guint index, VkFormatFeatureFlags2 flag,
    const gchar *name, const gchar *consequence)
{
  g_autoptr (GString) missing = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const VkFormat swapped = gst_gpu_features_swapped_format (formats[i]);
    const VkFormat format = gst_gpu_features_need_swapped_view (features, formats[i]) &&
            flag == VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT
        ? swapped
        : formats[i];

    add_missing (missing,
        (gst_gpu_features_of_format (features, format, VK_IMAGE_TILING_OPTIMAL) & flag) != 0,
        gst_gpu_features_format_name (formats[i]));
  }
  if (missing->len > 0)
    report (VERDICT_NOTE, "%u lacks %s for %s. %s", index, name, missing->str, consequence);
}

void
shortfalls_report (const GstGpuDevice *device, guint index)
{
  static const gchar declared[] =
      "Shaders are given the formats of their images, so one function cannot take two that differ.";
  const VkPhysicalDeviceLimits *limits = &device->properties.limits;
  const GstGpuFeatures *features = &device->features;

  report (VERDICT_OK,
      "%u takes frames of %u pixels a side, arrays of %u MiB and allocations of %" G_GUINT64_FORMAT
      " MiB. A pass has up to %u storage images, %u storage buffers and %u textures, and "
      "workgroups of %u invocations and %u KiB.",
      index, limits->maxImageDimension2D, limits->maxStorageBufferRange >> 20,
      features->max_allocation >> 20, limits->maxPerStageDescriptorStorageImages,
      limits->maxPerStageDescriptorStorageBuffers, limits->maxPerStageDescriptorSampledImages,
      limits->maxComputeWorkGroupInvocations, limits->maxComputeSharedMemorySize >> 10);
  report_shader_features (features, index);

#define FORMAT_FEATURE(prefix, name, consequence) \
  report_format_feature ( \
      features, index, VK_FORMAT_FEATURE_2_##name##_BIT, prefix #name "_BIT", consequence)
  FORMAT_FEATURE ("VK_FORMAT_FEATURE_", STORAGE_IMAGE, "Frames with such planes are refused.");
  FORMAT_FEATURE ("VK_FORMAT_FEATURE_2_", STORAGE_READ_WITHOUT_FORMAT, declared);
  FORMAT_FEATURE ("VK_FORMAT_FEATURE_2_", STORAGE_WRITE_WITHOUT_FORMAT, declared);
  FORMAT_FEATURE ("VK_FORMAT_FEATURE_", SAMPLED_IMAGE_FILTER_LINEAR,
      "A shader can fetch their texels, but not sample them.");
  FORMAT_FEATURE ("VK_FORMAT_FEATURE_", BLIT_DST,
      "A shader with such planes cannot both resize and read its previous output.");
}

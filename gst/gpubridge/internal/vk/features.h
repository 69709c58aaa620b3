/* What a GPU can do beyond VkPhysicalDeviceProperties. GStreamer enables every core feature that a
 * device has. Once filled in it is only read, so any thread may use it. */
#pragma once

#include "vk.h"

/* The last format that a shader can declare. */
#define GST_GPU_LAST_FORMAT VK_FORMAT_B10G11R11_UFLOAT_PACK32
#define GST_GPU_WITHOUT_FORMAT \
  (VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | \
      VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)

typedef struct {
  VkPhysicalDeviceFeatures v10;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  gboolean has_v13;
  /* Those of compute shaders. */
  VkSubgroupFeatureFlags subgroup_operations;
  /* The most bytes in one buffer or allocation. */
  guint64 max_allocation;

  /*< private >*/
  VkFormatFeatureFlags2 optimal[GST_GPU_LAST_FORMAT + 1];
  VkFormatFeatureFlags2 linear[GST_GPU_LAST_FORMAT + 1];
} GstGpuFeatures;

/* @physical must have Vulkan 1.2. */
void gst_gpu_features_init (GstGpuFeatures *features, VkPhysicalDevice physical);

/* What images of @format can do; nothing, past GST_GPU_LAST_FORMAT. A DRM format modifier counts as
 * linear tiling. */
VkFormatFeatureFlags2 gst_gpu_features_of_format (
    const GstGpuFeatures *features, VkFormat format, VkImageTiling tiling);

/* SPIR-V has no name for a format that starts with blue. For those this is the format with red and
 * blue swapped, and otherwise VK_FORMAT_UNDEFINED. */
VkFormat gst_gpu_features_swapped_format (VkFormat format);
/* Whether even our shaders must declare a format to store in @format, and so need such a view. */
gboolean gst_gpu_features_need_swapped_view (const GstGpuFeatures *features, VkFormat format);

/* "R16_UNORM", for messages. */
const gchar *gst_gpu_features_format_name (VkFormat format);

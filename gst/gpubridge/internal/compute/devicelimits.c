#include "devicelimits.h"

gboolean
gst_gpu_device_limits_check_workgroup (const GstGpuDevice *device, const gchar *label,
    const guint size[3], guint64 shared_size, GError **error)
{
  const VkPhysicalDeviceLimits *limits = &device->properties.limits;
  const gchar *name = device->properties.deviceName;
  const guint *most = limits->maxComputeWorkGroupSize;

  if (size[0] > most[0] || size[1] > most[1] || size[2] > most[2] ||
      (guint64) size[0] * size[1] * size[2] - 1 >= limits->maxComputeWorkGroupInvocations)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s: the workgroup is %ux%ux%u, but %s takes 1 to %u invocations, within %ux%ux%u", label,
        size[0], size[1], size[2], name, limits->maxComputeWorkGroupInvocations, most[0], most[1],
        most[2]);
  return shared_size <= limits->maxComputeSharedMemorySize ||
      gst_gpu_fail (error, UNSUPPORTED,
          "%s needs %" G_GUINT64_FORMAT " bytes of workgroup memory, but %s has %u", label,
          shared_size, name, limits->maxComputeSharedMemorySize);
}

gboolean
gst_gpu_device_limits_check_groups (
    const GstGpuDevice *device, const gchar *label, const guint64 groups[3], GError **error)
{
  const guint32 *most = device->properties.limits.maxComputeWorkGroupCount;

  return (groups[0] <= most[0] && groups[1] <= most[1] && groups[2] <= most[2]) ||
      gst_gpu_fail (error, UNSUPPORTED,
          "%s would need %" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT
          " workgroups, but %s takes %ux%ux%u. Use a larger or a one-dimensional workgroup",
          label, groups[0], groups[1], groups[2], device->properties.deviceName, most[0], most[1],
          most[2]);
}

gboolean
gst_gpu_device_limits_check_descriptors (const GstGpuDevice *device, const gchar *label,
    const guint counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1], GError **error)
{
  const VkPhysicalDeviceLimits *limits = &device->properties.limits;
  const guint combined = counts[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
  const guint textures = combined + counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE];
  const guint images = counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE];
  const guint blocks = counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER];
  const guint buffers = counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER];
  const struct {
    const gchar *kind;
    guint count;
    guint most;
    const gchar *limit;
  } rules[] = {
#define LIMIT(name) limits->name, #name
    { "samplers", combined + counts[VK_DESCRIPTOR_TYPE_SAMPLER],
        LIMIT (maxPerStageDescriptorSamplers) },
    { "textures", textures, LIMIT (maxPerStageDescriptorSampledImages) },
    { "storage images", images, LIMIT (maxPerStageDescriptorStorageImages) },
    { "uniform blocks", blocks, LIMIT (maxPerStageDescriptorUniformBuffers) },
    { "storage buffers", buffers, LIMIT (maxPerStageDescriptorStorageBuffers) },
    { "resources", textures + images + blocks + buffers, LIMIT (maxPerStageResources) },
#undef LIMIT
  };

  for (guint i = 0; i < G_N_ELEMENTS (rules); i++) {
    if (rules[i].count > rules[i].most)
      return gst_gpu_fail (error, UNSUPPORTED,
          "%s uses %u %s in one pass, but %s takes %u (%s). Split the work into passes", label,
          rules[i].count, rules[i].kind, device->properties.deviceName, rules[i].most,
          rules[i].limit);
  }
  return TRUE;
}

gboolean
gst_gpu_device_limits_check_range (
    const GstGpuDevice *device, const gchar *label, const gchar *name, gsize size, GError **error)
{
  const guint32 most = device->properties.limits.maxStorageBufferRange;

  return size <= most ||
      gst_gpu_fail (error, UNSUPPORTED,
          "%s: '%s' would have %zu bytes, but %s binds at most %u. Send smaller buffers, as "
          "arrayparse does with rows-per-buffer",
          label, name, size, device->properties.deviceName, most);
}

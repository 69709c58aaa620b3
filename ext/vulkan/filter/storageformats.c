#include "storageformats.h"

#include "../shader/reflect.h"
#include "../spirv/imageformats.h"

#define READS VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT
#define WRITES VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT

/* Images of integers keep a format that the shader declares. */
static gboolean
has_no_format (const GstGpuBinding *binding)
{
  return binding->kind == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE &&
      !(binding->integer && binding->format != VK_FORMAT_UNDEFINED);
}

gboolean
gst_gpu_storage_formats_are_needless (
    const GstGpuDevice *device, const GstGpuShader *shader, guint pass)
{
  const GstGpuPass *code = &shader->passes[pass];
  const VkFormatFeatureFlags2 usual =
      gst_gpu_features_of_format (&device->features, VK_FORMAT_R8_UNORM, VK_IMAGE_TILING_OPTIMAL);

  for (guint i = 0; i < code->n_slots; i++) {
    if (has_no_format (&shader->bindings[code->slots[i].index]))
      return (usual & GST_GPU_WITHOUT_FORMAT) == GST_GPU_WITHOUT_FORMAT;
  }
  return TRUE;
}

static VkFormat
bound_format (const GstGpuImage *image)
{
  return image->swapped_view ? image->swapped_format : image->format;
}

/* What the device lacks for @slot to go without a format. */
static VkFormatFeatureFlags2
find_missing (const GstGpuDevice *device, const GstGpuSlot *slot, const GstGpuResource *resource)
{
  const VkFormatFeatureFlags2 used = (slot->reads ? READS : 0) | (slot->writes ? WRITES : 0);

  /* Before Vulkan 1.3, even a size query needs the features. */
  return (device->features.has_v13 ? used : GST_GPU_WITHOUT_FORMAT) &
      ~gst_gpu_features_of_format (
          &device->features, bound_format (resource->image), resource->allocation->tiling);
}

static gboolean
choose_format (const GstGpuDevice *device, const GstGpuShader *shader, const GstGpuSlot *slot,
    const GstGpuResource *resource, ImageFormat *choice, GError **error)
{
  const VkFormatFeatureFlags2 missing = find_missing (device, slot, resource);
  const VkFormat format = bound_format (resource->image);

  *choice = (ImageFormat) { slot->set, slot->binding,
    missing ? reflect_image_format (format) : SpvImageFormatUnknown,
    resource->image->swapped_view != VK_NULL_HANDLE };
  return !missing || choice->format != SpvImageFormatUnknown ||
      gst_gpu_fail (error, UNSUPPORTED,
          "%s: '%s' is a storage image of another element's, and %s cannot %s %s images so "
          "(VK_FORMAT_FEATURE_2_STORAGE_%s_WITHOUT_FORMAT_BIT). Use RGBA, or bind it as a texture",
          shader->label, shader->bindings[slot->index].name, device->properties.deviceName,
          missing & READS ? "read" : "write", gst_gpu_features_format_name (format),
          missing & READS ? "READ" : "WRITE");
}

gboolean
gst_gpu_storage_formats_choose (const GstGpuDevice *device, const GstGpuShader *shader, guint pass,
    const GstGpuResource *resources, GBytes **formats, GError **error)
{
  const GstGpuPass *code = &shader->passes[pass];
  const GstGpuSlot *end = code->slots + code->n_slots;
  gboolean any = !gst_gpu_storage_formats_are_needless (device, shader, pass);

  /* The usual dispatch allocates nothing. */
  for (const GstGpuSlot *slot = code->slots; !any && slot < end; slot++) {
    const GstGpuResource *resource = &resources[slot->index];

    any = has_no_format (&shader->bindings[slot->index]) &&
        (resource->image->swapped_view || find_missing (device, slot, resource));
  }
  if (!any)
    return TRUE;

  g_autofree ImageFormat *choices = g_new (ImageFormat, code->n_slots);
  guint n = 0;
  for (const GstGpuSlot *slot = code->slots; slot < end; slot++) {
    if (has_no_format (&shader->bindings[slot->index]) &&
        !choose_format (device, shader, slot, &resources[slot->index], &choices[n++], error))
      return FALSE;
  }
  *formats = g_bytes_new_take (g_steal_pointer (&choices), n * sizeof (ImageFormat));
  return TRUE;
}

GBytes *
gst_gpu_storage_formats_declare (
    const GstGpuDevice *device, const gchar *label, GBytes *spirv, GBytes *formats, GError **error)
{
  GBytes *declared = imageformats_declare (
      spirv, g_bytes_get_data (formats, NULL), g_bytes_get_size (formats) / sizeof (ImageFormat));

  if (!declared)
    gst_gpu_error_set (error, UNSUPPORTED,
        "%s passes storage images of different formats to one function, for which %s would need "
        "shaderStorageImageReadWithoutFormat and shaderStorageImageWriteWithoutFormat. Use each "
        "image by its own name",
        label, device->properties.deviceName);
  return declared;
}

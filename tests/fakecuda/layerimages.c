/* What makes frames take the layout that they have on NVIDIA's driver: a device that is not a CPU,
 * linear images with a pitch of the caller's choice, and memory dedicated to an image.
 *
 * lavapipe offers DRM modifiers only with /dev/udmabuf, but honours an explicit pitch without it.
 */
#include "layer.h"

#define MODIFIER_LINEAR 0
#define MODIFIER_TILING VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT
/* The size of an image covers more rows than it has, so the next plane lies in its padding. */
#define ROW_ALIGNMENT 8
#define PITCH_ALIGNMENT 32
#define IMAGE_ALIGNMENT 256

static GMutex lock;
/* The sizes of the images that have a modifier. */
static GHashTable *image_sizes;
/* Memory that is not dedicated, and whether such an image has been bound to it. */
static GHashTable *ordinary_memory;

gboolean
layer_has_nvidia_images (void)
{
  return g_getenv ("FAKE_CUDA_NVIDIA_IMAGES") != NULL;
}

static GMutexLocker *
lock_tables (void)
{
  GMutexLocker *locker = g_mutex_locker_new (&lock);
  if (!image_sizes) {
    image_sizes = g_hash_table_new (NULL, NULL);
    ordinary_memory = g_hash_table_new (NULL, NULL);
  }
  return locker;
}

void
layer_note_memory (VkDeviceMemory memory, const VkMemoryAllocateInfo *info)
{
  const VkDedicatedAllocationMemoryAllocateInfoNV *dedicated =
      layer_find_struct (info, VK_STRUCTURE_TYPE_DEDICATED_ALLOCATION_MEMORY_ALLOCATE_INFO_NV);
  g_autoptr (GMutexLocker) locker = lock_tables ();

  if (dedicated && dedicated->image)
    g_hash_table_remove (ordinary_memory, memory);
  else
    g_hash_table_insert (ordinary_memory, memory, GINT_TO_POINTER (FALSE));
}

static void
layer_vkGetPhysicalDeviceProperties (
    VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
  NEXT (physical, vkGetPhysicalDeviceProperties) (physical, properties);
  if (layer_has_nvidia_images () && properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU;
}

static void
layer_vkGetPhysicalDeviceProperties2 (VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *all)
{
  NEXT (physical, vkGetPhysicalDeviceProperties2) (physical, all);
  layer_vkGetPhysicalDeviceProperties (physical, &all->properties);
}

/* The one modifier can do what linear tiling can. */
static void
layer_vkGetPhysicalDeviceFormatProperties2 (
    VkPhysicalDevice physical, VkFormat format, VkFormatProperties2 *properties)
{
  const PFN_vkGetPhysicalDeviceFormatProperties2 next =
      NEXT (physical, vkGetPhysicalDeviceFormatProperties2);
  VkDrmFormatModifierPropertiesListEXT *list = (gpointer) layer_find_struct (
      properties, VK_STRUCTURE_TYPE_DRM_FORMAT_MODIFIER_PROPERTIES_LIST_EXT);
  VkDrmFormatModifierPropertiesList2EXT *list2 = (gpointer) layer_find_struct (
      properties, VK_STRUCTURE_TYPE_DRM_FORMAT_MODIFIER_PROPERTIES_LIST_2_EXT);
  VkFormatProperties3 wide = { .sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3 };

  next (physical, format, properties);
  if (list) {
    list->drmFormatModifierCount = 1;
    if (list->pDrmFormatModifierProperties)
      *list->pDrmFormatModifierProperties = (VkDrmFormatModifierPropertiesEXT) { MODIFIER_LINEAR, 1,
        properties->formatProperties.linearTilingFeatures };
  }
  if (list2) {
    next (physical, format, &(VkFormatProperties2) { .sType = properties->sType, .pNext = &wide });
    list2->drmFormatModifierCount = 1;
    if (list2->pDrmFormatModifierProperties)
      *list2->pDrmFormatModifierProperties =
          (VkDrmFormatModifierProperties2EXT) { MODIFIER_LINEAR, 1, wide.linearTilingFeatures };
  }
}

static VkResult
layer_vkGetPhysicalDeviceImageFormatProperties2 (VkPhysicalDevice physical,
    const VkPhysicalDeviceImageFormatInfo2 *info, VkImageFormatProperties2 *properties)
{
  VkPhysicalDeviceImageFormatInfo2 linear = *info;

  if (info->tiling == MODIFIER_TILING)
    linear.tiling = VK_IMAGE_TILING_LINEAR;
  return NEXT (physical, vkGetPhysicalDeviceImageFormatProperties2) (physical, &linear, properties);
}

static VkResult
layer_vkGetImageDrmFormatModifierPropertiesEXT (
    VkDevice device, VkImage image, VkImageDrmFormatModifierPropertiesEXT *properties)
{
  properties->drmFormatModifier = MODIFIER_LINEAR;
  return VK_SUCCESS;
}

static VkResult
layer_vkCreateImage (VkDevice device, const VkImageCreateInfo *info,
    const VkAllocationCallbacks *allocator, VkImage *image)
{
  const VkImageDrmFormatModifierExplicitCreateInfoEXT *modifier = layer_find_struct (
      info, VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT);
  const gsize n_rows = (info->extent.height / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT;

  if (!fake_call ("vkCreateImage"))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (modifier && modifier->pPlaneLayouts->rowPitch % PITCH_ALIGNMENT != 0)
    return VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT;
  const VkResult result = NEXT (device, vkCreateImage) (device, info, allocator, image);
  if (result == VK_SUCCESS) {
    g_autoptr (GMutexLocker) locker = lock_tables ();
    g_hash_table_insert (image_sizes, *image,
        GSIZE_TO_POINTER (modifier ? modifier->pPlaneLayouts->rowPitch * n_rows : 0));
  }
  return result;
}

static void
layer_vkGetImageMemoryRequirements (VkDevice device, VkImage image, VkMemoryRequirements *needs)
{
  NEXT (device, vkGetImageMemoryRequirements) (device, image, needs);

  g_autoptr (GMutexLocker) locker = lock_tables ();
  const gsize size = GPOINTER_TO_SIZE (g_hash_table_lookup (image_sizes, image));
  if (size > 0) {
    needs->size = size;
    needs->alignment = IMAGE_ALIGNMENT;
  }
}

static void
layer_vkGetImageMemoryRequirements2 (
    VkDevice device, const VkImageMemoryRequirementsInfo2 *info, VkMemoryRequirements2 *needs)
{
  NEXT (device, vkGetImageMemoryRequirements2) (device, info, needs);
  if (!info->pNext)
    layer_vkGetImageMemoryRequirements (device, info->image, &needs->memoryRequirements);
}

static VkResult
layer_vkBindImageMemory (VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset)
{
  if (!fake_call ("vkBindImageMemory"))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;

  g_autoptr (GMutexLocker) locker = lock_tables ();
  if (g_hash_table_lookup (image_sizes, image) && g_hash_table_contains (ordinary_memory, memory))
    g_hash_table_insert (ordinary_memory, memory, GINT_TO_POINTER (TRUE));
  return NEXT (device, vkBindImageMemory) (device, image, memory, offset);
}

static VkResult
layer_vkGetMemoryFdKHR (VkDevice device, const VkMemoryGetFdInfoKHR *info, int *fd)
{
  if (!fake_call ("vkGetMemoryFdKHR"))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;

  g_autoptr (GMutexLocker) locker = lock_tables ();
  if (g_hash_table_lookup (ordinary_memory, info->memory))
    fake_misuse ("vkGetMemoryFdKHR", "CUDA and linear images agree only on dedicated memory");
  return NEXT (device, vkGetMemoryFdKHR) (device, info, fd);
}

const LayerHook layer_image_hooks[] = {
  HOOK (vkBindImageMemory),
  HOOK (vkCreateImage),
  HOOK (vkGetImageDrmFormatModifierPropertiesEXT),
  HOOK (vkGetImageMemoryRequirements),
  HOOK (vkGetImageMemoryRequirements2),
  HOOK (vkGetMemoryFdKHR),
  HOOK (vkGetPhysicalDeviceFormatProperties2),
  HOOK (vkGetPhysicalDeviceImageFormatProperties2),
  HOOK (vkGetPhysicalDeviceProperties),
  HOOK (vkGetPhysicalDeviceProperties2),
  { 0 },
};

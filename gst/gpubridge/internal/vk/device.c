#include "device.h"

#include "physicaldevice.h"

#include <gst/gpubridge/internal/util/debug.h>

#define GST_CAT_DEFAULT gst_gpu_debug_category ()

/* Every live device, without a reference. The lock also guards the last unref of each. */
static GMutex registry_lock;
static GSList *registry;

static gboolean
can_export_timelines (VkPhysicalDevice physical)
{
  const VkSemaphoreTypeCreateInfo type = {
    .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
    .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
  };
  const VkPhysicalDeviceExternalSemaphoreInfo info = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
    .pNext = &type,
    .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  VkExternalSemaphoreProperties properties = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES,
  };

  vkGetPhysicalDeviceExternalSemaphoreProperties (physical, &info, &properties);
  return (properties.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT) != 0;
}

static gboolean
can_compute (const GstVulkanQueue *queue)
{
  const GstVulkanPhysicalDevice *physical = queue->device->physical_device;

  return (physical->queue_family_props[queue->family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
}

/* Stock elements take our queue if it can draw, and queue order is all that they rely on. */
static GstVulkanQueue *
choose_queue (GstVulkanDevice *vulkan, GstVulkanQueue *offered)
{
  if (offered && offered->device == vulkan && can_compute (offered))
    return gst_object_ref (offered);

  GstVulkanQueue *queue = gst_vulkan_device_select_queue (vulkan, VK_QUEUE_GRAPHICS_BIT);
  if (queue && can_compute (queue))
    return queue;
  gst_clear_object (&queue);
  return gst_vulkan_device_select_queue (vulkan, VK_QUEUE_COMPUTE_BIT);
}

static void
device_free (GstGpuDevice *device)
{
  g_clear_pointer (&device->commands, gst_gpu_command_queue_free);
  g_clear_pointer (&device->timeline, gst_gpu_timeline_unref);
  gst_clear_object (&device->queue);
  gst_object_unref (device->vulkan);
  g_free (device);
}

/* On an older instance the functions of timeline semaphores are NULL, whatever the device has. */
static gboolean
check_instance (GstVulkanInstance *instance, GError **error)
{
  return gst_vulkan_instance_check_version (instance, 1, 2, 0) ||
      gst_gpu_fail (error, NO_DEVICE,
          "The Vulkan instance was made for a version before 1.2. Ask for 1.2 or later when you "
          "make it, and unset GST_VULKAN_INSTANCE_API_VERSION.");
}

static GstGpuDevice *
device_register (GstVulkanDevice *vulkan, GstVulkanQueue *queue, gboolean is_own, GError **error)
{
  GstGpuExtensions extensions = { 0 };
  g_autoptr (GError) cause = NULL;

  if (!check_instance (vulkan->instance, error))
    return NULL;

  if (is_own ? !gst_gpu_extensions_open_device (vulkan, &extensions, &cause)
             : !gst_vulkan_device_open (vulkan, &cause))
    return gst_gpu_fail_null (error, NO_DEVICE,
        "Cannot open the Vulkan device %s: %s. Check that it has free memory and a working driver.",
        vulkan->physical_device->properties.deviceName, cause->message);

  GstGpuDevice *device = g_new0 (GstGpuDevice, 1);
  device->refs = 1;
  device->is_own = is_own;
  device->extensions = extensions;
  device->vulkan = gst_object_ref (vulkan);
  device->handle = vulkan->device;
  device->physical = gst_vulkan_device_get_physical_device (vulkan);
  device->properties = vulkan->physical_device->properties;
  device->memory = vulkan->physical_device->memory_properties;
  device->queue = choose_queue (vulkan, queue);
  if (!device->queue || device->properties.apiVersion < VK_API_VERSION_1_2) {
    gst_gpu_error_set (error, NO_DEVICE,
        "%s lacks Vulkan 1.2 or a compute queue. Use another device.",
        device->properties.deviceName);
    goto error;
  }

  gst_gpu_features_init (&device->features, device->physical);
  gst_gpu_physical_device_get_uuid (device->physical, device->uuid);
  device->exports_memory =
      gst_vulkan_device_is_extension_enabled (vulkan, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
  device->exports_semaphores = gst_vulkan_device_is_extension_enabled (
                                   vulkan, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME) &&
      can_export_timelines (device->physical);
  device->chooses_pitch = gst_vulkan_device_is_extension_enabled (
      vulkan, VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME);
  device->dedicates =
      gst_vulkan_device_is_extension_enabled (vulkan, VK_NV_DEDICATED_ALLOCATION_EXTENSION_NAME);

  device->timeline =
      gst_gpu_timeline_new (vulkan, GST_GPU_API_VULKAN, device->exports_semaphores, error);
  if (!device->timeline)
    goto error;
  device->commands = gst_gpu_command_queue_new (device->queue, device->timeline, error);
  if (!device->commands)
    goto error;

  GST_INFO ("using %s: exports memory %d, exports semaphores %d, chooses pitch %d, dedicates %d",
      device->properties.deviceName, device->exports_memory, device->exports_semaphores,
      device->chooses_pitch, device->dedicates);
  registry = g_slist_append (registry, device);
  return device;

error:
  device_free (device);
  return NULL;
}

static GstVulkanInstance *
open_instance (GstVulkanInstance *given, GError **error)
{
  g_autoptr (GstVulkanInstance) instance = given ? gst_object_ref (given) : NULL;
  g_autoptr (GError) cause = NULL;

  for (const GSList *l = registry; l && !instance; l = l->next) {
    const GstGpuDevice *device = l->data;

    if (device->is_own)
      instance = gst_object_ref (device->vulkan->instance);
  }
  if (!instance)
    instance = gst_vulkan_instance_new ();

  if (!gst_vulkan_instance_open (instance, &cause))
    return gst_gpu_fail_null (error, NO_DEVICE,
        "No Vulkan driver works (%s). Install the GPU's Vulkan driver, or Mesa's lavapipe to run "
        "on the CPU; in an NVIDIA container, add \"graphics\" to NVIDIA_DRIVER_CAPABILITIES.",
        cause ? cause->message : "no device");
  return check_instance (instance, error) ? g_steal_pointer (&instance) : NULL;
}

GstGpuDevice *
gst_gpu_device_open (
    GstVulkanInstance *instance, const guint8 *uuid, const gchar *selector, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);
  g_autoptr (GstVulkanInstance) opened = open_instance (instance, error);
  guint index = 0;

  if (!opened || !gst_gpu_physical_device_choose (opened, uuid, selector, &index, error))
    return NULL;

  for (const GSList *l = registry; l; l = l->next) {
    GstGpuDevice *device = l->data;

    if (device->is_own && !device->commands->failed &&
        device->physical == opened->physical_devices[index])
      return gst_gpu_device_ref (device);
  }

  g_autoptr (GstVulkanDevice) vulkan = gst_vulkan_device_new_with_index (opened, index);
  /* Each is optional. */
  gst_vulkan_device_enable_extension (vulkan, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
  gst_vulkan_device_enable_extension (vulkan, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
  gst_vulkan_device_enable_extension (vulkan, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
  gst_vulkan_device_enable_extension (vulkan, VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME);
  gst_vulkan_device_enable_extension (vulkan, VK_NV_DEDICATED_ALLOCATION_EXTENSION_NAME);
  /* Without it, libplacebo waits on the host once 16 frames are in flight. */
  gst_vulkan_device_enable_extension (vulkan, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);

  return device_register (vulkan, NULL, TRUE, error);
}

GstGpuDevice *
gst_gpu_device_adopt (GstVulkanDevice *vulkan, GstVulkanQueue *queue, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);

  for (const GSList *l = registry; l; l = l->next) {
    GstGpuDevice *device = l->data;

    if (device->vulkan == vulkan)
      return gst_gpu_device_ref (device);
  }
  return device_register (vulkan, queue, FALSE, error);
}

GstGpuDevice *
gst_gpu_device_ref (GstGpuDevice *device)
{
  g_atomic_int_inc (&device->refs);
  return device;
}

void
gst_gpu_device_unref (GstGpuDevice *device)
{
  g_mutex_lock (&registry_lock);
  const gboolean last = g_atomic_int_dec_and_test (&device->refs);
  if (last)
    registry = g_slist_remove (registry, device);
  g_mutex_unlock (&registry_lock);

  if (last)
    device_free (device);
}

static gint
find_memory_type (const GstGpuDevice *device, guint32 allowed, VkMemoryPropertyFlags flags)
{
  for (guint i = 0; i < device->memory.memoryTypeCount; i++) {
    if ((allowed & (1U << i)) && (device->memory.memoryTypes[i].propertyFlags & flags) == flags)
      return (gint) i;
  }
  return -1;
}

gint
gst_gpu_device_choose_memory_type (const GstGpuDevice *device, guint32 allowed,
    VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred)
{
  const gint type = find_memory_type (device, allowed, required | preferred);

  return type >= 0 ? type : find_memory_type (device, allowed, required);
}

gboolean
gst_gpu_device_check_allocation (const GstGpuDevice *device, guint64 size, GError **error)
{
  return size <= device->features.max_allocation ||
      gst_gpu_fail (error, NO_MEMORY,
          "A buffer of %" G_GUINT64_FORMAT " bytes is larger than the memory that %s allocates at "
          "once, %" G_GUINT64_FORMAT " bytes (maxMemoryAllocationSize). Split the data into "
          "smaller buffers.",
          size, device->properties.deviceName, device->features.max_allocation);
}

gboolean
gst_gpu_device_allocate (GstGpuDevice *device, const VkMemoryRequirements *requirements,
    VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred, const void *next,
    VkDeviceMemory *memory, GError **error)
{
  const gint type =
      gst_gpu_device_choose_memory_type (device, requirements->memoryTypeBits, required, preferred);

  if (type < 0)
    return gst_gpu_fail (error, UNSUPPORTED,
        "%s has no suitable kind of memory. Use another device.", device->properties.deviceName);

  const VkMemoryHeap *heap =
      &device->memory.memoryHeaps[device->memory.memoryTypes[type].heapIndex];
  if (requirements->size > heap->size)
    return gst_gpu_fail (error, NO_MEMORY,
        "A buffer of %" G_GUINT64_FORMAT " bytes is larger than the memory of %s. Split the data "
        "into smaller buffers.",
        (guint64) requirements->size, device->properties.deviceName);
  if (!gst_gpu_device_check_allocation (device, requirements->size, error))
    return FALSE;

  const VkMemoryAllocateInfo info = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
    .pNext = next,
    .allocationSize = requirements->size,
    .memoryTypeIndex = type,
  };
  VkDeviceMemory allocated;
  if (!GST_GPU_VK (error, vkAllocateMemory, device->handle, &info, NULL, &allocated))
    return FALSE;
  *memory = allocated;
  return TRUE;
}

gboolean
gst_gpu_device_submit (GstGpuDevice *device, const GstGpuPoint *point, GError **error)
{
  if (point->timeline != device->timeline || point->value <= device->timeline->submitted)
    return TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->commands->lock);
  return point->value <= device->timeline->submitted ||
      gst_gpu_command_queue_submit (device->commands, error);
}

gboolean
gst_gpu_device_wait (GstGpuDevice *device, const GstGpuPoint *point, GError **error)
{
  if (gst_gpu_device_submit (device, point, error))
    return gst_gpu_point_wait (point, error);

  /* The caller may now free what earlier batches still use, or another library's work after them.
   */
  gst_gpu_command_queue_finish (device->commands);
  return FALSE;
}

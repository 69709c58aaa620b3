/* A Vulkan layer between validation and lavapipe. It makes timeline semaphores exportable to the
 * test driver, counts memory and injects faults. */
#include "layer.h"

#include "mirror.h"

#define OPAQUE_FD VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT

/* The way to the next layer, for an instance or a device and all that belongs to it. */
typedef struct {
  VkInstance instance;
  PFN_vkGetInstanceProcAddr get_instance_function;
  VkDevice device;
  PFN_vkGetDeviceProcAddr get_device_function;
} Link;

static GMutex lock;
static GHashTable *links, *memory_sizes;

/* lavapipe still touches a semaphore just after it has signalled it, when a stock element may have
 * destroyed it. So semaphores are destroyed with their device. */
typedef struct {
  VkDevice device;
  VkSemaphore semaphore;
} Retired;

static GQueue retired;

/* Handles of one instance or device start with the same pointer. */
static gpointer
key_of (gconstpointer handle)
{
  return *(const gpointer *) handle;
}

static void
add_link (gconstpointer handle, const Link *link)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  if (!links) {
    links = g_hash_table_new_full (NULL, NULL, NULL, g_free);
    memory_sizes = g_hash_table_new (NULL, NULL);
  }
  g_hash_table_insert (links, key_of (handle), g_memdup2 (link, sizeof *link));
}

static Link
link_of (gconstpointer handle)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  return *(const Link *) g_hash_table_lookup (links, key_of (handle));
}

PFN_vkVoidFunction
layer_driver_function (gconstpointer handle, const gchar *name)
{
  const Link link = link_of (handle);
  return link.device ? link.get_device_function (link.device, name)
                     : link.get_instance_function (link.instance, name);
}

static PFN_vkVoidFunction
find_hook (const LayerHook *hook, const gchar *name)
{
  while (hook->name && !g_str_equal (name, hook->name))
    hook++;
  return hook->function;
}

PFN_vkVoidFunction
layer_next_function (gconstpointer handle, const gchar *name)
{
  const PFN_vkVoidFunction driver = layer_driver_function (handle, name);

  return driver && layer_has_profile () ? find_hook (layer_profile_hooks, name) ?: driver : driver;
}

static gboolean
shares_semaphores (void)
{
  return g_getenv ("FAKE_CUDA_SEMAPHORES") != NULL;
}

const void *
layer_find_struct (const void *chain, VkStructureType type)
{
  const VkBaseInStructure *item = chain;
  while (item && item->sType != type)
    item = item->pNext;
  return item;
}

static VkResult
layer_vkCreateInstance (
    const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *instance)
{
  VkLayerInstanceCreateInfo *chain = (VkLayerInstanceCreateInfo *) info;
  do
    chain =
        (gpointer) layer_find_struct (chain->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  while (chain->function != VK_LAYER_LINK_INFO);
  const PFN_vkGetInstanceProcAddr get = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;

  const VkResult result =
      ((PFN_vkCreateInstance) get (NULL, "vkCreateInstance")) (info, allocator, instance);
  if (result == VK_SUCCESS)
    add_link (*instance, &(Link) { .instance = *instance, .get_instance_function = get });
  return result;
}

static VkResult
layer_vkCreateDevice (VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
    const VkAllocationCallbacks *allocator, VkDevice *device)
{
  if (!fake_call ("vkCreateDevice"))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  VkLayerDeviceCreateInfo *chain = (VkLayerDeviceCreateInfo *) info;
  do
    chain =
        (gpointer) layer_find_struct (chain->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  while (chain->function != VK_LAYER_LINK_INFO);
  const VkLayerDeviceLink next = *chain->u.pLayerInfo;
  chain->u.pLayerInfo = next.pNext;

  /* The loader keeps from lavapipe the extensions that it does not have. */
  const PFN_vkCreateDevice create = (PFN_vkCreateDevice) next.pfnNextGetInstanceProcAddr (
      link_of (physical).instance, "vkCreateDevice");
  const VkResult result = create (physical, info, allocator, device);
  if (result == VK_SUCCESS) {
    add_link (*device,
        &(Link) { .device = *device, .get_device_function = next.pfnNextGetDeviceProcAddr });
    fake_add ("live-vulkan-devices", 1);
  }
  return result;
}

static void
layer_vkDestroyDevice (VkDevice device, const VkAllocationCallbacks *allocator)
{
  const PFN_vkDestroySemaphore destroy_semaphore = NEXT (device, vkDestroySemaphore);

  NEXT (device, vkDeviceWaitIdle) (device);
  g_mutex_lock (&lock);
  for (guint n = retired.length; n > 0; n--) {
    g_autofree Retired *entry = g_queue_pop_head (&retired);

    if (entry->device == device)
      destroy_semaphore (device, entry->semaphore, NULL);
    else
      g_queue_push_tail (&retired, g_steal_pointer (&entry));
  }
  g_mutex_unlock (&lock);
  NEXT (device, vkDestroyDevice) (device, allocator);
  fake_add ("live-vulkan-devices", -1);
}

static void
add_extension (VkExtensionProperties *list, uint32_t *count, const gchar *name)
{
  for (guint i = 0; i < *count; i++) {
    if (g_str_equal (list[i].extensionName, name))
      return;
  }
  list[*count].specVersion = 1;
  g_strlcpy (list[(*count)++].extensionName, name, VK_MAX_EXTENSION_NAME_SIZE);
}

static VkResult
layer_vkEnumerateDeviceExtensionProperties (
    VkPhysicalDevice physical, const char *layer, uint32_t *count, VkExtensionProperties *list)
{
  const PFN_vkEnumerateDeviceExtensionProperties next =
      NEXT (physical, vkEnumerateDeviceExtensionProperties);
  if (layer)
    return next (physical, layer, count, list);

  uint32_t n = 0;
  next (physical, NULL, &n, NULL);
  g_autofree VkExtensionProperties *all = g_new (VkExtensionProperties, n + 3);
  next (physical, NULL, &n, all);
  for (guint i = n; i-- > 0;) {
    if (layer_profile_hides (all[i].extensionName))
      all[i] = all[--n];
  }
  if (shares_semaphores ())
    add_extension (all, &n, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
  if (layer_has_nvidia_images ()) {
    add_extension (all, &n, VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME);
    add_extension (all, &n, VK_NV_DEDICATED_ALLOCATION_EXTENSION_NAME);
  }

  *count = list ? MIN (*count, n) : n;
  if (list)
    memcpy (list, all, *count * sizeof *list);
  return *count < n ? VK_INCOMPLETE : VK_SUCCESS;
}

static void
layer_vkGetPhysicalDeviceExternalSemaphoreProperties (VkPhysicalDevice physical,
    const VkPhysicalDeviceExternalSemaphoreInfo *info, VkExternalSemaphoreProperties *properties)
{
  NEXT (physical, vkGetPhysicalDeviceExternalSemaphoreProperties) (physical, info, properties);
  if (shares_semaphores () && info->handleType == OPAQUE_FD) {
    properties->compatibleHandleTypes = properties->exportFromImportedHandleTypes = OPAQUE_FD;
    properties->externalSemaphoreFeatures =
        VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT;
  }
}

static VkResult
layer_vkCreateSemaphore (VkDevice device, const VkSemaphoreCreateInfo *info,
    const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
  if (!fake_call ("vkCreateSemaphore"))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;

  /* lavapipe must not see the request to export. */
  VkSemaphoreCreateInfo plain = *info;
  VkSemaphoreTypeCreateInfo type;
  plain.pNext = layer_find_struct (info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  if (plain.pNext) {
    type = *(const VkSemaphoreTypeCreateInfo *) plain.pNext;
    type.pNext = NULL;
    plain.pNext = &type;
  }
  return NEXT (device, vkCreateSemaphore) (device, &plain, allocator, semaphore);
}

static void
layer_vkDestroySemaphore (
    VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *allocator)
{
  fake_mirror_stop (semaphore);
  fake_semaphore_withdraw (semaphore);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_queue_push_tail (&retired, g_memdup2 (&(Retired) { device, semaphore }, sizeof (Retired)));
}

static FakeSemaphoreSource
source_of (VkDevice device, VkSemaphore semaphore)
{
  return (FakeSemaphoreSource) { device, semaphore, NEXT (device, vkWaitSemaphores),
    NEXT (device, vkSignalSemaphore), NEXT (device, vkGetSemaphoreCounterValue) };
}

static VkResult
layer_vkImportSemaphoreFdKHR (VkDevice device, const VkImportSemaphoreFdInfoKHR *info)
{
  const FakeSemaphoreSource copy = source_of (device, info->semaphore);
  return fake_mirror_start (&copy, info->fd) ? VK_SUCCESS : VK_ERROR_INVALID_EXTERNAL_HANDLE;
}

static VkResult
layer_vkGetSemaphoreFdKHR (VkDevice device, const VkSemaphoreGetFdInfoKHR *info, int *fd)
{
  if (!fake_call ("vkGetSemaphoreFdKHR"))
    return VK_ERROR_TOO_MANY_OBJECTS;
  const FakeSemaphoreSource source = source_of (device, info->semaphore);
  *fd = fake_semaphore_export (&source);
  return *fd >= 0 ? VK_SUCCESS : VK_ERROR_TOO_MANY_OBJECTS;
}

static VkResult
layer_vkAllocateMemory (VkDevice device, const VkMemoryAllocateInfo *info,
    const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
  if (!fake_call ("vkAllocateMemory") || !fake_has_room ((gint64) info->allocationSize))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const VkResult result = NEXT (device, vkAllocateMemory) (device, info, allocator, memory);
  if (result == VK_SUCCESS) {
    layer_note_memory (*memory, info);

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_hash_table_insert (memory_sizes, *memory, GSIZE_TO_POINTER (info->allocationSize));
    fake_add ("live-vulkan-memory", 1);
    fake_add ("live-vulkan-bytes", (gint64) info->allocationSize);
  }
  return result;
}

static void
layer_vkFreeMemory (VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
  gpointer size;
  g_mutex_lock (&lock);
  if (g_hash_table_steal_extended (memory_sizes, memory, NULL, &size)) {
    fake_add ("live-vulkan-memory", -1);
    fake_add ("live-vulkan-bytes", -(gint64) GPOINTER_TO_SIZE (size));
  }
  g_mutex_unlock (&lock);
  NEXT (device, vkFreeMemory) (device, memory, allocator);
}

static PFN_vkVoidFunction layer_vkGetInstanceProcAddr (VkInstance instance, const char *name);
static PFN_vkVoidFunction layer_vkGetDeviceProcAddr (VkDevice device, const char *name);

static PFN_vkVoidFunction
find_function (gconstpointer handle, const gchar *name)
{
  static const LayerHook hooks[] = {
    HOOK (vkAllocateMemory),
    HOOK (vkCreateDevice),
    HOOK (vkCreateInstance),
    HOOK (vkCreateSemaphore),
    HOOK (vkDestroyDevice),
    HOOK (vkDestroySemaphore),
    HOOK (vkEnumerateDeviceExtensionProperties),
    HOOK (vkFreeMemory),
    HOOK (vkGetDeviceProcAddr),
    HOOK (vkGetInstanceProcAddr),
    HOOK (vkGetPhysicalDeviceExternalSemaphoreProperties),
    HOOK (vkGetSemaphoreFdKHR),
    HOOK (vkImportSemaphoreFdKHR),
    { 0 },
  };
  const PFN_vkVoidFunction own = find_hook (hooks, name) ?: find_hook (layer_image_hooks, name);
  if (own)
    return own;

  const PFN_vkVoidFunction next = handle ? layer_next_function (handle, name) : NULL;
  return next ? find_hook (layer_fault_hooks, name) ?: next : NULL;
}

static PFN_vkVoidFunction
layer_vkGetInstanceProcAddr (VkInstance instance, const char *name)
{
  return find_function (instance, name);
}

static PFN_vkVoidFunction
layer_vkGetDeviceProcAddr (VkDevice device, const char *name)
{
  return find_function (device, name);
}

VkResult
vkNegotiateLoaderLayerInterfaceVersion (VkNegotiateLayerInterface *interface)
{
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = layer_vkGetInstanceProcAddr;
  interface->pfnGetDeviceProcAddr = layer_vkGetDeviceProcAddr;
  interface->pfnGetPhysicalDeviceProcAddr = NULL;
  return VK_SUCCESS;
}

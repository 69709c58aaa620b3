/* A Vulkan driver that presents the devices of the driver in GPUBRIDGE_DECOY_OF once more, as other
 * GPUs that rank first. With it, a machine with one GPU or none can test the choice between two.
 * They claim 8 GiB of free memory, or GPUBRIDGE_DECOY_FREE_MIB. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_icd.h>

#define EXPORT __attribute__ ((visibility ("default")))

static PFN_vkGetPhysicalDeviceProperties real_get_properties;
static PFN_vkGetPhysicalDeviceProperties2 real_get_properties2;
static PFN_vkGetPhysicalDeviceMemoryProperties2 real_get_memory;

static void *
find_real (const char *name)
{
  return dlsym (dlopen (getenv ("GPUBRIDGE_DECOY_OF"), RTLD_LAZY), name);
}

static void
disguise (VkPhysicalDeviceProperties *properties)
{
  static const char name[] = "Decoy GPU";

  memcpy (properties->deviceName, name, sizeof name);
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  /* The loader sorts devices of one type by their place on the bus, and then by this. */
  properties->deviceID = properties->vendorID;
}

static void
get_properties (VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
  real_get_properties (device, properties);
  disguise (properties);
}

static void
get_properties2 (VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties)
{
  real_get_properties2 (device, properties);
  disguise (&properties->properties);
  for (VkBaseOutStructure *next = properties->pNext; next; next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES)
      ((VkPhysicalDeviceIDProperties *) next)->deviceUUID[0] ^= 0xff;
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)
      ((VkPhysicalDeviceVulkan11Properties *) next)->deviceUUID[0] ^= 0xff;
  }
}

static void
get_memory (VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2 *properties)
{
  const char *free_mib = getenv ("GPUBRIDGE_DECOY_FREE_MIB");
  VkPhysicalDeviceMemoryBudgetPropertiesEXT *heaps = properties->pNext;

  real_get_memory (device, properties);
  if (heaps && heaps->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)
    heaps->heapBudget[0] =
        heaps->heapUsage[0] + ((free_mib ? strtoull (free_mib, NULL, 10) : 8192) << 20);
}

EXPORT PFN_vkVoidFunction
vk_icdGetInstanceProcAddr (VkInstance instance, const char *name)
{
  const PFN_vkGetInstanceProcAddr get = find_real ("vk_icdGetInstanceProcAddr");
  const PFN_vkVoidFunction real = get (instance, name);

  if (real && strcmp (name, "vkGetPhysicalDeviceProperties") == 0) {
    real_get_properties = (PFN_vkGetPhysicalDeviceProperties) real;
    return (PFN_vkVoidFunction) get_properties;
  }
  if (real && strstr (name, "vkGetPhysicalDeviceProperties2")) {
    real_get_properties2 = (PFN_vkGetPhysicalDeviceProperties2) real;
    return (PFN_vkVoidFunction) get_properties2;
  }
  if (real && strstr (name, "vkGetPhysicalDeviceMemoryProperties2")) {
    real_get_memory = (PFN_vkGetPhysicalDeviceMemoryProperties2) real;
    return (PFN_vkVoidFunction) get_memory;
  }
  return real;
}

EXPORT VkResult
vk_icdNegotiateLoaderICDInterfaceVersion (uint32_t *version)
{
  const PFN_vk_icdNegotiateLoaderICDInterfaceVersion negotiate =
      find_real ("vk_icdNegotiateLoaderICDInterfaceVersion");

  return negotiate (version);
}

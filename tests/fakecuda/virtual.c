/* cuMemCreate() and its companions. The memory is a file that lavapipe exported, so that lavapipe
 * can import it. A reservation holds one mapping. */
#include "driver.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define GRANULARITY (2 << 20)

typedef struct {
  int fd;
  CUmemAllocationProp properties;
} Memory;

static int
export_from_device (VkDevice device, gsize size)
{
  const VkExportMemoryAllocateInfo export = {
    .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
    .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  const VkMemoryAllocateInfo allocation = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &export, size,
    0 };
  VkMemoryGetFdInfoKHR info = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
    .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  int fd = -1;

  if (vkAllocateMemory (device, &allocation, NULL, &info.memory) == VK_SUCCESS) {
    ((PFN_vkGetMemoryFdKHR) vkGetDeviceProcAddr (device, "vkGetMemoryFdKHR")) (device, &info, &fd);
    vkFreeMemory (device, info.memory, NULL);
  }
  return fd;
}

static int
create_file (gsize size)
{
  const VkDeviceQueueCreateInfo queue = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
    .queueCount = 1,
    .pQueuePriorities = &(float) { 1 },
  };
  const VkDeviceCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
    .queueCreateInfoCount = 1,
    .pQueueCreateInfos = &queue,
    .enabledExtensionCount = 1,
    .ppEnabledExtensionNames = &(const char *) { VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME },
  };
  VkInstance instance;
  VkPhysicalDevice lavapipe = fake_open_lavapipe (&instance);
  VkDevice device;
  int fd = -1;

  if (lavapipe && vkCreateDevice (lavapipe, &info, NULL, &device) == VK_SUCCESS) {
    fd = export_from_device (device, size);
    vkDestroyDevice (device, NULL);
  }
  vkDestroyInstance (instance, NULL);
  return fd;
}

CUresult
cuMemGetAllocationGranularity (
    size_t *size, const CUmemAllocationProp *properties, CUmemAllocationGranularity_flags flags)
{
  *size = GRANULARITY;
  return CUDA_SUCCESS;
}

CUresult
cuMemCreate (CUmemGenericAllocationHandle *handle, size_t size,
    const CUmemAllocationProp *properties, unsigned long long flags)
{
  ENTER ();
  REQUIRE (
      size > 0 && size % GRANULARITY == 0, CUDA_ERROR_INVALID_VALUE, "the size is not rounded");
  const Memory memory = { create_file (size), *properties };
  if (memory.fd < 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  *handle = (guintptr) g_atomic_rc_box_dup (sizeof memory, &memory);
  fake_add ("live-memory", 1);
  return CUDA_SUCCESS;
}

static void
memory_clear (gpointer memory)
{
  close (((Memory *) memory)->fd);
  fake_add ("live-memory", -1);
}

CUresult
cuMemRelease (CUmemGenericAllocationHandle handle)
{
  g_atomic_rc_box_release_full ((Memory *) handle, memory_clear);
  return CUDA_SUCCESS;
}

CUresult
cuMemRetainAllocationHandle (CUmemGenericAllocationHandle *handle, void *address)
{
  *handle = fake_memory_find_mapping ((CUdeviceptr) address, FALSE);
  return *handle && g_atomic_rc_box_acquire ((Memory *) *handle) ? CUDA_SUCCESS
                                                                 : CUDA_ERROR_INVALID_VALUE;
}

CUmemAllocationHandleType
fake_memory_get_handle_types (CUdeviceptr address)
{
  const Memory *memory = (const Memory *) fake_memory_find_mapping (address, FALSE);

  return memory ? memory->properties.requestedHandleTypes : CU_MEM_HANDLE_TYPE_NONE;
}

CUresult
cuMemExportToShareableHandle (void *fd, CUmemGenericAllocationHandle handle,
    CUmemAllocationHandleType type, unsigned long long flags)
{
  ENTER ();
  const Memory *memory = (const Memory *) handle;
  REQUIRE (memory->properties.requestedHandleTypes & type, CUDA_ERROR_INVALID_VALUE,
      "the memory was not created for export");
  *(int *) fd = fcntl (memory->fd, F_DUPFD_CLOEXEC, 0);
  return CUDA_SUCCESS;
}

/* The file's data need not start on a page, so a reservation starts where that of a file does. */
static gpointer
find_data_offset (gpointer unused)
{
  MesaHeader header = { 0 };
  const int fd = create_file (GRANULARITY);

  if (pread (fd, &header, sizeof header, 0) == sizeof header)
    close (fd);
  return GSIZE_TO_POINTER (header.data_offset);
}

static gsize
data_offset (void)
{
  static GOnce once = G_ONCE_INIT;
  return GPOINTER_TO_SIZE (g_once (&once, find_data_offset, NULL));
}

CUresult
cuMemAddressReserve (
    CUdeviceptr *start, size_t size, size_t alignment, CUdeviceptr wanted, unsigned long long flags)
{
  ENTER ();
  void *range = mmap (NULL, data_offset () + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *start = (CUdeviceptr) range + data_offset ();
  return range == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult
cuMemAddressFree (CUdeviceptr start, size_t size)
{
  munmap ((void *) (start - data_offset ()), data_offset () + size);
  return CUDA_SUCCESS;
}

CUresult
cuMemMap (CUdeviceptr start, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
    unsigned long long flags)
{
  ENTER ();
  if (mmap ((void *) (start - data_offset ()), data_offset () + size, PROT_READ | PROT_WRITE,
          (g_getenv ("FAKE_CUDA_BLIND_MAPPINGS") ? MAP_PRIVATE : MAP_SHARED) | MAP_FIXED,
          ((const Memory *) handle)->fd, 0) == MAP_FAILED)
    return CUDA_ERROR_OUT_OF_MEMORY;
  fake_memory_add_mapping (start, size, (guintptr) g_atomic_rc_box_acquire ((Memory *) handle));
  return CUDA_SUCCESS;
}

CUresult
cuMemUnmap (CUdeviceptr start, size_t size)
{
  const CUmemGenericAllocationHandle handle = fake_memory_find_mapping (start, TRUE);
  REQUIRE (handle, CUDA_ERROR_INVALID_VALUE, "nothing is mapped there");
  return cuMemRelease (handle);
}

CUresult
cuMemSetAccess (CUdeviceptr start, size_t size, const CUmemAccessDesc *access, size_t count)
{
  return CUDA_SUCCESS;
}

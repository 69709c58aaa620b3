/* The device and its contexts. */
#include "driver.h"

#define MAX_NESTING 32
#define MAX_VULKAN_DEVICES 16

/* Callers load the versions of these that their own cuda.h names. */
#undef cuCtxCreate
#undef cuDeviceGetUuid

static _Thread_local CUcontext stack[MAX_NESTING];
static _Thread_local guint depth;

static GMutex primary_lock;
static CUcontext primary;
static guint primary_users;

CUresult
cuInit (unsigned flags)
{
  return g_getenv ("FAKE_CUDA_NO_DEVICE") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult
cuDriverGetVersion (int *version)
{
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorName (CUresult error, const char **name)
{
  *name = error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR";
  return CUDA_SUCCESS;
}

CUresult
cuGetErrorString (CUresult error, const char **text)
{
  if (error == CUDA_ERROR_ILLEGAL_ADDRESS)
    *text = "an illegal memory access was encountered";
  else
    *text =
        error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "the test driver refused the call";
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetCount (int *count)
{
  *count = 1;
  return cuInit (0);
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  *device = 0;
  return ordinal == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult
cuDeviceGetName (char *name, int length, CUdevice device)
{
  g_strlcpy (name, "CUDA test driver", length);
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
      *value = 512;
      break;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT:
      *value = 32;
      break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      *value = 9;
      break;
    default:
      *value = 0;
  }
  return CUDA_SUCCESS;
}

CUresult
cuDeviceCanAccessPeer (int *can_access, CUdevice device, CUdevice peer)
{
  *can_access = 0;
  return CUDA_SUCCESS;
}

VkPhysicalDevice
fake_open_lavapipe (VkInstance *instance)
{
  const VkApplicationInfo application = { .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
    .apiVersion = VK_API_VERSION_1_2 };
  const VkInstanceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
    .pApplicationInfo = &application };
  VkPhysicalDevice devices[MAX_VULKAN_DEVICES];
  guint32 count = MAX_VULKAN_DEVICES;

  *instance = VK_NULL_HANDLE;
  if (vkCreateInstance (&info, NULL, instance) != VK_SUCCESS ||
      vkEnumeratePhysicalDevices (*instance, &count, devices) < VK_SUCCESS)
    return VK_NULL_HANDLE;
  for (guint i = 0; i < count; i++) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties (devices[i], &properties);
    if (g_str_has_prefix (properties.deviceName, "llvmpipe"))
      return devices[i];
  }
  return VK_NULL_HANDLE;
}

static gpointer
find_lavapipe_uuid (gpointer uuid)
{
  VkPhysicalDeviceVulkan11Properties ids = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES
  };
  VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
    .pNext = &ids };
  VkInstance instance;
  VkPhysicalDevice lavapipe = fake_open_lavapipe (&instance);

  if (lavapipe)
    vkGetPhysicalDeviceProperties2 (lavapipe, &all);
  vkDestroyInstance (instance, NULL);
  return memcpy (uuid, ids.deviceUUID, VK_UUID_SIZE);
}

CUresult
cuDeviceGetUuid_v2 (CUuuid *uuid, CUdevice device)
{
  static GOnce once = G_ONCE_INIT;
  static CUuuid lavapipe;
  *uuid = *(const CUuuid *) g_once (&once, find_lavapipe_uuid, &lavapipe);
  if (g_getenv ("FAKE_CUDA_OTHER_GPU"))
    uuid->bytes[0] ^= 1;
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGetUuid (CUuuid *uuid, CUdevice device)
{
  return cuDeviceGetUuid_v2 (uuid, device);
}

CUcontext
fake_current_context (void)
{
  return depth > 0 ? stack[depth - 1] : NULL;
}

static CUcontext
context_new (void)
{
  CUcontext context = g_new0 (struct CUctx_st, 1);
  fake_streams_open (context);
  fake_add ("live-contexts", 1);
  return context;
}

CUresult
cuCtxCreate_v2 (CUcontext *context, unsigned flags, CUdevice device)
{
  ENTER ();
  *context = context_new ();
  return cuCtxPushCurrent (*context);
}

CUresult
cuCtxDestroy (CUcontext context)
{
  if (fake_current_context () == context)
    depth--;
  fake_streams_close (context);
  fake_add ("live-contexts", -1);
  g_free (context);
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *context, CUdevice device)
{
  ENTER ();
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&primary_lock);
  if (primary_users++ == 0)
    primary = context_new ();
  *context = primary;
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRelease (CUdevice device)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&primary_lock);
  REQUIRE (primary_users > 0, CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
  return --primary_users == 0 ? cuCtxDestroy (primary) : CUDA_SUCCESS;
}

CUresult
cuCtxPushCurrent (CUcontext context)
{
  REQUIRE (context, CUDA_ERROR_INVALID_VALUE, "the context is NULL");
  REQUIRE (depth < MAX_NESTING, CUDA_ERROR_INVALID_VALUE, "contexts are pushed but not popped");
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult
cuCtxPopCurrent (CUcontext *context)
{
  REQUIRE_CONTEXT ();
  depth--;
  if (context)
    *context = stack[depth];
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetCurrent (CUcontext *context)
{
  *context = fake_current_context ();
  return CUDA_SUCCESS;
}

CUresult
cuCtxGetDevice (CUdevice *device)
{
  ENTER_IN_CONTEXT ();
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult
cuCtxSynchronize (void)
{
  ENTER_IN_CONTEXT ();
  fake_add ("host-waits", 1);
  fake_streams_finish (fake_current_context ());
  return CUDA_SUCCESS;
}

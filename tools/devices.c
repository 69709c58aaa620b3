#include "config.h"

#include "devices.h"

#include "gst/gpubridge/internal/device.h"
#include "report.h"

#ifdef HAVE_CUDA
#include "gst/gpubridge/internal/sharing.h"
#endif

#define NVIDIA_VENDOR_ID 0x10de

static const gchar *
yes_no (gboolean value)
{
  return value ? "yes" : "no";
}

static void
examine_vulkan_device (Devices *devices, GstVulkanInstance *instance, guint index)
{
  VkPhysicalDeviceDriverProperties driver = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
  };
  VkPhysicalDeviceProperties2 all = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
    .pNext = &driver,
  };
  g_autofree gchar *selector = g_strdup_printf ("%u", index);
  g_autoptr (GError) error = NULL;
  GstGpuDevice *device = gst_gpu_device_open (instance, NULL, selector, &error);

  if (!device) {
    report (VERDICT_NOTE, "%u: unusable. %s", index, error->message);
    return;
  }

  vkGetPhysicalDeviceProperties2 (device->physical, &all);
  report (VERDICT_OK,
      "%u: %s%s, Vulkan %u.%u, driver %s %s. Shares memory: %s; semaphores: %s; CUDA's pitch: %s.",
      index, all.properties.deviceName,
      all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? " (on the CPU)" : "",
      VK_API_VERSION_MAJOR (all.properties.apiVersion),
      VK_API_VERSION_MINOR (all.properties.apiVersion), driver.driverName, driver.driverInfo,
      yes_no (device->exports_memory), yes_no (device->exports_semaphores),
      yes_no (device->chooses_pitch));
  g_ptr_array_add (devices->vulkan, device);
}

static void
examine_vulkan (Devices *devices)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstGpuDevice) best = gst_gpu_device_open (NULL, NULL, NULL, &error);

  if (!best) {
    report (VERDICT_PROBLEM, "%s", error->message);
    return;
  }
  for (guint i = 0; i < best->vulkan->instance->n_physical_devices; i++)
    examine_vulkan_device (devices, best->vulkan->instance, i);
}

/* Without an NVIDIA GPU, nobody misses CUDA. */
static Verdict
judge_absent_cuda (const Devices *devices)
{
  for (guint i = 0; i < devices->vulkan->len; i++) {
    const GstGpuDevice *device = devices->vulkan->pdata[i];

    if (device->properties.vendorID == NVIDIA_VENDOR_ID)
      return VERDICT_PROBLEM;
  }
  return VERDICT_NOTE;
}

#ifdef HAVE_CUDA
static void
examine_cuda_device (Devices *devices, gint id)
{
  g_autoptr (GstObject) owner = (GstObject *) gst_cuda_context_new (id);
  GstCudaContext *context = (GstCudaContext *) owner;
  g_autoptr (GError) error = NULL;
  g_autofree gchar *name = NULL;
  guint8 uuid[VK_UUID_SIZE];

  const gboolean known = context && gst_gpu_cuda_identify (context, uuid, &name, &error);
  if (!known) {
    report (VERDICT_PROBLEM,
        "%d: does not open. %s Check with nvidia-smi that it has free memory and that no other "
        "process has it to itself.",
        id, error ? error->message : "");
    return;
  }

  g_autoptr (GstGpuDevice) device =
      devices->vulkan->len > 0 ? gst_gpu_device_open (NULL, uuid, NULL, &error) : NULL;
  if (!device) {
    report (error ? VERDICT_PROBLEM : VERDICT_NOTE, "%s: %s", name,
        error ? error->message : "needs Vulkan.");
  } else if (!device->exports_memory) {
    report (VERDICT_PROBLEM, "%s: its Vulkan driver cannot share memory. Update the driver.", name);
  } else if (!gst_gpu_sharing_decide (device, context, &error)) {
    report (VERDICT_PROBLEM, "%s: cannot share frames. %s", name, error->message);
  } else {
    const gboolean shares = device->frame_kind == GST_GPU_FRAME_SHARED;

    report (shares && device->exports_semaphores ? VERDICT_OK : VERDICT_NOTE,
        "%s is Vulkan device %u, and shares frames %s.%s", name,
        device->vulkan->physical_device->device_index,
        shares ? "with no copy" : "by a copy at each crossing",
        device->exports_semaphores
            ? ""
            : " Without shared semaphores the CPU waits at each crossing. Update the driver.");
    g_array_append_val (devices->cuda, id);
  }
}

static void
examine_cuda (Devices *devices)
{
  g_autoptr (GError) error = NULL;
  gint count = 0;

  if (!gst_gpu_cuda_load (&error) ||
      !gst_gpu_cuda_check (CuDeviceGetCount (&count), "cuDeviceGetCount", &error))
    report (judge_absent_cuda (devices), "%s%s", error->message,
        g_getenv ("CUDA_VISIBLE_DEVICES") ? " Also check CUDA_VISIBLE_DEVICES, which is set." : "");
  for (gint id = 0; id < count; id++)
    examine_cuda_device (devices, id);
}
#else
static void
examine_cuda (Devices *devices)
{
  report (judge_absent_cuda (devices),
      "This build has no CUDA support. Install cuda.h and build with -Dcuda=enabled.");
}
#endif

void
devices_examine (Devices *devices)
{
  devices->vulkan = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_device_unref);
  devices->cuda = g_array_new (FALSE, FALSE, sizeof (gint));
  report_section ("Vulkan devices");
  examine_vulkan (devices);
  report_section ("CUDA devices");
  examine_cuda (devices);
}

void
devices_clear (Devices *devices)
{
  g_ptr_array_unref (devices->vulkan);
  g_array_unref (devices->cuda);
}

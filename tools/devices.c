#include "devices.h"

#include "cudadevices.h"
#include "gst/gpubridge/internal/vk/device.h"
#include "report.h"
#include "shortfalls.h"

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
  shortfalls_report (device, index);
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

void
devices_examine (Devices *devices)
{
  devices->vulkan = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_device_unref);
  devices->cuda = g_array_new (FALSE, FALSE, sizeof (gint));
  report_section ("Vulkan devices");
  examine_vulkan (devices);
  report_section ("CUDA devices");
  cuda_devices_examine (devices->cuda, devices->vulkan->len > 0, judge_absent_cuda (devices));
}

void
devices_clear (Devices *devices)
{
  g_ptr_array_unref (devices->vulkan);
  g_array_unref (devices->cuda);
}

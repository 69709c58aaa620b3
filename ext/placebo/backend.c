#include "backend.h"

#define GST_CAT_DEFAULT gst_gpu_placebo_debug

static void
on_log (void *data, enum pl_log_level level, const char *message)
{
  static const GstDebugLevel levels[] = {
    [PL_LOG_FATAL] = GST_LEVEL_WARNING,
    [PL_LOG_ERR] = GST_LEVEL_WARNING,
    [PL_LOG_WARN] = GST_LEVEL_WARNING,
    [PL_LOG_INFO] = GST_LEVEL_INFO,
    [PL_LOG_DEBUG] = GST_LEVEL_DEBUG,
    [PL_LOG_TRACE] = GST_LEVEL_TRACE,
  };
  PlaceboBackend *backend = data;

  GST_CAT_LEVEL_LOG (GST_CAT_DEFAULT, levels[level], NULL, "%s", message);
  if (level == PL_LOG_WARN)
    g_string_assign (backend->warning, message);
  if (level > PL_LOG_ERR || backend->cause_is_complete)
    return;

  /* Indented lines list valid values. What comes after is a consequence, or the shader's text. */
  if (backend->cause->len == 0 || message[0] == ' ')
    g_string_append (backend->cause, message + (message[0] == ' '));
  else
    backend->cause_is_complete = TRUE;
}

gchar *
placebo_backend_take_cause (PlaceboBackend *backend)
{
  gchar *cause =
      g_utf8_make_valid ((backend->cause->len ? backend->cause : backend->warning)->str, -1);

  g_string_truncate (backend->cause, 0);
  backend->cause_is_complete = FALSE;
  return g_strstrip (g_strdelimit (cause, "\n", ' '));
}

static pl_vulkan
import (pl_log log, PlaceboQueue *queue)
{
  const GstGpuDevice *device = queue->device;
  GstVulkanInstance *instance = device->vulkan->instance;
  const gboolean has_1_3 = device->properties.apiVersion >= VK_API_VERSION_1_3 &&
      gst_vulkan_instance_check_version (instance, 1, 3, 0);
  const char *const extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;

  /* GstVulkanDevice enables all of these that the GPU has. */
  VkPhysicalDeviceVulkan13Features features_1_3 = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
  };
  VkPhysicalDeviceVulkan12Features features_1_2 = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    .pNext = has_1_3 ? &features_1_3 : NULL,
  };
  VkPhysicalDeviceFeatures2 features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    .pNext = &features_1_2,
  };
  vkGetPhysicalDeviceFeatures2 (device->physical, &features);

  const struct pl_vulkan_import_params params = {
    .instance = instance->instance,
    .get_proc_addr = placebo_find_function,
    .phys_device = device->physical,
    .device = device->handle,
    .extensions = &extension,
    .num_extensions = gst_vulkan_device_is_extension_enabled (device->vulkan, extension) ? 1 : 0,
    .queue_graphics = { device->queue->family, 1 },
    .features = &features,
    .lock_queue = placebo_lock_queue,
    .unlock_queue = placebo_unlock_queue,
    .queue_ctx = queue,
    .max_api_version = has_1_3 ? VK_API_VERSION_1_3 : VK_API_VERSION_1_2,
  };
  return pl_vulkan_import (log, &params);
}

/* libplacebo is given a family, and takes its first queue. */
static gboolean
suits (const GstVulkanQueue *queue)
{
  const GstVulkanPhysicalDevice *physical = queue->device->physical_device;

  return queue->index == 0 &&
      (physical->queue_family_props[queue->family].queueFlags & VK_QUEUE_GRAPHICS_BIT);
}

PlaceboBackend *
placebo_backend_new (GstGpuDevice *device, GError **error)
{
  if (!suits (device->queue))
    return gst_gpu_fail_null (error, NO_DEVICE,
        "libplacebo needs the first graphics queue of %s, and the pipeline has another. Supply "
        "that queue, or use another device.",
        device->properties.deviceName);

  PlaceboBackend *backend = g_new0 (PlaceboBackend, 1);
  const GstDebugLevel threshold = gst_debug_category_get_threshold (GST_CAT_DEFAULT);
  struct pl_log_params log = { .log_cb = on_log, .log_priv = backend, .log_level = PL_LOG_WARN };

  if (threshold >= GST_LEVEL_INFO)
    log.log_level = threshold >= GST_LEVEL_TRACE ? PL_LOG_TRACE : PL_LOG_DEBUG;
  backend->device = gst_gpu_device_ref (device);
  backend->queue.device = device;
  backend->cause = g_string_new (NULL);
  backend->warning = g_string_new ("no cause is given");
  backend->log = pl_log_create (PL_API_VER, &log);
  backend->vulkan = import (backend->log, &backend->queue);
  if (!backend->vulkan) {
    g_autofree gchar *cause = placebo_backend_take_cause (backend);

    gst_gpu_error_set (error, NO_DEVICE,
        "libplacebo cannot use %s (%s). Update the driver, or use another device.",
        device->properties.deviceName, cause);
    placebo_backend_free (backend);
    return NULL;
  }

  /* Where compute queues outnumber fragment queues, libplacebo runs its own passes as compute
   * shaders, and it has no other switch for that. Our images can only be written so: see frame.c.
   */
  backend->gpu = backend->vulkan->gpu;
  ((struct pl_gpu_t *) backend->gpu)->limits.fragment_queues = 0;
  return backend;
}

void
placebo_backend_free (PlaceboBackend *backend)
{
  pl_vulkan_destroy (&backend->vulkan);
  pl_log_destroy (&backend->log);
  g_string_free (backend->cause, TRUE);
  g_string_free (backend->warning, TRUE);
  gst_gpu_device_unref (backend->device);
  g_free (backend);
}

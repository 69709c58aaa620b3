#include "vk.h"

gboolean
gst_gpu_vk_check (VkResult result, const gchar *call, GError **error)
{
  if (result >= VK_SUCCESS)
    return TRUE;

  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    return gst_gpu_fail (error, NO_MEMORY,
        "Out of %s memory in %s. Lower max-in-flight, shorten queues, or free memory elsewhere.",
        result == VK_ERROR_OUT_OF_HOST_MEMORY ? "host" : "GPU", call);
  if (result == VK_ERROR_DEVICE_LOST)
    return gst_gpu_fail (error, FAILED,
        "The Vulkan device was lost in %s. Check that the shader ends and stays within its "
        "buffers, then make the pipeline anew.",
        call);
  return gst_gpu_fail (error, FAILED, "%s failed: %s.", call, gst_vulkan_result_to_string (result));
}

#include "vk.h"

gboolean
gst_gpu_vk_check_at (const GstGpuOrigin *origin, VkResult result, const gchar *call, GError **error)
{
  if (result >= VK_SUCCESS)
    return TRUE;

  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    gst_gpu_error_set_at (origin, error, GST_GPU_ERROR_NO_MEMORY,
        "Out of %s memory in %s. Lower max-in-flight, shorten queues, or free memory elsewhere.",
        result == VK_ERROR_OUT_OF_HOST_MEMORY ? "host" : "GPU", call);
  else if (result == VK_ERROR_DEVICE_LOST)
    gst_gpu_error_set_at (origin, error, GST_GPU_ERROR_FAILED,
        "The Vulkan device was lost in %s. Check that the shader ends and stays within its "
        "buffers, then make the pipeline anew.",
        call);
  else
    gst_gpu_error_set_at (origin, error, GST_GPU_ERROR_FAILED, "%s failed: %s.", call,
        gst_vulkan_result_to_string (result));
  return FALSE;
}

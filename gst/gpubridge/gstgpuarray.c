#include "gstgpuarray.h"

#include "gstgpucontext-private.h"
#include "internal/util/parallelcopy.h"
#include "internal/vk/staging.h"
#include "sample.h"

GstSample *
gst_gpu_array_new (GstGpuContext *context, const GstGpuArrayInfo *info, gconstpointer data,
    gsize count, GstGpuLocation location, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_CONTEXT (context), NULL);
  g_return_val_if_fail (info != NULL, NULL);

  g_auto (GstGpuData) contents = { 0 };
  if (!gst_gpu_context_check_location (context, location, error) ||
      !gst_gpu_array_info_validate (info, error))
    return NULL;
  if (!g_size_checked_mul (&contents.size, count, info->stride))
    return gst_gpu_fail_null (
        error, INVALID, "An array of %zu elements is larger than any memory", count);
  if (!gst_gpu_array_info_count (info, contents.size, &count, error))
    return NULL;

  const gboolean filled = data && count > 0;
  g_autoptr (GstGpuAllocation) staging = NULL;
  if (filled || location == GST_GPU_LOCATION_CPU) {
    staging = gst_gpu_allocation_cache_acquire (
        context->staging, contents.size, GST_GPU_WRITER_HOST, error);
    if (!staging)
      return NULL;
    if (filled)
      gst_gpu_parallel_copy (staging->host, data, contents.size);
  }

  if (location == GST_GPU_LOCATION_CPU) {
    contents.allocation = g_steal_pointer (&staging);
  } else {
    /* Vulkan may reuse what its own queue still reads; the application's work is not in order. */
    const GstGpuWriter writer = filled ? GST_GPU_WRITER_QUEUE : GST_GPU_WRITER_EXTERNAL;

    contents.allocation =
        gst_gpu_allocation_cache_acquire (context->arrays, contents.size, writer, error);
    if (!contents.allocation ||
        (filled &&
            !gst_gpu_staging_copy (staging, contents.allocation, 0, contents.size, NULL, error)))
      return NULL;
    context->stats.copies += filled;
  }
  return gst_gpu_context_present (
      context, &contents, gst_gpu_array_info_to_caps (info), location, GST_GPU_WRITE, error);
}

gsize
gst_gpu_array_get_count (GstSample *array)
{
  g_return_val_if_fail (GST_IS_SAMPLE (array), 0);

  GstGpuArrayInfo info;
  gsize count;
  return gst_gpu_sample_inspect (array, &info, &count, NULL) ? count : 0;
}

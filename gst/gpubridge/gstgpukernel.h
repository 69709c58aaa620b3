/* A shader on arrays in one call, with no pipeline. */
#pragma once

#include <gst/gpubridge/gstgpucontext.h>

G_BEGIN_DECLS

/**
 * GstGpuKernel:
 *
 * A shader that is ready to run. Any thread may use it, and calls take turns.
 */
#define GST_TYPE_GPU_KERNEL (gst_gpu_kernel_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuKernel, gst_gpu_kernel, GST, GPU_KERNEL, GObject)

/**
 * gst_gpu_kernel_new:
 * @context: the context of the arrays
 * @properties: (array zero-terminated=1): the names and values of `vulkancompute`'s properties in
 *   turn, such as `{ "location", "scale.wgsl", NULL }`
 * @error: where to store the cause of a failure
 *
 * Loads a shader that reads and writes arrays.
 *
 * Returns: (transfer full) (nullable): the kernel
 */
GstGpuKernel *gst_gpu_kernel_new (
    GstGpuContext *context, const gchar *const *properties, GError **error);

/**
 * gst_gpu_kernel_run:
 * @kernel: a kernel
 * @inputs: (array length=n_inputs): an array for each of the shader's inputs, in any memory
 * @n_inputs: the length of @inputs
 * @params: (nullable): parameters for this call alone, such as `gain=2,offset=1`
 * @error: where to store the cause of a failure
 *
 * Queues the shader, and returns without waiting for it unless its output has a count. A failure
 * leaves @kernel ready for the next call.
 *
 * Returns: (transfer full) (element-type GstSample) (nullable): the output and then the results,
 *   whose names are in the field `name` of their info. They are in CUDA memory if the first input
 *   is, and otherwise in Vulkan memory.
 */
GPtrArray *gst_gpu_kernel_run (GstGpuKernel *kernel, GstSample *const *inputs, guint n_inputs,
    const gchar *params, GError **error);

G_END_DECLS

/* Arrays as DLPack tensors, for PyTorch, CuPy, JAX and NumPy. Any thread may call these functions.
 * In a build without dlpack.h they fail with GST_GPU_ERROR_UNSUPPORTED. */
#pragma once

#include <gst/gpubridge/gstgpucontext.h>

G_BEGIN_DECLS

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/**
 * gst_gpu_array_from_dlpack: (skip)
 * @context: for a tensor in CUDA memory, a context from gst_gpu_context_new_for_cuda()
 * @managed: (transfer full): a tensor in CUDA or system memory, with any strides. Its deleter runs
 *   after the last use, on any thread. If the call fails, the caller keeps it.
 * @stream: (nullable): the `CUstream` whose work so far fills a CUDA tensor
 * @error: where to store the cause of a failure
 *
 * Wraps a tensor as a #GstGpuWrapper does, without waiting on the host.
 *
 * Returns: (transfer full) (nullable): the array, in the same kind of memory
 */
GstSample *gst_gpu_array_from_dlpack (
    GstGpuContext *context, struct DLManagedTensor *managed, gpointer stream, GError **error);

/**
 * gst_gpu_array_to_dlpack: (skip)
 * @array: (transfer none): an array in CUDA or system memory. Write to the tensor only if nobody
 *   else holds the buffer of @array, and drop the tensor before reading or pushing @array.
 * @stream: (nullable): the `CUstream` on which a CUDA tensor will be used. It is made to wait for
 *   @array, and must outlive the tensor, whose memory is reused only after the work queued there.
 * @error: where to store the cause of a failure
 *
 * Presents an array as a tensor on the same memory, without waiting on the host.
 *
 * Returns: (transfer full) (nullable): the tensor; its deleter frees it
 */
struct DLManagedTensor *gst_gpu_array_to_dlpack (GstSample *array, gpointer stream, GError **error);

/**
 * gst_gpu_array_from_dlpack_versioned: (skip)
 * @context: as for gst_gpu_array_from_dlpack()
 * @managed: (transfer full): a tensor of DLPack 1. No element writes to one that is read-only.
 * @stream: (nullable): the `CUstream` whose work so far fills a CUDA tensor
 * @error: where to store the cause of a failure
 *
 * Returns: (transfer full) (nullable): the array, in the same kind of memory
 */
GstSample *gst_gpu_array_from_dlpack_versioned (GstGpuContext *context,
    struct DLManagedTensorVersioned *managed, gpointer stream, GError **error);

/**
 * gst_gpu_array_to_dlpack_versioned: (skip)
 * @array: (transfer none): as for gst_gpu_array_to_dlpack()
 * @stream: (nullable): the `CUstream` on which a CUDA tensor will be used
 * @error: where to store the cause of a failure
 *
 * The tensor is marked read-only if somebody else holds the buffer of @array or its memory.
 *
 * Returns: (transfer full) (nullable): the tensor; its deleter frees it
 */
struct DLManagedTensorVersioned *gst_gpu_array_to_dlpack_versioned (
    GstSample *array, gpointer stream, GError **error);

G_END_DECLS

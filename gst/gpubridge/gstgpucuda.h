/* An application's own CUDA memory, streams and events.
 *
 * Each `stream` is a CUstream or cudaStream_t, where NULL is the default stream, and each `event` a
 * CUevent or cudaEvent_t, of the context given to gst_gpu_context_new_for_cuda(). They are used
 * only during the call, and never destroyed. Any thread may make the calls, and none changes its
 * current context. They wait on the host only for a process's first frame, when far ahead of the
 * GPU, or where the driver shares no semaphores. */
#pragma once

#include <gst/gpubridge/gstgpuarrayinfo.h>
#include <gst/gpubridge/gstgpucontext.h>

G_BEGIN_DECLS

/**
 * GstGpuCudaPlanes:
 * @pointers: the device pointer of each plane of a frame; an array has only the first
 * @pitches: for a frame, the bytes from one row of the plane to the next
 */
typedef struct {
  guint64 pointers[4];
  gsize pitches[4];
} GstGpuCudaPlanes;

/**
 * gst_gpu_cuda_begin:
 * @buffer: (transfer none): a buffer in CUDA memory, from any element or from this library
 * @flags: %GST_MAP_READ, %GST_MAP_WRITE or both. Write only to a buffer that nobody else reads.
 * @stream: (nullable): the stream that is to wait for @buffer
 * @event: (nullable): if given, it is recorded for when @buffer is ready, and @stream is ignored
 * @planes: (out caller-allocates): where the contents are
 * @error: where to store the cause of a failure
 *
 * Starts an access by the application's kernels. Keep @buffer until gst_gpu_cuda_end().
 *
 * Returns: whether the access has begun
 */
gboolean gst_gpu_cuda_begin (GstBuffer *buffer, GstMapFlags flags, gpointer stream, gpointer event,
    GstGpuCudaPlanes *planes, GError **error);

/**
 * gst_gpu_cuda_end:
 * @buffer: (transfer none): the buffer of a gst_gpu_cuda_begin()
 * @stream: (nullable): the stream on which the application's work has been queued
 * @event: (nullable): if given, an event recorded after that work, and @stream is ignored
 * @error: where to store the cause of a failure
 *
 * Ends an access. The caller may push or drop @buffer at once: the next user waits on the GPU.
 *
 * Returns: whether the wait was queued
 */
gboolean gst_gpu_cuda_end (GstBuffer *buffer, gpointer stream, gpointer event, GError **error);

/**
 * GstGpuWrapper:
 *
 * Presents the application's device memory as a buffer, without owning it. The first memory that
 * it wraps fixes its format and shape. Once that has been released, wrap again to point it at
 * other memory, which allocates nothing. Use a wrapper for each buffer that is under way.
 *
 * Vulkan cannot see memory from cudaMalloc() or cuMemAlloc(), so that costs one copy on the GPU,
 * which counts in the context's `stats`. Memory from cuMemCreate() with
 * `CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR` is shared with no copy if Vulkan can take its layout.
 * If the application frees such memory, it lingers until the wrapper is dropped or wraps another.
 */
#define GST_TYPE_GPU_WRAPPER (gst_gpu_wrapper_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuWrapper, gst_gpu_wrapper, GST, GPU_WRAPPER, GObject)

/**
 * gst_gpu_wrapper_new:
 * @context: a context from gst_gpu_context_new_for_cuda()
 *
 * Returns: (transfer full): a wrapper, which may be dropped while its buffer is in use
 */
GstGpuWrapper *gst_gpu_wrapper_new (GstGpuContext *context);

/**
 * gst_gpu_wrapper_wrap_frame:
 * @wrapper: a wrapper that is not in use
 * @info: the format and size; its strides and offsets are ignored
 * @planes: the application's pitch-linear planes
 * @stream: (nullable): the stream whose work so far fills the planes
 * @event: (nullable): if given, an event recorded after that work, and @stream is ignored
 * @release: (nullable) (scope async): called once, from any thread, after the GPU's last use of
 *   the planes. It may wrap again, but must not wait for the pipeline. It is not called if this
 *   call fails.
 * @user_data: for @release
 * @error: where to store the cause of a failure
 *
 * Returns: (transfer full) (nullable): the frame in CUDA memory, for gst_app_src_push_sample()
 */
GstSample *gst_gpu_wrapper_wrap_frame (GstGpuWrapper *wrapper, const GstVideoInfo *info,
    const GstGpuCudaPlanes *planes, gpointer stream, gpointer event, GDestroyNotify release,
    gpointer user_data, GError **error);

/**
 * gst_gpu_wrapper_wrap_array:
 * @wrapper: a wrapper that is not in use
 * @info: the type and the actual shape: a leading 0 means that the array is empty
 * @pointer: the device pointer of the first element
 * @strides: (nullable) (array): the step of each dimension in elements, or %NULL if the array is
 *   dense and row-major. Any other array is made so by a copy.
 * @stream: (nullable): the stream whose work so far fills the array
 * @event: (nullable): if given, an event recorded after that work, and @stream is ignored
 * @release: (nullable) (scope async): as for gst_gpu_wrapper_wrap_frame()
 * @user_data: for @release
 * @error: where to store the cause of a failure
 *
 * Returns: (transfer full) (nullable): the array in CUDA memory, for gst_app_src_push_sample()
 */
GstSample *gst_gpu_wrapper_wrap_array (GstGpuWrapper *wrapper, const GstGpuArrayInfo *info,
    guint64 pointer, const gint64 *strides, gpointer stream, gpointer event, GDestroyNotify release,
    gpointer user_data, GError **error);

G_END_DECLS

/* A CUDA producer and consumer that behave as nvcodec's elements do, but never wait on the host.
 * A buffer's number is its GST_BUFFER_OFFSET. */
#pragma once

#include "pattern.h"

#include <gst/base/base.h>
#include <gst/cuda/gstcuda.h>

#define GPU_TEST_PATTERN_CAPS \
  GST_VIDEO_CAPS_MAKE_WITH_FEATURES (GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY, GST_VIDEO_FORMATS_ALL) \
  "; tensor/strided(" GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY ")"

G_DECLARE_FINAL_TYPE (GpuTestPatternSrc, gpu_test_pattern_src, GPU_TEST, PATTERN_SRC, GstPushSrc)
G_DECLARE_FINAL_TYPE (
    GpuTestPatternSink, gpu_test_pattern_sink, GPU_TEST, PATTERN_SINK, GstBaseSink)

/* What both elements hold. */
typedef struct {
  GstCudaContext *context;
  GstCudaStream *stream;
  CUmodule module;
  CUfunction fill, check, delay;
  /* Of the current caps. Its format is unknown for arrays. */
  GstVideoInfo video;
} GpuTestKernels;

/* Finds the pipeline's context and makes a stream. Posts an error if it cannot. */
gboolean gpu_test_kernels_open (GpuTestKernels *kernels, GstElement *element);
void gpu_test_kernels_close (GpuTestKernels *kernels);

gboolean gpu_test_kernels_set_caps (GpuTestKernels *kernels, const GstCaps *caps);
gboolean gpu_test_kernels_have_video (const GpuTestKernels *kernels);

/* An inactive pool for video @caps whose memory is on @stream, which may be NULL. */
GstBufferPool *gpu_test_kernels_new_pool (
    const GpuTestKernels *kernels, GstCaps *caps, GstCudaStream *stream);

/* Queues on @stream the delay of @args, if any, and then @kernel over all of @buffer. */
gboolean gpu_test_kernels_run (const GpuTestKernels *kernels, CUfunction kernel, GstBuffer *buffer,
    GpuTestPatternArgs args, GstCudaStream *stream);

/* Queues @kernel over @n_rows rows. The context must be current. */
gboolean gpu_test_kernels_launch (
    CUfunction kernel, GpuTestPatternArgs *args, guint n_rows, GstCudaStream *stream);

/* Reads @result into @found, or with NULL zeroes it, and waits. The context must be current. */
gboolean gpu_test_kernels_transfer_result (
    CUdeviceptr result, GpuTestPatternResult *found, CUstream stream);

/* Blocks until @stream, which may be NULL, is idle. */
gboolean gpu_test_kernels_wait (const GpuTestKernels *kernels, GstCudaStream *stream);

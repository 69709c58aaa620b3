/* The inflated stream in CUDA memory that Vulkan shares. Use it from one thread. */
#pragma once

#include "ext/decompress/container/gpuoutput.h"

#include <gst/gpubridge/internal/element/devicefinder.h>

/* The writer includes this in every build, so it does without cuda.h. */
typedef struct _GstGpuCudaQueue GstGpuCudaQueue;
typedef unsigned long long CUdeviceptr;

typedef struct {
  GpuOutput parent;
  GstGpuCudaQueue *cuda_queue;

  /*< private >*/
  CUdeviceptr carry;
} CudaOutput;

GpuOutput *cuda_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error);

/* Sets @pointer to where the bytes of @piece go, which work on @cuda_queue may write from now on.
 */
gboolean cuda_output_begin (CudaOutput *output, GstGpuCudaQueue *cuda_queue, const Piece *piece,
    CUdeviceptr *pointer, GError **error);

/* Copies @size bytes, whose writing the host has seen end, to @block. */
gboolean cuda_output_download (
    CudaOutput *output, CUdeviceptr pointer, gsize size, Block *block, GError **error);

/* Pins @block if a copy of @size bytes is worth it. Copies work either way. */
void cuda_output_pin (CudaOutput *output, Block *block, gsize size);

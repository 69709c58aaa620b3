#include "cudaoutput.h"

#include <gst/gpubridge/internal/memory/cudamemory.h>

gboolean
cuda_output_begin (CudaOutput *output, GstGpuCudaQueue *cuda_queue, const Piece *piece,
    CUdeviceptr *pointer, GError **error)
{
  if (!gst_gpu_cuda_queue_begin (
          cuda_queue, piece->allocation, GST_GPU_WRITE, pointer, output->parent.stats, error))
    return FALSE;
  *pointer += piece->carry_in;
  return TRUE;
}

static gboolean
move_carries (CudaOutput *self, const Piece *piece, GError **error)
{
  GST_GPU_CUDA_SCOPE (self->cuda_queue->context);
  CUstream stream = self->cuda_queue->handle;
  CUdeviceptr start;
  if (!gst_gpu_cuda_import_get_pointer (
          piece->allocation, self->cuda_queue->context, &start, NULL, error) ||
      (!self->carry && !GST_GPU_CU (error, cuMemAlloc, &self->carry, GPU_OUTPUT_MAX_ROW)))
    return FALSE;
  if (piece->carry_in > 0 &&
      !GST_GPU_CU (error, cuMemcpyDtoDAsync, start, self->carry, piece->carry_in, stream))
    return FALSE;
  return piece->carry_out == 0 ||
      GST_GPU_CU (error, cuMemcpyDtoDAsync, self->carry,
          start + piece->carry_in + piece->size - piece->carry_out, piece->carry_out, stream);
}

static GstBuffer *
wrap (GpuOutput *output, const Piece *piece, const GstGpuData *data, GError **error)
{
  CudaOutput *self = (CudaOutput *) output;
  /* Dropping the view is what records the copies below in the allocation, even if it is empty. */
  g_autoptr (GstBuffer) view =
      gst_gpu_cuda_memory_new_buffer (self->cuda_queue, data, GST_GPU_WRITE, output->stats, error);
  if (!view || (piece->carry_in + piece->carry_out > 0 && !move_carries (self, piece, error)))
    return NULL;
  return g_steal_pointer (&view);
}

static gboolean
wait_for_copy (CudaOutput *output, GError **error)
{
  output->parent.stats->host_waits++;
  return gst_gpu_cuda_driver_finish (output->cuda_queue->handle, error);
}

static gboolean
fill (GpuOutput *output, const Piece *piece, Block *block, GError **error)
{
  CudaOutput *self = (CudaOutput *) output;
  GST_GPU_CUDA_SCOPE (self->cuda_queue->context);
  CUdeviceptr pointer;
  cuda_output_pin (self, block, piece->size);
  return cuda_output_begin (self, self->cuda_queue, piece, &pointer, error) &&
      GST_GPU_CU (
          error, cuMemcpyHtoDAsync, pointer, block->data, piece->size, self->cuda_queue->handle) &&
      wait_for_copy (self, error);
}

static void
clear (GpuOutput *output)
{
  const CudaOutput *self = (CudaOutput *) output;
  if (self->carry) {
    GST_GPU_CUDA_SCOPE (self->cuda_queue->context);
    gst_gpu_cuda_driver_finish (self->cuda_queue->handle, NULL);
    gst_gpu_cuda.cuMemFree (self->carry);
  }
  gst_gpu_cuda_queue_unref (self->cuda_queue);
}

GpuOutput *
cuda_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error)
{
  static const GpuOutputMethods methods = { fill, wrap, clear, GST_GPU_WRITER_EXTERNAL };
  GstCudaContext *context = NULL;
  g_autoptr (GstGpuDevice) device = gst_gpu_device_finder_open (contexts, &context, error);
  if (!device)
    return NULL;
  GstGpuCudaQueue *cuda_queue = gst_gpu_cuda_queue_new_with_own_stream (device, context, error);
  gst_object_unref (context);
  if (!cuda_queue)
    return NULL;

  CudaOutput *self = gpu_output_new (sizeof *self, &methods, device, stats);
  self->cuda_queue = cuda_queue;
  return &self->parent;
}

gboolean
cuda_output_download (
    CudaOutput *output, CUdeviceptr pointer, gsize size, Block *block, GError **error)
{
  GST_GPU_CUDA_SCOPE (output->cuda_queue->context);
  cuda_output_pin (output, block, size);
  return GST_GPU_CU (
             error, cuMemcpyDtoHAsync, block->data, pointer, size, output->cuda_queue->handle) &&
      wait_for_copy (output, error);
}

static void
unpin (Block *block)
{
  {
    GST_GPU_CUDA_SCOPE (block->pinned_for);
    gst_gpu_cuda.cuMemHostUnregister (block->data);
  }
  gst_object_unref (block->pinned_for);
}

void
cuda_output_pin (CudaOutput *output, Block *block, gsize size)
{
  if (block->unpin || size < MIB)
    return;
  GST_GPU_CUDA_SCOPE (output->cuda_queue->context);
  if (gst_gpu_cuda.cuMemHostRegister (block->data, block->capacity, 0) == CUDA_SUCCESS) {
    block->pinned_for = gst_object_ref (output->cuda_queue->context);
    block->unpin = unpin;
  }
}

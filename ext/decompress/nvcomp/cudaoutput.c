#include "cudaoutput.h"

#include <gst/gpubridge/internal/memory/cudamemory.h>

/* Longer rows span several pieces, which downstream joins. */
#define MAX_ROW (32 * MIB)
/* Sizes vary from piece to piece; rounding them up lets the pool use its allocations again. */
#define SIZE_STEP (8 * MIB)

CudaOutput *
cuda_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error)
{
  GstCudaContext *context = NULL;
  g_autoptr (GstGpuDevice) device = gst_gpu_device_finder_open (contexts, &context, error);
  if (!device)
    return NULL;
  GstGpuCudaQueue *cuda_queue = gst_gpu_cuda_queue_new_with_own_stream (device, context, error);
  gst_object_unref (context);
  if (!cuda_queue)
    return NULL;

  CudaOutput *output = g_new0 (CudaOutput, 1);
  output->cuda_queue = cuda_queue;
  output->stats = stats;
  output->pool = gst_gpu_allocation_cache_new (device, NULL);
  return output;
}

void
cuda_output_free (CudaOutput *output)
{
  if (output->carry) {
    GST_GPU_CUDA_SCOPE (output->cuda_queue->context);
    gst_gpu_cuda_driver_finish (output->cuda_queue->handle, NULL);
    gst_gpu_cuda.cuMemFree (output->carry);
  }
  gst_gpu_allocation_cache_free (output->pool);
  gst_gpu_cuda_queue_unref (output->cuda_queue);
  g_free (output);
}

void
cuda_output_clear_piece (Piece *piece)
{
  g_clear_pointer (&piece->allocation, gst_gpu_allocation_unref);
}

static gsize
part_of_row (const GstGpuRowLayout *layout, guint64 end)
{
  if (layout->size == 0 || layout->size > MAX_ROW || end < layout->offset)
    return 0;
  return (end - layout->offset) % layout->size;
}

gboolean
cuda_output_plan (
    CudaOutput *output, GstGpuCudaQueue *cuda_queue, gsize size, Piece *piece, GError **error)
{
  const gsize total = output->planned_carry + size;
  const gsize capacity = total > SIZE_STEP ? GST_ROUND_UP_N (total, SIZE_STEP) : MAX (total, 1);
  g_autoptr (GstGpuAllocation) allocation =
      gst_gpu_allocation_cache_acquire (output->pool, capacity, GST_GPU_WRITER_EXTERNAL, error);
  CUdeviceptr start;
  if (!allocation ||
      !gst_gpu_cuda_queue_begin (
          cuda_queue, allocation, GST_GPU_WRITE, &start, output->stats, error))
    return FALSE;

  output->planned += size;
  *piece = (Piece) {
    .pointer = start + output->planned_carry,
    .size = size,
    .allocation = g_steal_pointer (&allocation),
    .carry_in = output->planned_carry,
    .carry_out = MIN (part_of_row (&output->layout, output->planned), total),
  };
  output->planned_carry = piece->carry_out;
  return TRUE;
}

void
cuda_output_rewind (CudaOutput *output)
{
  output->planned = output->finished;
  output->planned_carry = output->finished_carry;
}

static gboolean
move_carry (CudaOutput *output, const Piece *piece, GError **error)
{
  GST_GPU_CUDA_SCOPE (output->cuda_queue->context);
  CUstream stream = output->cuda_queue->handle;
  if (!output->carry && !GST_GPU_CU (error, cuMemAlloc, &output->carry, MAX_ROW))
    return FALSE;
  if (piece->carry_in > 0 &&
      !GST_GPU_CU (error, cuMemcpyDtoDAsync, piece->pointer - piece->carry_in, output->carry,
          piece->carry_in, stream))
    return FALSE;
  return piece->carry_out == 0 ||
      GST_GPU_CU (error, cuMemcpyDtoDAsync, output->carry,
          piece->pointer + piece->size - piece->carry_out, piece->carry_out, stream);
}

gboolean
cuda_output_finish (CudaOutput *output, Piece *piece, GstBuffer **buffer, GError **error)
{
  const GstGpuData data = { piece->allocation, piece->carry_in + piece->size - piece->carry_out };
  /* Dropping the view is what records the copies below in the allocation, even if it is empty. */
  g_autoptr (GstBuffer) view = gst_gpu_cuda_memory_new_buffer (
      output->cuda_queue, &data, GST_GPU_WRITE, output->stats, error);
  if (!view || (piece->carry_in + piece->carry_out > 0 && !move_carry (output, piece, error)))
    return FALSE;

  output->finished += piece->size;
  output->finished_carry = piece->carry_out;
  cuda_output_clear_piece (piece);
  *buffer = data.size > 0 ? g_steal_pointer (&view) : NULL;
  return TRUE;
}

static gboolean
wait_for_copy (CudaOutput *output, GError **error)
{
  output->stats->host_waits++;
  return gst_gpu_cuda_driver_finish (output->cuda_queue->handle, error);
}

gboolean
cuda_output_upload (
    CudaOutput *output, Block *block, gsize size, GstBuffer **buffer, GError **error)
{
  GST_GPU_CUDA_SCOPE (output->cuda_queue->context);
  g_auto (Piece) piece = { 0 };
  cuda_output_pin (output, block, size);
  return cuda_output_plan (output, output->cuda_queue, size, &piece, error) &&
      GST_GPU_CU (
          error, cuMemcpyHtoDAsync, piece.pointer, block->data, size, output->cuda_queue->handle) &&
      wait_for_copy (output, error) && cuda_output_finish (output, &piece, buffer, error);
}

gboolean
cuda_output_drain (CudaOutput *output, GstBuffer **buffer, GError **error)
{
  *buffer = NULL;
  if (output->finished_carry == 0)
    return TRUE;
  g_auto (Piece) piece = { 0 };
  output->layout.size = 0;
  return cuda_output_plan (output, output->cuda_queue, 0, &piece, error) &&
      cuda_output_finish (output, &piece, buffer, error);
}

gboolean
cuda_output_download (CudaOutput *output, const Piece *piece, Block *block, GError **error)
{
  GST_GPU_CUDA_SCOPE (output->cuda_queue->context);
  cuda_output_pin (output, block, piece->size);
  return GST_GPU_CU (error, cuMemcpyDtoHAsync, block->data, piece->pointer, piece->size,
             output->cuda_queue->handle) &&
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

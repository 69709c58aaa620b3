#include "gpuoutput.h"

/* Sizes vary from piece to piece; rounding them up lets the cache use its allocations again. */
#define SIZE_STEP (8 * MIB)

gpointer
gpu_output_new (
    gsize size, const GpuOutputMethods *methods, GstGpuDevice *device, GstGpuStats *stats)
{
  GpuOutput *output = g_malloc0 (size);
  output->methods = methods;
  output->device = gst_gpu_device_ref (device);
  output->stats = stats;
  output->cache = gst_gpu_allocation_cache_new (device, NULL);
  return output;
}

void
gpu_output_free (GpuOutput *output)
{
  gst_gpu_allocation_cache_free (output->cache);
  output->methods->clear (output);
  gst_gpu_device_unref (output->device);
  g_free (output);
}

void
gpu_output_clear_piece (Piece *piece)
{
  g_clear_pointer (&piece->allocation, gst_gpu_allocation_unref);
}

static gsize
part_of_row (const GstGpuRowLayout *layout, guint64 end)
{
  if (layout->size == 0 || layout->size > GPU_OUTPUT_MAX_ROW || end < layout->offset)
    return 0;
  return (end - layout->offset) % layout->size;
}

gboolean
gpu_output_plan (GpuOutput *output, gsize size, Piece *piece, GError **error)
{
  const gsize total = output->planned_carry + size;
  const gsize capacity = total > SIZE_STEP ? GST_ROUND_UP_N (total, SIZE_STEP) : MAX (total, 1);
  GstGpuAllocation *allocation =
      gst_gpu_allocation_cache_acquire (output->cache, capacity, output->methods->writer, error);
  if (!allocation)
    return FALSE;

  output->planned += size;
  *piece = (Piece) { allocation, size, output->planned_carry,
    MIN (part_of_row (&output->layout, output->planned), total) };
  output->planned_carry = piece->carry_out;
  return TRUE;
}

void
gpu_output_rewind (GpuOutput *output)
{
  output->planned = output->finished;
  output->planned_carry = output->finished_carry;
}

gboolean
gpu_output_finish (GpuOutput *output, Piece *piece, GstBuffer **buffer, GError **error)
{
  const GstGpuData data = { piece->allocation, piece->carry_in + piece->size - piece->carry_out };
  g_autoptr (GstBuffer) view = output->methods->wrap (output, piece, &data, error);
  if (!view)
    return FALSE;

  output->finished += piece->size;
  output->finished_carry = piece->carry_out;
  gpu_output_clear_piece (piece);
  *buffer = data.size > 0 ? g_steal_pointer (&view) : NULL;
  return TRUE;
}

gboolean
gpu_output_upload (GpuOutput *output, Block *block, gsize size, GstBuffer **buffer, GError **error)
{
  g_auto (Piece) piece = { 0 };
  return gpu_output_plan (output, size, &piece, error) &&
      output->methods->fill (output, &piece, block, error) &&
      gpu_output_finish (output, &piece, buffer, error);
}

gboolean
gpu_output_drain (GpuOutput *output, GstBuffer **buffer, GError **error)
{
  *buffer = NULL;
  if (output->finished_carry == 0)
    return TRUE;
  g_auto (Piece) piece = { 0 };
  output->layout.size = 0;
  return gpu_output_plan (output, 0, &piece, error) &&
      gpu_output_finish (output, &piece, buffer, error);
}

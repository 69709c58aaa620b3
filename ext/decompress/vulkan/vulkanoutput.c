#include "vulkanoutput.h"

#include <gst/gpubridge/internal/compute/commandlist.h>
#include <gst/gpubridge/internal/memory/vkmemory.h>
#include <gst/gpubridge/internal/util/parallelcopy.h>

#define MAX_UPLOADS 4

typedef struct {
  GpuOutput parent;
  GstGpuCommandList *list;
  GstGpuAllocationCache *staging;
  /* The end of the last piece, which the next starts with. */
  GstGpuAllocationCache *carries;
  GstGpuAllocation *carry;
} VulkanOutput;

static gboolean
fill (GpuOutput *output, const Piece *piece, Block *block, GError **error)
{
  const VulkanOutput *self = (VulkanOutput *) output;
  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_cache_acquire (self->staging, piece->size, GST_GPU_WRITER_HOST, error);
  if (!staging)
    return FALSE;

  gst_gpu_parallel_copy (staging->host, block->data, piece->size);
  gst_gpu_command_list_transfer_bytes (
      self->list, 0, staging, 0, piece->allocation, piece->carry_in, piece->size);
  return gst_gpu_command_list_record (self->list, NULL, error);
}

static gboolean
move_carries (VulkanOutput *self, const Piece *piece, GError **error)
{
  GstGpuAllocation *next =
      gst_gpu_command_list_acquire (self->list, self->carries, piece->carry_out, error);
  if (!next)
    return FALSE;

  if (piece->carry_in > 0)
    gst_gpu_command_list_transfer_bytes (
        self->list, 0, self->carry, 0, piece->allocation, 0, piece->carry_in);
  gst_gpu_command_list_transfer_bytes (self->list, 1, piece->allocation,
      piece->carry_in + piece->size - piece->carry_out, next, 0, piece->carry_out);
  g_clear_pointer (&self->carry, gst_gpu_allocation_unref);
  self->carry = gst_gpu_allocation_ref (next);
  return gst_gpu_command_list_record (self->list, NULL, error);
}

static GstBuffer *
wrap (GpuOutput *output, const Piece *piece, const GstGpuData *data, GError **error)
{
  if (piece->carry_in + piece->carry_out > 0 &&
      !move_carries ((VulkanOutput *) output, piece, error))
    return NULL;
  return data->size > 0 ? gst_gpu_vk_memory_new_buffer (data, NULL, error) : gst_buffer_new ();
}

static void
clear (GpuOutput *output)
{
  VulkanOutput *self = (VulkanOutput *) output;
  gst_gpu_command_list_free (self->list);
  g_clear_pointer (&self->carry, gst_gpu_allocation_unref);
  gst_gpu_allocation_cache_free (self->carries);
  gst_gpu_allocation_cache_free (self->staging);
}

GpuOutput *
vulkan_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error)
{
  static const GpuOutputMethods methods = { fill, wrap, clear, GST_GPU_WRITER_QUEUE };
  g_autoptr (GstGpuDevice) device = gst_gpu_device_finder_open_vulkan (contexts, error);
  if (!device)
    return NULL;

  VulkanOutput *self = gpu_output_new (sizeof *self, &methods, device, stats);
  self->list = gst_gpu_command_list_new (device);
  self->staging = gst_gpu_allocation_cache_new_staging (device);
  self->carries = gst_gpu_allocation_cache_new (device, NULL);
  gst_gpu_allocation_cache_set_limit (self->staging, MAX_UPLOADS);
  return &self->parent;
}

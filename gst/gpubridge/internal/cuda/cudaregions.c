#include "cudaregions.h"

#include <gst/gpubridge/internal/vk/videoallocation.h>

#define MAX_ENTRIES 32

typedef struct {
  GstGpuCudaRegion region;
  /* Unlike an address, it is never used again. */
  unsigned long long buffer_id;
  /* One of the two, so that a layout which Vulkan refuses is tried only once. */
  GstGpuAllocation *allocation;
  GError *refusal;
} Entry;

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->allocation, gst_gpu_allocation_unref);
  g_clear_error (&entry->refusal);
  g_free (entry);
}

void
gst_gpu_cuda_regions_clear (GstGpuCudaRegions *regions)
{
  g_queue_clear_full (&regions->entries, entry_free);
}

/* 0 if the address is no longer mapped. */
static unsigned long long
get_buffer_id (CUdeviceptr address)
{
  unsigned long long id = 0;

  gst_gpu_cuda.cuPointerGetAttribute (&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, address);
  return id;
}

static gboolean
is_same_region (const GstGpuCudaRegion *a, const GstGpuCudaRegion *b)
{
  return a->start == b->start && a->size == b->size &&
      memcmp (a->video.offset, b->video.offset, sizeof a->video.offset) == 0 &&
      memcmp (a->video.stride, b->video.stride, sizeof a->video.stride) == 0;
}

static gboolean
export_memory (const GstGpuCudaRegion *region, GstGpuForeignMemory *memory, GError **error)
{
  CUmemGenericAllocationHandle handle;
  unsigned long long handle_types = 0;
  CUdeviceptr base = 0;

  /* Asked first, since compute-sanitizer reports the next call's failure as the application's. */
  gst_gpu_cuda.cuPointerGetAttribute (
      &handle_types, CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES, region->start);
  if (!(handle_types & CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR))
    return gst_gpu_fail (error, UNSUPPORTED,
        "the memory was not created with CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR");
  if (gst_gpu_cuda.cuMemRetainAllocationHandle (&handle, (void *) region->start) != CUDA_SUCCESS)
    return gst_gpu_fail (error, UNSUPPORTED, "the memory is not from cuMemCreate()");

  gboolean ok = GST_GPU_CU (error, cuMemGetAddressRange, &base, &memory->size, region->start);
  memory->offset = region->start - base;
  if (ok &&
      (memory->offset + region->size > memory->size ||
          get_buffer_id (region->start) != get_buffer_id (region->start + region->size - 1)))
    ok = gst_gpu_fail (error, UNSUPPORTED, "the memory is of several allocations");
  ok = ok &&
      GST_GPU_CU (error, cuMemExportToShareableHandle, &memory->fd, handle,
          CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
  gst_gpu_cuda.cuMemRelease (handle);
  return ok;
}

/* Drops the imports of memory that the application has freed, and the oldest beyond the limit. */
static void
prune (GQueue *entries)
{
  for (GList *l = entries->head, *next; l; l = next) {
    Entry *entry = l->data;

    next = l->next;
    if (get_buffer_id (entry->region.start) != entry->buffer_id) {
      g_queue_delete_link (entries, l);
      entry_free (entry);
    }
  }
  if (entries->length >= MAX_ENTRIES)
    entry_free (g_queue_pop_tail (entries));
}

static Entry *
take_entry (GQueue *entries, const GstGpuCudaRegion *region, unsigned long long buffer_id)
{
  for (GList *l = entries->head; l; l = l->next) {
    Entry *entry = l->data;

    if (entry->buffer_id == buffer_id && is_same_region (&entry->region, region)) {
      g_queue_delete_link (entries, l);
      return entry;
    }
  }
  return NULL;
}

GstGpuAllocation *
gst_gpu_cuda_regions_import (GstGpuCudaRegions *regions, GstGpuCudaQueue *queue,
    const GstGpuCudaRegion *region, GstGpuStats *stats, GError **error)
{
  const unsigned long long buffer_id = get_buffer_id (region->start);
  Entry *entry = take_entry (&regions->entries, region, buffer_id);

  if (!entry) {
    GstGpuForeignMemory memory = { 0 };

    prune (&regions->entries);
    if (!export_memory (region, &memory, error))
      return NULL;

    entry = g_new (Entry, 1);
    *entry = (Entry) { .region = *region, .buffer_id = buffer_id };
    entry->region.video.size = region->size;
    entry->allocation = region->video.finfo
        ? gst_gpu_video_allocation_import (
              queue->device, &memory, &entry->region.video, &entry->refusal)
        : gst_gpu_allocation_import_bytes (queue->device, &memory, region->size, &entry->refusal);
    if (entry->allocation) {
      gst_gpu_cuda_import_adopt (entry->allocation, queue->context, region->start);
      stats->imports++;
    }
  }
  g_queue_push_head (&regions->entries, entry);

  if (entry->refusal)
    g_propagate_error (error, g_error_copy (entry->refusal));
  return entry->allocation;
}

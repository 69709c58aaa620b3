/* Bytes in Vulkan memory of ours, which stay on the GPU. An array that is not exactly one buffer is
 * gathered into a new allocation. */
#include "bytequeue.h"
#include "recordfinder.h"

#include "gst/gpubridge/internal/memory/vkmemory.h"
#include "gst/gpubridge/internal/vk/allocationcache.h"
#include "gst/gpubridge/internal/vk/commandencoder.h"
#include "gst/gpubridge/internal/vk/staging.h"

typedef struct {
  ByteQueue parent;
  GstGpuStats *stats;
  GQueue buffers;
  /* How much of the first is gone. */
  gsize skipped;

  /* From the first copy on. */
  GstGpuDevice *device;
  GstGpuAllocationCache *arrays;
  GstGpuAllocationCache *staging;
  RecordFinder *finder;
} VulkanBytes;

static void
push (ByteQueue *queue, GstBuffer *buffer)
{
  g_queue_push_tail (&((VulkanBytes *) queue)->buffers, buffer);
}

static void
skip (ByteQueue *queue, gsize size)
{
  VulkanBytes *self = (VulkanBytes *) queue;

  self->skipped += size;
  while (self->buffers.head && self->skipped >= gst_buffer_get_size (self->buffers.head->data)) {
    g_autoptr (GstBuffer) buffer = g_queue_pop_head (&self->buffers);
    self->skipped -= gst_buffer_get_size (buffer);
  }
}

/* Checks the buffers that hold the first @size bytes, and learns their device. */
static gboolean
prepare (VulkanBytes *self, gsize size, GError **error)
{
  gsize seen = 0;

  for (const GList *link = self->buffers.head; seen < self->skipped + size; link = link->next) {
    const GstGpuAllocation *allocation = gst_gpu_vk_memory_get_allocation (link->data);

    if (!allocation || allocation->n_planes > 0 ||
        (self->device && allocation->device != self->device))
      return gst_gpu_invalid (error,
          "The input is not all in Vulkan memory of gst-gpubridge on one GPU: leave "
          "memory:VulkanBuffer out of its caps");
    if (!self->device) {
      self->device = gst_gpu_device_ref (allocation->device);
      self->arrays = gst_gpu_allocation_cache_new (self->device, NULL);
      self->staging = gst_gpu_allocation_cache_new_staging (self->device);
    }
    seen += gst_buffer_get_size (link->data);
  }
  return TRUE;
}

/* Queues a copy of the first bytes, as many as @data has, and sets its allocation. */
static gboolean
gather (VulkanBytes *self, gboolean to_host, GstGpuData *data, GError **error)
{
  GstGpuCommandEncoder encoder;

  if (!prepare (self, data->size, error))
    return FALSE;
  data->allocation = gst_gpu_allocation_cache_acquire (
      to_host ? self->staging : self->arrays, data->size, GST_GPU_WRITER_QUEUE, error);
  if (!data->allocation || !gst_gpu_command_encoder_begin (&encoder, self->device, error))
    return FALSE;

  gsize seen = 0;
  for (const GList *link = self->buffers.head; seen < self->skipped + data->size;
      link = link->next) {
    gst_gpu_command_encoder_use (
        &encoder, gst_gpu_vk_memory_get_allocation (link->data), GST_GPU_READ);
    seen += gst_buffer_get_size (link->data);
  }
  gst_gpu_command_encoder_use (&encoder, data->allocation, GST_GPU_WRITE);

  VkCommandBuffer commands = gst_gpu_command_encoder_commands (&encoder);
  VkBufferCopy region = { .srcOffset = self->skipped };
  for (const GList *link = self->buffers.head; region.dstOffset < data->size; link = link->next) {
    region.size =
        MIN (gst_buffer_get_size (link->data) - region.srcOffset, data->size - region.dstOffset);
    vkCmdCopyBuffer (commands, gst_gpu_vk_memory_get_allocation (link->data)->buffer,
        data->allocation->buffer, 1, &region);
    region = (VkBufferCopy) { .dstOffset = region.dstOffset + region.size };
  }
  gst_gpu_command_encoder_end (&encoder, NULL);
  self->stats->copies += !to_host;
  return TRUE;
}

static gboolean
peek (ByteQueue *queue, guint8 *dest, gsize size, GError **error)
{
  VulkanBytes *self = (VulkanBytes *) queue;
  g_auto (GstGpuData) data = { .size = size };
  g_auto (GstGpuPoint) done = { 0 };

  self->stats->host_waits++;
  if (!gather (self, TRUE, &data, error))
    return FALSE;
  gst_gpu_allocation_get_writer (data.allocation, &done);
  if (!gst_gpu_device_wait (self->device, &done, error))
    return FALSE;
  memcpy (dest, data.allocation->host, size);
  return TRUE;
}

static GstBuffer *
take (ByteQueue *queue, gsize size, GError **error)
{
  VulkanBytes *self = (VulkanBytes *) queue;
  g_auto (GstGpuData) data = { .size = size };
  GstBuffer *buffer = NULL;

  if (size == 0)
    return gst_buffer_new ();
  if (self->skipped == 0 && size == gst_buffer_get_size (self->buffers.head->data))
    buffer = gst_buffer_ref (self->buffers.head->data);
  else if (gather (self, FALSE, &data, error))
    buffer = gst_gpu_vk_memory_new_buffer (&data, NULL, error);
  skip (queue, size);
  return buffer;
}

static GstBuffer *
take_records (ByteQueue *queue, gsize size, const RecordFormat *format, GError **error)
{
  VulkanBytes *self = (VulkanBytes *) queue;
  g_auto (GstGpuData) data = { .size = size };

  self->stats->host_waits++;
  if (!gather (self, FALSE, &data, error) ||
      !record_finder_run (&self->finder, &data, format, &data.size, error))
    return NULL;
  skip (queue, data.size);
  return data.size > 0 ? gst_gpu_vk_memory_new_buffer (&data, NULL, error) : gst_buffer_new ();
}

/* It follows a peek, which has found the device. */
static GstBuffer *
upload (ByteQueue *queue, GBytes *bytes, GError **error)
{
  VulkanBytes *self = (VulkanBytes *) queue;
  g_auto (GstGpuData) data = { .size = g_bytes_get_size (bytes) };
  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_cache_acquire (self->staging, data.size, GST_GPU_WRITER_HOST, error);

  if (!staging)
    return NULL;
  memcpy (staging->host, g_bytes_get_data (bytes, NULL), data.size);
  data.allocation =
      gst_gpu_allocation_cache_acquire (self->arrays, data.size, GST_GPU_WRITER_QUEUE, error);
  self->stats->copies++;
  return data.allocation &&
          gst_gpu_staging_copy (staging, data.allocation, 0, data.size, NULL, error)
      ? gst_gpu_vk_memory_new_buffer (&data, NULL, error)
      : NULL;
}

static void
free_queue (ByteQueue *queue)
{
  VulkanBytes *self = (VulkanBytes *) queue;

  g_queue_clear_full (&self->buffers, (GDestroyNotify) gst_buffer_unref);
  g_clear_pointer (&self->finder, record_finder_free);
  g_clear_pointer (&self->arrays, gst_gpu_allocation_cache_free);
  g_clear_pointer (&self->staging, gst_gpu_allocation_cache_free);
  g_clear_pointer (&self->device, gst_gpu_device_unref);
  g_free (self);
}

ByteQueue *
vulkan_bytes_new (GstGpuStats *stats)
{
  VulkanBytes *self = g_new0 (VulkanBytes, 1);

  self->parent = (ByteQueue) { push, peek, skip, take, take_records, .upload = upload,
    .free = free_queue, .on_gpu = TRUE };
  self->stats = stats;
  return &self->parent;
}

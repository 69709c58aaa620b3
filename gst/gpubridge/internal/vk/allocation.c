#include "allocation.h"

#include "dedicated.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

typedef struct {
  gconstpointer key;
  gpointer data;
  GDestroyNotify destroy;
} Attachment;

GstGpuAllocation *
gst_gpu_allocation_new (GstGpuDevice *device, const GstGpuForeignMemory *foreign)
{
  static _Atomic guint64 last_id;
  GstGpuAllocation *allocation = g_new0 (GstGpuAllocation, 1);

  allocation->device = gst_gpu_device_ref (device);
  allocation->id = ++last_id;
  allocation->refs = 1;
  allocation->foreign_fd = foreign ? foreign->fd : -1;
  if (foreign) {
    allocation->memory_size = foreign->size;
    allocation->memory_offset = foreign->offset;
    allocation->exportable = TRUE;
    /* As if released by the other API: a transition from the undefined layout may discard. */
    for (guint p = 0; p < GST_VIDEO_MAX_PLANES; p++)
      allocation->layouts[p] = VK_IMAGE_LAYOUT_GENERAL;
    allocation->wide_layout = VK_IMAGE_LAYOUT_GENERAL;
    allocation->imported = TRUE;
    allocation->owner = GST_GPU_OWNER_EXTERNAL;
  }
  g_mutex_init (&allocation->lock);
  return allocation;
}

gboolean
gst_gpu_allocation_create_buffer (
    GstGpuAllocation *allocation, gsize size, VkMemoryRequirements *requirements, GError **error)
{
  const VkExternalMemoryBufferCreateInfo external = {
    .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
    .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  const VkBufferCreateInfo info = {
    .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .pNext = allocation->exportable ? &external : NULL,
    .size = size,
    .usage = GST_GPU_BUFFER_USAGE,
  };
  VkBuffer buffer;

  if (!GST_GPU_VK (error, vkCreateBuffer, allocation->device->handle, &info, NULL, &buffer))
    return FALSE;
  allocation->buffer = buffer;
  vkGetBufferMemoryRequirements (allocation->device->handle, buffer, requirements);
  return TRUE;
}

static gboolean
bind_buffer (const GstGpuAllocation *allocation, GError **error)
{
  return GST_GPU_VK (error, vkBindBufferMemory, allocation->device->handle, allocation->buffer,
      allocation->memory, allocation->memory_offset);
}

static gboolean
allocate_local (GstGpuAllocation *allocation, VkMemoryRequirements requirements, const void *next,
    GError **error)
{
  GstGpuDevice *device = allocation->device;
  const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;

  if (allocation->kind && allocation->exportable && device->dedicates &&
      !gst_gpu_dedicated_image_new (device, &requirements, &allocation->dedicated_to, error))
    return FALSE;

  const VkDedicatedAllocationMemoryAllocateInfoNV dedicated = {
    .sType = VK_STRUCTURE_TYPE_DEDICATED_ALLOCATION_MEMORY_ALLOCATE_INFO_NV,
    .pNext = next,
    .image = allocation->dedicated_to,
  };

  allocation->memory_size = requirements.size;
  allocation->memory_type =
      gst_gpu_device_choose_memory_type (device, requirements.memoryTypeBits, 0, local);
  return gst_gpu_device_allocate (device, &requirements, 0, local,
      allocation->dedicated_to ? &dedicated : next, &allocation->memory, error);
}

static gboolean
allocate_on_host (
    GstGpuAllocation *allocation, const VkMemoryRequirements *requirements, GError **error)
{
  allocation->memory_size = requirements->size;
  /* Cached, since the CPU reads results from it and upstream may read what it wrote. */
  return gst_gpu_device_allocate (allocation->device, requirements,
             VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
             VK_MEMORY_PROPERTY_HOST_CACHED_BIT, NULL, &allocation->memory, error) &&
      GST_GPU_VK (error, vkMapMemory, allocation->device->handle, allocation->memory, 0,
          VK_WHOLE_SIZE, 0, (void **) &allocation->host) &&
      bind_buffer (allocation, error);
}

static int
duplicate (int fd, GError **error)
{
  const int copy = fcntl (fd, F_DUPFD_CLOEXEC, 0);

  if (copy < 0)
    gst_gpu_error_set (error, FAILED, "Cannot duplicate a file descriptor: %s. Raise ulimit -n.",
        g_strerror (errno));
  return copy;
}

/* The validation layer remembers the numbers of fds that Vulkan has exported, after they are
 * closed, and reports a false error when another API's memory arrives under one of them. */
static int
renumber (int fd)
{
  const int moved = fd < 0 ? -1 : fcntl (fd, F_DUPFD_CLOEXEC, fd + 100);

  if (moved < 0)
    return fd;
  close (fd);
  return moved;
}

static gboolean
import_memory (GstGpuAllocation *allocation, VkMemoryRequirements requirements, GError **error)
{
  if (allocation->memory_offset % requirements.alignment != 0 ||
      allocation->memory_offset + requirements.size > allocation->memory_size)
    return gst_gpu_fail (error, UNSUPPORTED,
        "Vulkan needs %zu bytes of memory from a multiple of %zu on.", (gsize) requirements.size,
        (gsize) requirements.alignment);

  const VkImportMemoryFdInfoKHR import = {
    .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
    .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
    .fd = renumber (gst_gpu_allocation_export (allocation, error)),
  };
  if (import.fd < 0)
    return FALSE;

  /* Only a successful import consumes the fd. */
  requirements.size = allocation->memory_size;
  if (allocate_local (allocation, requirements, &import, error))
    return TRUE;
  close (import.fd);
  return FALSE;
}

gboolean
gst_gpu_allocation_bind_memory (
    GstGpuAllocation *allocation, const VkMemoryRequirements *requirements, GError **error)
{
  const VkExportMemoryAllocateInfo export = {
    .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
    .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  gboolean ok = allocation->foreign_fd >= 0
      ? import_memory (allocation, *requirements, error)
      : allocate_local (allocation, *requirements, allocation->exportable ? &export : NULL, error);

  for (guint p = 0; ok && p < allocation->n_planes; p++)
    ok = gst_gpu_image_bind (
        &allocation->planes[p], allocation->device->handle, allocation->memory, error);
  for (guint p = 0; ok && p < allocation->n_wide_planes; p++)
    ok = gst_gpu_image_bind (
        &allocation->wide_planes[p], allocation->device->handle, allocation->memory, error);
  return ok && (!allocation->buffer || bind_buffer (allocation, error));
}

static GstGpuAllocation *
new_bytes (GstGpuDevice *device, const GstGpuForeignMemory *foreign, gsize size, gboolean on_host,
    GError **error)
{
  g_autoptr (GstGpuAllocation) allocation = gst_gpu_allocation_new (device, foreign);
  VkMemoryRequirements requirements;

  allocation->exportable |= device->exports_memory && !on_host;
  allocation->capacity = GST_ROUND_UP_N (CLAMP (size, 1, G_MAXSIZE / 2), (gsize) 256);
  if (!gst_gpu_device_check_allocation (device, allocation->capacity, error) ||
      !gst_gpu_allocation_create_buffer (allocation, allocation->capacity, &requirements, error) ||
      !(on_host ? allocate_on_host : gst_gpu_allocation_bind_memory) (
          allocation, &requirements, error))
    return NULL;
  return g_steal_pointer (&allocation);
}

GstGpuAllocation *
gst_gpu_allocation_new_bytes (GstGpuDevice *device, gsize size, gboolean on_host, GError **error)
{
  return new_bytes (device, NULL, size, on_host, error);
}

GstGpuAllocation *
gst_gpu_allocation_import_bytes (
    GstGpuDevice *device, const GstGpuForeignMemory *memory, gsize size, GError **error)
{
  return new_bytes (device, memory, size, FALSE, error);
}

static void
attachment_free (gpointer data)
{
  Attachment *attachment = data;

  attachment->destroy (attachment->data);
  g_free (attachment);
}

void
gst_gpu_allocation_free (GstGpuAllocation *allocation)
{
  VkDevice device = allocation->device->handle;
  g_auto (GstGpuPoints) uses = { 0 };

  gst_gpu_allocation_get_hazards (allocation, GST_GPU_WRITE, &uses);
  if (allocation->owner & GST_GPU_OWNER_UNTRACKED)
    gst_gpu_command_queue_add_end (allocation->device->commands, &uses);
  /* Each use is waited for even if another has failed. */
  for (guint i = 0; i < uses.len; i++)
    gst_gpu_device_wait (allocation->device, &uses.points[i], NULL);

  g_slist_free_full (allocation->attachments, attachment_free);
  for (guint p = 0; p < allocation->n_planes; p++) {
    gst_gpu_image_destroy (&allocation->planes[p], device);
    gst_gpu_image_destroy (&allocation->wide_planes[p], device);
  }
  vkDestroyImage (device, allocation->dedicated_to, NULL);
  vkDestroyBuffer (device, allocation->buffer, NULL);
  vkFreeMemory (device, allocation->memory, NULL);
  g_clear_fd (&allocation->foreign_fd, NULL);
  g_clear_pointer (&allocation->mirror, gst_gpu_allocation_unref);

  gst_gpu_point_clear (&allocation->writer);
  gst_gpu_points_clear (&allocation->readers);
  gst_gpu_points_clear (&allocation->earlier_use);
  g_mutex_clear (&allocation->lock);
  gst_gpu_device_unref (allocation->device);
  g_free (allocation);
}

void
gst_gpu_allocation_notify_unused (GstGpuAllocation *allocation, GDestroyNotify func, gpointer data)
{
  allocation->unused = func;
  allocation->unused_data = data;
}

GstGpuAllocation *
gst_gpu_allocation_ref (GstGpuAllocation *allocation)
{
  g_atomic_int_inc (&allocation->refs);
  return allocation;
}

void
gst_gpu_allocation_unref (GstGpuAllocation *allocation)
{
  /* Read while the reference still keeps the allocation alive. */
  const GDestroyNotify unused = allocation->unused;
  const gint left = g_atomic_int_add (&allocation->refs, -1) - 1;

  if (left == 1 && unused) {
    allocation->unused = NULL;
    unused (allocation->unused_data);
  }
  if (left > 0)
    return;
  if (allocation->recycle)
    allocation->recycle (allocation);
  else
    gst_gpu_allocation_free (allocation);
}

int
gst_gpu_allocation_export (GstGpuAllocation *allocation, GError **error)
{
  const GstGpuDevice *device = allocation->device;

  if (allocation->foreign_fd >= 0)
    return duplicate (allocation->foreign_fd, error);
  if (!allocation->exportable) {
    gst_gpu_error_set (error, UNSUPPORTED,
        "%s cannot share this kind of memory with another API. %s", device->properties.deviceName,
        allocation->mirror ? "Beside CUDA, use the frame on the pipeline's own Vulkan device."
                           : "Try another format.");
    return -1;
  }

  const PFN_vkGetMemoryFdKHR vkGetMemoryFdKHR =
      (PFN_vkGetMemoryFdKHR) vkGetDeviceProcAddr (device->handle, "vkGetMemoryFdKHR");
  const VkMemoryGetFdInfoKHR info = {
    .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
    .memory = allocation->memory,
    .handleType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
  };
  int fd = -1;

  return GST_GPU_VK (error, vkGetMemoryFdKHR, device->handle, &info, &fd) ? fd : -1;
}

void
gst_gpu_allocation_get_hazards (
    GstGpuAllocation *allocation, GstGpuAccess access, GstGpuPoints *points)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocation->lock);

  gst_gpu_points_add (points, &allocation->writer);
  for (guint i = 0; (access & GST_GPU_WRITE) && i < allocation->readers.len; i++)
    gst_gpu_points_add (points, &allocation->readers.points[i]);
}

void
gst_gpu_allocation_record (
    GstGpuAllocation *allocation, GstGpuAccess access, const GstGpuPoint *point)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocation->lock);

  /* Earlier uses are kept, although the writer has waited for them: a reader may have come on
   * another thread since, and Vulkan wants to be asked about its own work before memory is freed.
   */
  if (access & GST_GPU_WRITE) {
    gst_gpu_points_add (&allocation->readers, &allocation->writer);
    gst_gpu_point_set (&allocation->writer, point->timeline, point->value);
  } else {
    gst_gpu_points_add (&allocation->readers, point);
  }
}

void
gst_gpu_allocation_get_writer (GstGpuAllocation *allocation, GstGpuPoint *point)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocation->lock);

  gst_gpu_point_set (point, allocation->writer.timeline, allocation->writer.value);
}

gboolean
gst_gpu_allocation_wait (GstGpuAllocation *allocation, GstGpuAccess access, GError **error)
{
  g_auto (GstGpuPoints) hazards = { 0 };

  gst_gpu_allocation_get_hazards (allocation, access, &hazards);
  for (guint i = 0; i < hazards.len; i++) {
    if (!gst_gpu_device_wait (allocation->device, &hazards.points[i], error))
      return FALSE;
  }
  return TRUE;
}

void
gst_gpu_allocation_attach (
    GstGpuAllocation *allocation, gconstpointer key, gpointer data, GDestroyNotify destroy)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocation->lock);
  const Attachment attachment = { key, data, destroy };

  allocation->attachments =
      g_slist_prepend (allocation->attachments, g_memdup2 (&attachment, sizeof attachment));
}

static void
destroy_idle (gpointer memory)
{
  GST_MINI_OBJECT_CAST (memory)->dispose = NULL;
  gst_memory_unref (memory);
}

void
gst_gpu_allocation_keep_memory (GstGpuAllocation *allocation, gconstpointer key, GstMemory *memory)
{
  gst_gpu_allocation_attach (allocation, key, gst_memory_ref (memory), destroy_idle);
}

gpointer
gst_gpu_allocation_find (GstGpuAllocation *allocation, gconstpointer key, gboolean steal)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocation->lock);

  for (GSList *l = allocation->attachments; l; l = l->next) {
    Attachment *attachment = l->data;
    gpointer data = attachment->data;

    if (attachment->key != key)
      continue;
    if (steal) {
      allocation->attachments = g_slist_delete_link (allocation->attachments, l);
      g_free (attachment);
    }
    return data;
  }
  return NULL;
}

void
gst_gpu_data_clear (GstGpuData *data)
{
  g_clear_pointer (&data->allocation, gst_gpu_allocation_unref);
  data->size = 0;
}

void
gst_gpu_data_list_clear (GstGpuDataList *list)
{
  while (list->len > 0)
    gst_gpu_data_clear (&list->items[--list->len]);
}

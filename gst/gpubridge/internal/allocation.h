/* One piece of Vulkan memory with the images or the buffer bound to it, and the record of who last
 * wrote and read it. Every GstMemory of this project is a view of an allocation. Thread-safe. */
#pragma once

#include "device.h"
#include "format.h"

typedef struct _GstGpuPool GstGpuPool;
typedef struct _GstGpuAllocation GstGpuAllocation;

typedef enum {
  GST_GPU_READ = 1 << 0,
  GST_GPU_WRITE = 1 << 1,
} GstGpuAccess;

typedef struct {
  GstGpuPlaneInfo info;
  VkImage image;
  /* 2D, in the plane's format, for sampling and for storage. */
  VkImageView view;
  gsize memory_offset;
} GstGpuPlane;

/* A wrapper that an allocation keeps between uses: a GstMemory, or an import into another API. */
typedef struct {
  gconstpointer key;
  gpointer data;
  GDestroyNotify destroy;
} GstGpuAttachment;

struct _GstGpuAllocation {
  GstGpuDevice *device;
  /* Unique in the process and never used again, so it can key a cache. */
  guint64 id;
  VkDeviceMemory memory;
  gsize memory_size;
  /* On the GPU: the index of the memory's type. */
  guint32 memory_type;
  /* Where in @memory the contents start: 0 unless it is somebody else's. */
  gsize memory_offset;
  gboolean exportable;

  /* Video: an image for each plane. @video has their strides and offsets in @memory, or, with
   * optimal tiling, those in @mirror. */
  guint n_planes;
  GstGpuPlane planes[GST_VIDEO_MAX_PLANES];
  GstVideoInfo video;
  VkImageUsageFlags image_usage;
  VkImageTiling tiling;
  /* The device's frame_kind when the frame was made. */
  GstGpuFrameKind kind;
  /* The unused image to which @memory is dedicated, if any. */
  VkImage owner;
  /* Bytes that CUDA sees in place of images that it cannot, or NULL. Jobs keep the two alike, and
   * the frame's record covers both. */
  GstGpuAllocation *mirror;

  /* Bytes: a storage, uniform and transfer buffer. @capacity is a multiple of 256. */
  VkBuffer buffer;
  gsize capacity;
  /* The mapping of a host allocation, which is coherent; otherwise NULL. */
  guint8 *host;

  /*< private >*/
  gint refs;
  GstGpuPool *pool;
  /* The fd of somebody else's memory, which Vulkan cannot export again; otherwise -1. */
  int foreign_fd;
  GDestroyNotify unused;
  gpointer unused_data;
  GstGpuPoints earlier_use;
  /* That flag of the lane for which the newest CUDA view was made, or NULL. */
  const atomic_bool *_Atomic abandoned;
  /* Under @lock. */
  GMutex lock;
  GstGpuPoint writer;
  GstGpuPoints readers;
  GSList *attachments;
  /* Under the lock of a job. A view that a stock element has used sets its own plane's layout. */
  VkImageLayout layouts[GST_VIDEO_MAX_PLANES];
  guint64 batch;
  gboolean mirror_is_older;
  atomic_bool mirror_is_newer;
  /* The external queue family has it, or gets it at the end of @batch. */
  atomic_bool owned_outside;
  /* Another API has imported the memory. */
  atomic_bool imported;
  /* A stock Vulkan element may have queued work on it that no point covers. */
  atomic_bool lent;
};

#define GST_GPU_BUFFER_USAGE \
  (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | \
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

/* Streams take their allocations from a pool; these are for what is allocated once. */
GstGpuAllocation *gst_gpu_allocation_new_video (
    GstGpuDevice *device, const GstVideoInfo *info, GError **error);
GstGpuAllocation *gst_gpu_allocation_new_video_of_kind (
    GstGpuDevice *device, const GstVideoInfo *info, GstGpuFrameKind kind, GError **error);
GstGpuAllocation *gst_gpu_allocation_new_bytes (
    GstGpuDevice *device, gsize size, gboolean on_host, GError **error);

/* Memory that another API has exported: an opaque fd, its size and where the contents start. */
typedef struct {
  int fd;
  gsize size;
  gsize offset;
} GstGpuForeignMemory;

/* An allocation of @size bytes on @memory, whose fd it takes, with the contents kept. They are a
 * frame with the strides and offsets of @video, if given. Fails if Vulkan cannot take the layout.
 */
GstGpuAllocation *gst_gpu_allocation_import (GstGpuDevice *device,
    const GstGpuForeignMemory *memory, const GstVideoInfo *video, gsize size, GError **error);

/* Calls @func once, when only one reference is left. The caller holds another and has not given any
 * to other threads. */
void gst_gpu_allocation_notify_unused (
    GstGpuAllocation *allocation, GDestroyNotify func, gpointer data);

GstGpuAllocation *gst_gpu_allocation_ref (GstGpuAllocation *allocation);
/* The last reference returns the allocation to its pool. Without one, it waits for the GPU's last
 * use and frees it. Never call this inside a job. */
void gst_gpu_allocation_unref (GstGpuAllocation *allocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuAllocation, gst_gpu_allocation_unref)

/* A new opaque fd, which the caller owns, or -1. */
int gst_gpu_allocation_export (GstGpuAllocation *allocation, GError **error);

/* Adds to @points what must be over before @access may start. */
void gst_gpu_allocation_get_hazards (
    GstGpuAllocation *allocation, GstGpuAccess access, GstGpuPoints *points);
/* Records an @access, which has waited for its hazards and ends at @point. */
void gst_gpu_allocation_record (
    GstGpuAllocation *allocation, GstGpuAccess access, const GstGpuPoint *point);
/* Sets @point to the end of the last write. */
void gst_gpu_allocation_get_writer (GstGpuAllocation *allocation, GstGpuPoint *point);
/* Blocks until the host may make @access. */
gboolean gst_gpu_allocation_wait (
    GstGpuAllocation *allocation, GstGpuAccess access, GError **error);

/* Attachments are destroyed, newest first, just before the memory is freed. */
void gst_gpu_allocation_attach (
    GstGpuAllocation *allocation, gconstpointer key, gpointer data, GDestroyNotify destroy);
/* For a view's dispose function: revives @memory and attaches it, to be handed out again. */
void gst_gpu_allocation_keep_view (
    GstGpuAllocation *allocation, gconstpointer key, GstMemory *memory);
/* The data of an attachment with @key, or NULL. With @steal it is detached. */
gpointer gst_gpu_allocation_find (GstGpuAllocation *allocation, gconstpointer key, gboolean steal);

/* The contents of one GstBuffer: a frame, or the first @size bytes of a buffer. */
typedef struct {
  GstGpuAllocation *allocation;
  gsize size;
} GstGpuData;

void gst_gpu_data_clear (GstGpuData *data);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuData, gst_gpu_data_clear)

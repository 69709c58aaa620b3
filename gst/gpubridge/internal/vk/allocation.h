/* One piece of Vulkan memory with the images or the buffer bound to it, and the record of who last
 * wrote and read it. Every GstMemory of this project shows an allocation. Thread-safe. */
#pragma once

#include "device.h"
#include "image.h"

#include <gst/gpubridge/internal/format/pixelformat.h>

typedef struct _GstGpuAllocation GstGpuAllocation;

typedef enum {
  GST_GPU_READ = 1 << 0,
  GST_GPU_WRITE = 1 << 1,
} GstGpuAccess;

/* Who may have work on the memory, besides jobs. ownership.h has the transitions. */
typedef enum {
  GST_GPU_OWNER_QUEUE = 0,
  /* The external queue family has it, or gets it at the end of the open batch. */
  GST_GPU_OWNER_EXTERNAL = 1 << 0,
  /* A stock Vulkan element may have queued work on it that no point covers. */
  GST_GPU_OWNER_UNTRACKED = 1 << 1,
  GST_GPU_OWNER_BOTH = GST_GPU_OWNER_EXTERNAL | GST_GPU_OWNER_UNTRACKED,
} GstGpuOwner;

/* Which of a frame's images and its mirror was written since they were last made alike. */
typedef enum {
  GST_GPU_NEWER_NEITHER,
  GST_GPU_NEWER_IMAGES,
  GST_GPU_NEWER_MIRROR,
} GstGpuNewer;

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
  /* Another API has imported the memory, so it goes back there after each batch. */
  atomic_bool imported;
  _Atomic GstGpuOwner owner;

  /* Video: an image for each plane. @video has their strides and offsets in @memory, or, with
   * optimal tiling, those in @mirror. */
  guint n_planes;
  GstGpuImage planes[GST_VIDEO_MAX_PLANES];
  GstVideoInfo video;
  /* Optional: the same memory as images with four elements to a texel. A GPU moves a texel in about
   * the same time whatever its size, so shaders that can use these run several times as fast.
   * Such a frame also has @buffer, in which the planes lie as @video says. */
  guint n_wide_planes;
  GstGpuImage wide_planes[GST_VIDEO_MAX_PLANES];

  VkImageTiling tiling;
  /* The device's frame_kind when the frame was made. */
  GstGpuFrameKind kind;
  /* The unused image to which @memory is dedicated, if any. */
  VkImage dedicated_to;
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
  /* The cache that takes it back, through @recycle, or NULL. */
  gpointer cache;
  void (*recycle) (GstGpuAllocation *allocation);
  /* The fd of somebody else's memory, which Vulkan cannot export again; otherwise -1. */
  int foreign_fd;
  GDestroyNotify unused;
  gpointer unused_data;
  GstGpuPoints earlier_use;
  /* That flag of the CUDA queue for which the newest GstCudaMemory was made, or NULL. */
  const atomic_bool *_Atomic abandoned;
  /* Under @lock. */
  GMutex lock;
  GstGpuPoint writer;
  GstGpuPoints readers;
  GSList *attachments;
  /* Under the command queue's lock. A stock element's GstMemory sets its own plane's layout. */
  VkImageLayout layouts[GST_VIDEO_MAX_PLANES];
  VkImageLayout wide_layout;
  guint64 batch;
  _Atomic GstGpuNewer newer;
};

#define GST_GPU_BUFFER_USAGE \
  (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | \
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

/* Streams take their allocations from a cache. This is for what is allocated once. */
GstGpuAllocation *gst_gpu_allocation_new_bytes (
    GstGpuDevice *device, gsize size, gboolean on_host, GError **error);

/* Memory that another API has exported: an opaque fd, its size and where the contents start. */
typedef struct {
  int fd;
  gsize size;
  gsize offset;
} GstGpuForeignMemory;

/* An allocation of @size bytes on @memory, whose fd it takes, with the contents kept. */
GstGpuAllocation *gst_gpu_allocation_import_bytes (
    GstGpuDevice *device, const GstGpuForeignMemory *memory, gsize size, GError **error);

/* For the files that create images or import memory between these calls. @foreign may be NULL. */
GstGpuAllocation *gst_gpu_allocation_new (GstGpuDevice *device, const GstGpuForeignMemory *foreign);
gboolean gst_gpu_allocation_create_buffer (
    GstGpuAllocation *allocation, gsize size, VkMemoryRequirements *requirements, GError **error);
gboolean gst_gpu_allocation_bind_memory (
    GstGpuAllocation *allocation, const VkMemoryRequirements *requirements, GError **error);
/* For the cache, which has had the last reference. */
void gst_gpu_allocation_free (GstGpuAllocation *allocation);

/* Calls @func once, when only one reference is left. The caller holds another and has not given any
 * to other threads. */
void gst_gpu_allocation_notify_unused (
    GstGpuAllocation *allocation, GDestroyNotify func, gpointer data);

GstGpuAllocation *gst_gpu_allocation_ref (GstGpuAllocation *allocation);
/* The last reference returns the allocation to its cache. Without one, it waits for the GPU's last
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

/* An attachment is a wrapper that is kept between uses: a GstMemory, or an import into another API.
 * They are destroyed, newest first, just before the memory is freed. */
void gst_gpu_allocation_attach (
    GstGpuAllocation *allocation, gconstpointer key, gpointer data, GDestroyNotify destroy);
/* For a GstMemory's dispose function: revives @memory and attaches it, to be handed out again. */
void gst_gpu_allocation_keep_memory (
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

#define GST_GPU_MAX_INPUTS 16

/* The inputs or the outputs of one run of an element. Start it zeroed. */
typedef struct {
  guint len;
  GstGpuData items[GST_GPU_MAX_INPUTS];
} GstGpuDataList;

void gst_gpu_data_list_clear (GstGpuDataList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstGpuDataList, gst_gpu_data_list_clear)

/* Where buffers of one kind of memory become allocations, or the other way round: at a pad, or in
 * an application's calls. Use an endpoint from one thread at a time, except to export. */
#pragma once

#include <gst/gpubridge/internal/format/streaminfo.h>
#include <gst/gpubridge/internal/util/stats.h>
#include <gst/gpubridge/internal/vk/allocationcache.h>

typedef struct _GstCudaContext GstCudaContext;
typedef struct _GstGpuEndpoint GstGpuEndpoint;

/* What the layers above need of CUDA, so that they are the same in a build without it. */
typedef struct {
  /* Finds or makes the CUDA context of @element, which passes its contexts to @set_context. */
  gboolean (*open) (GstElement *element, gint device_id, GstCudaContext **context, GError **error);
  gboolean (*set_context) (
      GstElement *element, GstContext *given, gint device_id, GstCudaContext **context);
  gboolean (*handle_query) (GstElement *element, GstQuery *query, GstCudaContext *context);
  GstContext *(*new_context) (GstCudaContext *context);
  /* The ordinal of the GPU that @buffer, in CUDA memory, is on. */
  gint (*get_device_id) (GstBuffer *buffer);
  /* See cudadriver.h, cudaimport.h and cudatrial.h. */
  gboolean (*identify) (
      GstCudaContext *context, guint8 uuid[VK_UUID_SIZE], gchar **name, GError **error);
  gboolean (*find_device_id) (GstGpuDevice *device, gint *device_id, GError **error);
  gboolean (*check_device) (GstGpuDevice *device, GstCudaContext *context, GError **error);
  gboolean (*run_trial) (GstGpuDevice *device, GstCudaContext *context, GError **error);
} GstGpuCudaApi;

/* Whether a stock Vulkan element's images may be read where they are: see loan.h. */
typedef enum {
  GST_GPU_BORROW_NEVER,
  /* The allocation is dropped before upstream's thread goes on. */
  GST_GPU_BORROW_BRIEFLY,
  GST_GPU_BORROW_FOR_LONG,
} GstGpuBorrowing;

/* One kind of memory. methods.c lists them all. */
typedef struct {
  const gchar *video_feature;
  const gchar *array_feature;
  /* Caps of all the video that it can hold, or NULL for no limit. */
  GstStaticCaps *formats;
  /* Whether an export waits for the GPU or makes it switch, so that it pays to do several at once.
   */
  gboolean holds_back;
  const GstGpuCudaApi *cuda;

  /* Optional: frees the endpoint's @state. */
  GDestroyNotify free_state;

  /* Whether all of @buffer is in this memory. */
  gboolean (*holds) (GstBuffer *buffer);
  /* Optional: sets @allocation, borrowed, if @buffer is the start of one that a job can now read.
   */
  gboolean (*resolve) (
      GstBuffer *buffer, GstGpuAllocation **allocation, GstGpuStats *stats, GError **error);

  /* Offers upstream the pool and metas that avoid copies and waits. */
  void (*propose) (GstGpuEndpoint *endpoint, GstQuery *query);
  /* Sets the allocation of @data, whose size is set, to the contents of @buffer on the GPU. */
  gboolean (*import) (
      GstGpuEndpoint *endpoint, GstBuffer *buffer, GstGpuData *data, GError **error);

  /* Optional: learns from downstream's answer to the allocation query. */
  gboolean (*decide) (GstGpuEndpoint *endpoint, GstQuery *query, GError **error);
  /* Optional: queues what must precede an export, which may replace @data by a copy. */
  gboolean (*stage) (GstGpuEndpoint *endpoint, GstGpuData *data, GError **error);
  /* A buffer that shows staged @data, ready for @access. */
  GstBuffer *(*export) (
      GstGpuEndpoint *endpoint, const GstGpuData *data, GstGpuAccess access, GError **error);
} GstGpuMemoryMethod;

struct _GstGpuEndpoint {
  const GstGpuMemoryMethod *method;
  /* NULL for an application's. */
  GstPad *pad;
  GstGpuDevice *device;
  /* Set if CUDA will see the allocations that pass here. */
  GstCudaContext *cuda;
  GstGpuStats *stats;
  GstGpuStreamInfo info;
  /* The method's own. */
  gpointer state;
  /* Downstream is one of our own elements, which submit the open batch when they need to. */
  gboolean peer_is_ours;
  GstGpuBorrowing borrowing;
  /* The Vulkan device of the stock elements beyond @pad, if there are any. */
  GstVulkanDevice *peer_device;
  GstGpuAllocationCache *staging;

  /* How many allocations have been made for copies. */
  guint64 n_copies;

  /*< private >*/
  GstGpuAllocationCache *copies;
  gboolean starts_stream;
  /* How many source buffers are kept for copies under way. */
  GMutex lock;
  GCond changed;
  guint n_kept;
};

/* @pad, @cuda and @info may be NULL. @pad and @stats must outlive the result. */
GstGpuEndpoint *gst_gpu_endpoint_new (const GstGpuMemoryMethod *method, GstPad *pad,
    GstGpuDevice *device, GstCudaContext *cuda, const GstGpuStreamInfo *info, GstGpuStats *stats);
void gst_gpu_endpoint_free (GstGpuEndpoint *endpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuEndpoint, gst_gpu_endpoint_free)

/* Counts @endpoint among the streams of its device, until it is freed. */
void gst_gpu_endpoint_start_stream (GstGpuEndpoint *endpoint);

/* For an endpoint whose frames are read by shaders and go no further. It may borrow images, and
 * unless CUDA fills them, its own need not be linear. Call it before the first import. */
void gst_gpu_endpoint_end_at_shaders (GstGpuEndpoint *endpoint, GstGpuBorrowing borrowing);

/* Whether the caller's reference to @buffer is the only way to its memory. */
gboolean gst_gpu_endpoint_is_exclusive (GstBuffer *buffer);

/* The rest serves the methods. */

/* Adds @pool to @query, configured for the query's caps. Takes @pool. */
void gst_gpu_endpoint_offer_pool (GstBufferPool *pool, GstQuery *query);

/* Whether @allocation, which may be NULL, can be used as it is. Caps can change under a buffer. */
gboolean gst_gpu_endpoint_fits (const GstGpuEndpoint *endpoint, const GstGpuAllocation *allocation);
/* Whether the GstVideoMeta of @buffer, if any, has the strides and offsets of @layout. */
gboolean gst_gpu_endpoint_has_layout (GstBuffer *buffer, const GstVideoInfo *layout);

/* Counts a copy, logs its @reason once, and gives @data an allocation for @writer to fill. */
gboolean gst_gpu_endpoint_start_copy (GstGpuEndpoint *endpoint, GstGpuWriter writer,
    const gchar *reason, GstGpuData *data, GError **error);
/* Keeps its owner from reusing or changing @buffer before @end, a submitted point. */
void gst_gpu_endpoint_keep_until (
    GstGpuEndpoint *endpoint, GstBuffer *buffer, const GstGpuPoint *end);

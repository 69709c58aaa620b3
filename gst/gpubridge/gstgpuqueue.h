/* An application's own Vulkan work on the pipeline's buffers, from the same VkDevice or from
 * another on the same GPU, such as wgpu's:
 *
 *   gst_gpu_queue_begin (queue, buffer, GST_MAP_READ, &waits, &error);
 *   ... submit work that waits for `waits` and signals the queue's timeline with `++value` ...
 *   gst_gpu_queue_end (queue, buffer, GST_MAP_READ, value, &error);
 *   gst_buffer_unref (buffer);
 *
 * The buffers are those that the elements of this project, gst_gpu_array_new() and
 * gst_gpu_frame_new() give in Vulkan memory. */
#pragma once

#include <gst/gpubridge/gstgpucontext.h>

G_BEGIN_DECLS

/**
 * GstGpuImageInfo:
 * @image: a 2D image with one level, one layer and one sample
 * @format: its format
 * @width: its width in texels
 * @height: its height in texels
 * @offset: where in the memory it is bound
 * @pitch: the bytes from one row to the next
 *
 * One plane of a frame.
 */
typedef struct {
  VkImage image;
  VkFormat format;
  guint32 width;
  guint32 height;
  guint64 offset;
  guint64 pitch;
} GstGpuImageInfo;

/**
 * GstGpuMemoryInfo:
 * @id: names the memory, and is never used for another: key a cache of imports with it
 * @device_uuid: the `deviceUUID` of the GPU
 * @memory_size: the `allocationSize` with which to import the memory
 * @memory_type_index: the `memoryTypeIndex` with which to import it
 * @buffer: for an array, the buffer; otherwise `VK_NULL_HANDLE`
 * @buffer_offset: where in the memory @buffer is bound
 * @buffer_size: the size with which @buffer was created, a multiple of 4
 * @size: how many bytes, from the start of @buffer, hold the array. Only this varies for one @id.
 * @buffer_usage: the usage with which @buffer was created
 * @image_usage: the usage with which the images were created
 * @tiling: linear, or a DRM format modifier, which is then the linear one with the planes' pitch;
 *   or optimal, for a frame that cannot be exported, whose pitches are 0
 * @layout: the layout in which the images are found, and must be left
 * @n_planes: for a frame, the number of @planes; otherwise 0
 * @planes: the images
 *
 * The Vulkan objects behind a buffer. The handles belong to the context's device.
 *
 * Another device imports an array's memory once, not dedicated. On NVIDIA it must import a frame's
 * once for each plane, dedicated to that plane's image, with the plane's offset in the modifier's
 * layout: the driver loses some linear images on an import that is not dedicated.
 */
typedef struct {
  guint64 id;
  guint8 device_uuid[16];
  guint64 memory_size;
  guint32 memory_type_index;

  VkBuffer buffer;
  guint64 buffer_offset;
  guint64 buffer_size;
  guint64 size;
  VkBufferUsageFlags buffer_usage;

  VkImageUsageFlags image_usage;
  VkImageTiling tiling;
  VkImageLayout layout;
  guint32 n_planes;
  GstGpuImageInfo planes[4];

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstGpuMemoryInfo;

/**
 * gst_gpu_buffer_get_memory_info:
 * @buffer: (transfer none): a buffer
 * @info: (out caller-allocates): valid as long as @buffer
 * @error: where to store the cause of a failure
 *
 * Any thread may call it.
 *
 * Returns: whether @buffer is in this project's Vulkan memory
 */
gboolean gst_gpu_buffer_get_memory_info (GstBuffer *buffer, GstGpuMemoryInfo *info, GError **error);

/**
 * gst_gpu_buffer_export_memory:
 * @buffer: (transfer none): a buffer
 * @freed: (nullable) (scope async): called once, from any thread, when the pipeline frees the
 *   memory, so that a cached import can go too. It must not call this library. It is not called if
 *   the export fails.
 * @user_data: for @freed
 * @error: where to store the cause of a failure
 *
 * Exports the memory of @buffer. Pools reuse memory, so do it once for each
 * #GstGpuMemoryInfo.id. An import keeps the memory alive by itself. Any thread may call it.
 *
 * Returns: an opaque fd, which the caller owns, or -1
 */
gint gst_gpu_buffer_export_memory (
    GstBuffer *buffer, GDestroyNotify freed, gpointer user_data, GError **error);

/**
 * GstGpuSyncPoint:
 * @timeline_id: names the semaphore, and is never used for another: key a cache of imports with it
 * @semaphore: a timeline semaphore of the context's device
 * @value: a value of @semaphore
 */
typedef struct {
  guint64 timeline_id;
  VkSemaphore semaphore;
  guint64 value;
} GstGpuSyncPoint;

#define GST_GPU_MAX_WAITS 4

/**
 * GstGpuWaits:
 * @n_points: the number of @points, which may be 0
 * @points: what to wait for. Each signal has been submitted.
 */
typedef struct {
  guint32 n_points;
  GstGpuSyncPoint points[GST_GPU_MAX_WAITS];
} GstGpuWaits;

/**
 * GstGpuQueue:
 *
 * Stands for one Vulkan queue of the application, and owns the timeline semaphore that this queue
 * signals. Use it from one thread at a time. Dropping it waits for the work that was handed back.
 */
#define GST_TYPE_GPU_QUEUE (gst_gpu_queue_get_type ())
G_DECLARE_FINAL_TYPE (GstGpuQueue, gst_gpu_queue, GST, GPU_QUEUE, GObject)

/**
 * gst_gpu_queue_new:
 * @context: a context
 * @external: %FALSE for a queue in the same device and family as that of @context. %TRUE for
 *   another device or API, which finds memory released to `VK_QUEUE_FAMILY_EXTERNAL` and leaves it
 *   so.
 * @error: where to store the cause of a failure
 *
 * Returns: (transfer full) (nullable): a queue
 */
GstGpuQueue *gst_gpu_queue_new (GstGpuContext *context, gboolean external, GError **error);

/**
 * gst_gpu_queue_get_timeline:
 * @queue: a queue
 * @point: (out caller-allocates): the semaphore that the application signals, valid as long as
 *   @queue, and the last value that was handed back
 *
 * Returns: %FALSE if @queue is external and the driver cannot share semaphores, as with lavapipe.
 *   gst_gpu_queue_begin() then waits on the host, and so must the application before it hands back
 *   the value 0.
 */
gboolean gst_gpu_queue_get_timeline (GstGpuQueue *queue, GstGpuSyncPoint *point);

/**
 * gst_gpu_queue_export_timeline:
 * @queue: an external queue
 * @timeline_id: that of the queue's own timeline, or of a wait that has not been ended
 * @error: where to store the cause of a failure
 *
 * Returns: an opaque fd of the semaphore, which the caller owns, or -1
 */
gint gst_gpu_queue_export_timeline (GstGpuQueue *queue, guint64 timeline_id, GError **error);

/**
 * gst_gpu_queue_begin:
 * @queue: a queue
 * @buffer: (transfer none): a buffer, which the caller keeps until it has ended the access
 * @flags: %GST_MAP_READ, %GST_MAP_WRITE or both. Write only to a buffer that nobody else reads.
 * @waits: (out caller-allocates): what the application's work must wait for. The semaphores stay
 *   valid until that work is over.
 * @error: where to store the cause of a failure
 *
 * Starts an access by the application's queue, without waiting on the host.
 *
 * Returns: whether the access has begun, and must be ended
 */
gboolean gst_gpu_queue_begin (
    GstGpuQueue *queue, GstBuffer *buffer, GstMapFlags flags, GstGpuWaits *waits, GError **error);

/**
 * gst_gpu_queue_end:
 * @queue: a queue
 * @buffer: (transfer none): the buffer of a gst_gpu_queue_begin()
 * @flags: as given there
 * @value: the value with which work that is already submitted signals the queue's timeline when it
 *   has finished with @buffer, or 0 if no work is outstanding
 * @error: where to store the cause of a failure
 *
 * Ends an access. The caller may push or drop @buffer at once: the next user waits on the GPU.
 *
 * Returns: whether such an access had begun
 */
gboolean gst_gpu_queue_end (
    GstGpuQueue *queue, GstBuffer *buffer, GstMapFlags flags, guint64 value, GError **error);

G_END_DECLS

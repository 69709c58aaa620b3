/* The bytes that arrayparse has received and not yet sent, in one kind of memory. The parser counts
 * them, and never asks for more than are queued. Used from the streaming thread only. */
#pragma once

#include "settings.h"

#include "gst/gpubridge/internal/util/stats.h"

typedef struct _ByteQueue ByteQueue;

/* An implementation puts this first in its own structure. */
struct _ByteQueue {
  /* Appends @buffer, which is not empty, and takes it. */
  void (*push) (ByteQueue *queue, GstBuffer *buffer);
  /* Copies the first @size bytes to the host and keeps them. Only headers are read this way. */
  gboolean (*peek) (ByteQueue *queue, guint8 *dest, gsize size, GError **error);
  void (*skip) (ByteQueue *queue, gsize size);
  /* Removes the first @size bytes, which may be none, as a buffer. One that
   * was pushed with exactly these bytes is handed on with no copy. */
  GstBuffer *(*take) (ByteQueue *queue, gsize size, GError **error);
  /* The same for all the records that end within the first @size bytes, which may be none. */
  GstBuffer *(*take_records) (
      ByteQueue *queue, gsize size, const RecordFormat *format, GError **error);
  /* Optional. Learns from downstream's answer to the allocation query. */
  void (*decide_allocation) (ByteQueue *queue, GstQuery *query);
  /* Optional. A buffer of @size bytes for upstream to fill, in the memory downstream prefers. */
  GstBuffer *(*allocate) (ByteQueue *queue, gsize size, GError **error);
  /* Only for memory that the CPU cannot map: a copy there of @bytes, which are not empty. */
  GstBuffer *(*upload) (ByteQueue *queue, GBytes *bytes, GError **error);
  void (*free) (ByteQueue *queue);
  gboolean on_gpu;
};

ByteQueue *host_bytes_new (void);
/* @stats must outlive the queue. */
ByteQueue *cuda_bytes_new (GstGpuStats *stats);
ByteQueue *vulkan_bytes_new (GstGpuStats *stats);

/* Finds the arrays in a stream of bytes: raw data, or one .npy after another. It knows nothing of
 * pads or kinds of memory. Used from the streaming thread only. */
#pragma once

#include "bytequeue.h"

#include "gst/gpubridge/internal/npy.h"
#include "gst/gpubridge/internal/rowlayout.h"

/* The properties of arrayparse. */
typedef struct {
  GstGpuArrayType type;
  guint stride;
  gchar *dims;
  guint64 offset;
  guint64 rows_per_buffer;
} GstGpuCutSettings;

typedef struct {
  GstGpuByteQueue *queue;
  gsize queued;
  /* The shape of the buffers, once GST_GPU_CUT_SHAPE has been returned. */
  GstGpuArrayInfo info;
  gboolean is_npy;
  /* The bytes in a full buffer. */
  gsize block;
  /* After GST_GPU_CUT_STARVED, how many more bytes would bring progress. */
  gsize wanted;

  /*< private >*/
  GstGpuCutSettings settings;
  guint64 pushed;
  guint64 to_skip;
  gboolean in_data;
  /* What a buffer's size must be a multiple of, and the size of all the data. */
  gsize unit;
  gsize whole;
  /* Data bytes sent since the header. */
  guint64 sent;
  GstGpuNpyHeader npy;
} GstGpuCutter;

typedef enum {
  /* More input will follow: fill each buffer. */
  GST_GPU_CUT_PATIENT,
  /* Unless the settings fix a buffer's size, send the whole rows that are there. */
  GST_GPU_CUT_EAGER,
  /* The input has ended. */
  GST_GPU_CUT_FINAL,
} GstGpuCutMode;

typedef enum {
  GST_GPU_CUT_FAILED,
  GST_GPU_CUT_STARVED,
  GST_GPU_CUT_SHAPE,
  GST_GPU_CUT_BUFFER,
} GstGpuCutResult;

/* Takes @queue. */
GstGpuCutter *gst_gpu_cutter_new (GstGpuByteQueue *queue, const GstGpuCutSettings *settings);
void gst_gpu_cutter_free (GstGpuCutter *cutter);

/* Takes @buffer. */
void gst_gpu_cutter_push (GstGpuCutter *cutter, GstBuffer *buffer);
/* Forgets the queued bytes, which the caller will push again, and returns their number. */
gsize gst_gpu_cutter_unread (GstGpuCutter *cutter);

/* Where pushed buffers should end if none is to be joined to the next, as far as is known yet. */
GstGpuRowLayout gst_gpu_cutter_get_layout (const GstGpuCutter *cutter);

/* Call it until it starves or fails. It sets @buffer if it returns GST_GPU_CUT_BUFFER. */
GstGpuCutResult gst_gpu_cutter_next (
    GstGpuCutter *cutter, GstGpuCutMode mode, GstBuffer **buffer, GError **error);

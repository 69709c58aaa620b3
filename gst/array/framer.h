/* Finds the arrays in a stream of bytes: raw data, or one .npy after another. It cuts large ones
 * into parts, and knows nothing of pads or kinds of memory. Used from the streaming thread only. */
#pragma once

#include "bytequeue.h"

#include "gst/gpubridge/internal/format/npy.h"
#include "gst/gpubridge/internal/format/part.h"
#include "gst/gpubridge/internal/format/rowlayout.h"

typedef struct {
  ByteQueue *queue;
  gsize queued;
  /* The shape of the buffers, once FRAMER_SHAPE has been returned. */
  GstGpuArrayInfo info;
  gboolean is_npy;

  /* After FRAMER_STARVED, how many more bytes would bring progress. */
  gsize wanted;

  /*< private >*/
  Settings settings;
  RecordFormat records;
  GstGpuPartNeeds needs;
  guint64 input_size;
  guint64 pushed;
  guint64 to_skip;
  gboolean in_data;
  gboolean finished;
  /* What an array's size must be a multiple of, and the size of all the data. */
  gsize unit;
  gsize whole;
  /* The bytes in a full array, or 0 if all the data is one; and in a full part. */
  gsize array_size;
  gsize part_size;
  /* How far to look for the end of a record. */
  gsize window;
  /* Data bytes sent since the header, and of those, of the array that is under way. */
  guint64 sent;
  guint64 in_array;
  /* In a timed stream, the size of that array. */
  gsize arrived;
  /* The size of the buffer that was pushed last. */
  gsize newest;
  GstGpuNpyHeader npy;
} Framer;

typedef enum {
  /* More input will follow: fill each buffer. */
  FRAMER_PATIENT,
  /* Unless the settings fix an array's size, the whole rows that are there make one. */
  FRAMER_EAGER,
  /* The input has ended. */
  FRAMER_FINAL,
  /* It was stopped before its end: send what is complete. */
  FRAMER_STOPPED,
} FramerMode;

typedef enum {
  FRAMER_FAILED,
  FRAMER_STARVED,
  FRAMER_SHAPE,
  FRAMER_BUFFER,
} FramerResult;

/* Takes @queue. @input_size is 0 if it is not known. */
Framer *framer_new (
    ByteQueue *queue, const Settings *settings, const GstGpuPartNeeds *needs, guint64 input_size);
void framer_free (Framer *framer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Framer, framer_free)

/* Takes @buffer. */
void framer_push (Framer *framer, GstBuffer *buffer);
/* Forgets the queued bytes, which the caller will push again, and returns their number. */
gsize framer_unread (Framer *framer);

/* Where pushed buffers should end if none is to be joined to the next, as far as is known yet. */
GstGpuRowLayout framer_get_layout (const Framer *framer);

/* Call it until it starves or fails. It sets @buffer if it returns FRAMER_BUFFER. */
FramerResult framer_next (Framer *framer, FramerMode mode, GstBuffer **buffer, GError **error);

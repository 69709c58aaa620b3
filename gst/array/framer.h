/* Finds the arrays in a stream of bytes: raw data, or one .npy after another. It knows nothing of
 * pads or kinds of memory. Used from the streaming thread only. */
#pragma once

#include "bytequeue.h"

#include "gst/gpubridge/internal/format/npy.h"
#include "gst/gpubridge/internal/format/rowlayout.h"

/* The properties of arrayparse. */
typedef struct {
  GstGpuArrayType type;
  guint stride;
  gchar *dims;
  guint64 offset;
  guint64 rows_per_buffer;
} FramerSettings;

typedef struct {
  ByteQueue *queue;
  gsize queued;
  /* The shape of the buffers, once FRAMER_SHAPE has been returned. */
  GstGpuArrayInfo info;
  gboolean is_npy;
  /* The bytes in a full buffer. */
  gsize block;
  /* After FRAMER_STARVED, how many more bytes would bring progress. */
  gsize wanted;

  /*< private >*/
  FramerSettings settings;
  guint64 pushed;
  guint64 to_skip;
  gboolean in_data;
  /* What a buffer's size must be a multiple of, and the size of all the data. */
  gsize unit;
  gsize whole;
  /* Data bytes sent since the header. */
  guint64 sent;
  GstGpuNpyHeader npy;
} Framer;

typedef enum {
  /* More input will follow: fill each buffer. */
  FRAMER_PATIENT,
  /* Unless the settings fix a buffer's size, send the whole rows that are there. */
  FRAMER_EAGER,
  /* The input has ended. */
  FRAMER_FINAL,
} FramerMode;

typedef enum {
  FRAMER_FAILED,
  FRAMER_STARVED,
  FRAMER_SHAPE,
  FRAMER_BUFFER,
} FramerResult;

/* Takes @queue. */
Framer *framer_new (ByteQueue *queue, const FramerSettings *settings);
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

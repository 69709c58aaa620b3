/* The source pad for one stream: picks its memory, and pushes the inflated bytes in it. Use it from
 * the streaming thread. */
#pragma once

#include "ext/decompress/container/block.h"
#include "config.h"

#include <gst/gpubridge/internal/contexts.h>

#ifdef HAVE_CUDA
#include "ext/decompress/nvcomp/cudaoutput.h"
#define SENDER_CAPS "application/octet-stream; application/octet-stream(memory:CUDAMemory)"
#else
#define SENDER_CAPS "application/octet-stream"
#endif

typedef struct {
  GstPad *pad;
  GstGpuContexts *contexts;
  GstGpuStats *stats;
  BlockPool *pool;
  /* Upstream's events, which go out before the next buffer. */
  GAsyncQueue *events;
  /* How many bytes have been pushed. */
  _Atomic guint64 *position;

  /*< private >*/
  gboolean in_cuda;
#ifdef HAVE_CUDA
  CudaOutput *cuda;
#endif
} Sender;

/* Negotiates, and sends the events that start a stream. */
gboolean sender_start (Sender *sender, GError **error);
/* Sends what is left, short of EOS. */
gboolean sender_finish (Sender *sender, GError **error);
void sender_clear (Sender *sender);

/* An OutputFunc. */
gboolean sender_send_block (gpointer data, Block *block, gsize size, GError **error);

#ifdef HAVE_CUDA
/* Opens the GPU the first time, and learns of changes downstream. Borrowed. */
CudaOutput *sender_get_cuda (Sender *sender, GError **error);
gboolean sender_send_piece (Sender *sender, Piece *piece, GError **error);
#endif

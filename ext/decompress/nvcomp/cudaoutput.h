/* The inflated stream as shared allocations that end where downstream's rows do.
 *
 * Each piece of the stream is written straight into an allocation, behind room for the part of a
 * row that the piece before left over. Pieces are planned ahead, filled in any order and finished
 * in the order of planning. Use it from one thread. */
#pragma once

#include "ext/decompress/container/block.h"

#include <gst/gpubridge/internal/element/devicefinder.h>
#include <gst/gpubridge/internal/vk/allocationcache.h>
#include <gst/gpubridge/internal/format/rowlayout.h>

/* The writer includes this in every build, so it does without cuda.h. */
typedef struct _GstGpuCudaQueue GstGpuCudaQueue;
typedef unsigned long long CUdeviceptr;

typedef struct _CudaOutput {
  GstGpuCudaQueue *cuda_queue;
  GstGpuStats *stats;
  /* May change at any time. */
  GstGpuRowLayout layout;

  /*< private >*/
  GstGpuAllocationCache *pool;
  CUdeviceptr carry;
  /* How far the stream is planned and finished, and how much of each is not in a buffer yet. */
  guint64 planned;
  gsize planned_carry;
  guint64 finished;
  gsize finished_carry;
} CudaOutput;

typedef struct {
  /* Where the piece's bytes go. */
  CUdeviceptr pointer;
  gsize size;

  /*< private >*/
  GstGpuAllocation *allocation;
  gsize carry_in;
  gsize carry_out;
} Piece;

void cuda_output_clear_piece (Piece *piece);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Piece, cuda_output_clear_piece)

CudaOutput *cuda_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error);
void cuda_output_free (CudaOutput *output);

/* Sets @piece to the next @size bytes, which work on @cuda_queue may write from now on. */
gboolean cuda_output_plan (
    CudaOutput *output, GstGpuCudaQueue *cuda_queue, gsize size, Piece *piece, GError **error);
/* Forgets the pieces that are not finished. */
void cuda_output_rewind (CudaOutput *output);

/* These three set @buffer to the rows that are complete, or to NULL if there are none. */

/* The host must have seen the work that fills @piece end. */
gboolean cuda_output_finish (CudaOutput *output, Piece *piece, GstBuffer **buffer, GError **error);
/* No piece may be planned. */
gboolean cuda_output_upload (
    CudaOutput *output, Block *block, gsize size, GstBuffer **buffer, GError **error);
/* At the end of the stream, where a part of a row counts as well. */
gboolean cuda_output_drain (CudaOutput *output, GstBuffer **buffer, GError **error);

/* Copies @piece, filled as for finishing, to @block instead. */
gboolean cuda_output_download (
    CudaOutput *output, const Piece *piece, Block *block, GError **error);

/* Pins @block if a copy of @size bytes is worth it. Copies work either way. */
void cuda_output_pin (CudaOutput *output, Block *block, gsize size);

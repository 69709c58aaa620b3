/* The inflated stream as allocations on the GPU that end where downstream's rows do.
 *
 * Each piece of the stream is written straight into an allocation, behind room for the part of a
 * row that the piece before left over. Pieces are planned ahead, filled in any order and finished
 * in the order of planning. Use it from one thread. */
#pragma once

#include "block.h"

#include <gst/gpubridge/internal/format/rowlayout.h>
#include <gst/gpubridge/internal/util/stats.h>
#include <gst/gpubridge/internal/vk/allocationcache.h>

/* Longer rows span several pieces, which downstream joins. */
#define GPU_OUTPUT_MAX_ROW (32 * MIB)

typedef struct {
  /* The piece's @size bytes go behind the first @carry_in of @allocation. Of all those, the last
   * @carry_out go on to the next piece. */
  GstGpuAllocation *allocation;
  gsize size;
  gsize carry_in;
  gsize carry_out;
} Piece;

void gpu_output_clear_piece (Piece *piece);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Piece, gpu_output_clear_piece)

typedef struct _GpuOutput GpuOutput;

/* What differs between CUDA's and Vulkan's memory. */
typedef struct {
  /* Copies the piece's bytes from @block, which is free again on return. */
  gboolean (*fill) (GpuOutput *output, const Piece *piece, Block *block, GError **error);
  /* Moves both carries, and returns a view of @data. */
  GstBuffer *(*wrap) (
      GpuOutput *output, const Piece *piece, const GstGpuData *data, GError **error);
  void (*clear) (GpuOutput *output);
  /* Who fills the pieces. */
  GstGpuWriter writer;
} GpuOutputMethods;

/* An implementation puts this first in its own structure. */
struct _GpuOutput {
  const GpuOutputMethods *methods;
  GstGpuDevice *device;
  GstGpuStats *stats;
  /* May change at any time. */
  GstGpuRowLayout layout;

  /*< private >*/
  GstGpuAllocationCache *cache;
  /* How far the stream is planned and finished, and how much of each is not in a buffer yet. */
  guint64 planned;
  gsize planned_carry;
  guint64 finished;
  gsize finished_carry;
};

/* A zeroed structure of @size bytes for an implementation. */
gpointer gpu_output_new (
    gsize size, const GpuOutputMethods *methods, GstGpuDevice *device, GstGpuStats *stats);
void gpu_output_free (GpuOutput *output);

/* Sets @piece to the next @size bytes. */
gboolean gpu_output_plan (GpuOutput *output, gsize size, Piece *piece, GError **error);
/* Forgets the pieces that are not finished. */
void gpu_output_rewind (GpuOutput *output);

/* These three set @buffer to the rows that are complete, or to NULL if there are none. */

/* The host must have seen the work that fills @piece end. */
gboolean gpu_output_finish (GpuOutput *output, Piece *piece, GstBuffer **buffer, GError **error);
/* No piece may be planned. */
gboolean gpu_output_upload (
    GpuOutput *output, Block *block, gsize size, GstBuffer **buffer, GError **error);
/* At the end of the stream, where a part of a row counts as well. */
gboolean gpu_output_drain (GpuOutput *output, GstBuffer **buffer, GError **error);

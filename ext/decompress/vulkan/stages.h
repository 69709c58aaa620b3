/* Runs the inflate shaders, which are safe for any input. A run starts with the next
 * stages_submit() or stages_load(), one of which comes before another run. Its results are in a
 * table once gst_gpu_allocation_wait() then lets the host read that. Use it from one thread. */
#pragma once

#include "ext/decompress/container/gpuoutput.h"
#include "ext/decompress/container/group.h"
#include "ext/decompress/container/workers.h"
#include "shaders/layout.h"

/* The contents of an allocation on the host. */
typedef struct {
  Checks checks;
  Chunk chunks[];
} Table;

typedef struct _Stages Stages;

/* @element names the timer's log. It, @device and @workers must outlive the result. */
Stages *stages_new (GstElement *element, GstGpuDevice *device, Workers *workers, GError **error);
void stages_free (Stages *stages);

/* The most bytes that one run can make on this device. */
gsize stages_max_output (const Stages *stages);

/* A zeroed table. */
GstGpuAllocation *stages_new_table (Stages *stages, guint n_chunks, GError **error);
/* One with a chunk for each member of @group, which starts at byte @lead of the input; and whether
 * all have come out as the group says. */
GstGpuAllocation *stages_new_group_table (
    Stages *stages, const Group *group, gsize lead, GError **error);
gboolean stages_verify_group (const GstGpuAllocation *table, const Group *group);

/* Sets the input of the runs that follow, of at most 64 MiB. If it lies in a @block, from a
 * multiple of STAGES_ALIGNMENT on, the GPU may read it there: keep that until a run has ended.
 * The upload overlaps the run that this starts, if any. After a failure, that has yet to start. */
#define STAGES_ALIGNMENT 256
gboolean stages_load (Stages *stages, Block *block, const guint8 *data, gsize size, GError **error);
gboolean stages_submit (Stages *stages, GError **error);
/* Forgets a run that has not started, and blocks until the others have ended. */
void stages_discard (Stages *stages);

/* Finds where each chunk but the first starts, and decodes all: see CHUNK_UNMEASURED. The input
 * must have at most BITS_PER_TOKEN times stages_max_output() bits. */
gboolean stages_measure (Stages *stages, GstGpuAllocation *table, guint n_chunks, GError **error);
/* These inflate the chunks into @piece, and compute their CRCs. */
gboolean stages_inflate_members (
    Stages *stages, GstGpuAllocation *table, guint n_chunks, const Piece *piece, GError **error);
/* The chunks follow each other, and the 32 KiB of @history. If they come from stages_measure() just
 * before, all with their tokens, they are not decoded again. */
gboolean stages_inflate_stretch (Stages *stages, GstGpuAllocation *table, guint n_chunks,
    const guint8 *history, const Piece *piece, GError **error);

/* Once that run has ended: the last 32 KiB of its piece, or all if that is less. */
const guint8 *stages_get_tail (const Stages *stages);

/* Whether the chunk's data is valid, and fills exactly the input and output that it names. */
static inline gboolean
stages_is_sound (const Chunk *chunk)
{
  return chunk->is_valid && !chunk->was_cut;
}

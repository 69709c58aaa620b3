/* Consecutive members whose sizes are known before they are inflated, so that all can be inflated
 * at once. What a batch says of them is a claim: whoever inflates it verifies each member, and
 * leaves one that fails to the serial path. */
#pragma once

#include "format.h"
#include "input.h"

#define BATCH_MAX_MEMBERS 8192
#define BATCH_MAX_INFLATED (64 * MIB)

typedef enum {
  /* The member states its size, or a header follows that is beyond doubt. */
  END_CERTAIN,
  /* Only inflating it tells. */
  END_DOUBTFUL,
  /* It runs to the end of the input, which may be cut short. */
  END_OF_INPUT,
} MemberEnd;

typedef struct {
  /* From the start of the batch, compressed and inflated. */
  guint32 offset;
  guint32 inflated_offset;
  guint32 size;
  guint32 inflated_size;
  /* gzip only. */
  guint32 crc;
  MemberEnd end;
} Member;

typedef struct {
  Format format;
  /* Where @data is in the stream. */
  guint64 offset;
  Block *block;
  const guint8 *data;
  gsize size;
  gsize inflated_size;
  /* The largest inflated size of a member. */
  gsize largest;
  GArray *members;

  /* The next member may have been left out only because the window ends inside it. */
  gboolean wants_input;
  /* A member has a checksum that only the CPU can compute. */
  gboolean needs_cpu;
} Batch;

typedef struct {
  guint max_members;
  /* A member that inflates to more than this is a batch of its own, up to @max_lone_size. */
  gsize max_member_size;
  gsize max_lone_size;
} BatchLimits;

/* The members of @format at the start of @input, which may be none. Consumes nothing. */
Batch *batch_scan (const Input *input, Format format, const BatchLimits *limits, Workers *workers);
void batch_free (Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Batch, batch_free)

static inline const Member *
batch_member (const Batch *batch, guint index)
{
  return &g_array_index (batch->members, Member, index);
}

/* Keeps the first @n members. */
void batch_truncate (Batch *batch, guint n);

/* Inflates to @dest on the CPU, and returns how many members, from the first on, are sound. */
guint batch_inflate (const Batch *batch, Workers *workers, guint8 *dest);

/* Settles all doubts about where members end, as must be done before the GPU sees them. Returns how
 * many members, from the first on, are whole. */
guint batch_confirm (const Batch *batch, Workers *workers);

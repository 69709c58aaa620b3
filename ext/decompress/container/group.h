/* A group is consecutive members whose sizes are known before they are inflated, so that all can be
 * inflated at once. What a group says of them is a claim: whoever inflates it verifies each member,
 * and leaves one that fails to the serial path. Any thread may read a group that none changes. */
#pragma once

#include "format.h"
#include "input.h"

#define GROUP_MAX_MEMBERS 8192
#define GROUP_MAX_INFLATED (64 * MIB)
/* A group holds too few larger members to keep the cores busy: each is better split among them. */
#define GROUP_MAX_CPU_MEMBER (16 * MIB)

typedef enum {
  /* The member states its size, or a header follows that is beyond doubt. */
  END_CERTAIN,
  /* Only inflating it tells. */
  END_DOUBTFUL,
  /* It runs to the end of the input, which may be cut short. */
  END_OF_INPUT,
} MemberEnd;

typedef struct {
  /* From the start of the group, compressed and inflated. */
  guint32 offset;
  guint32 inflated_offset;
  guint32 size;
  guint32 inflated_size;
  /* gzip only. */
  guint32 crc;
  guint32 header_size;
  gboolean is_bgzf;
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
} Group;

typedef struct {
  guint max_members;
  gsize max_inflated_size;
  /* A member that inflates to more than this is a group of its own, up to @max_lone_size. */
  gsize max_member_size;
  gsize max_lone_size;
} GroupLimits;

/* The members of @format at the start of @input, which may be none. Consumes nothing. */
Group *group_scan (const Input *input, Format format, const GroupLimits *limits, Workers *workers);
void group_free (Group *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Group, group_free)

static inline const Member *
group_get (const Group *group, guint index)
{
  return &g_array_index (group->members, Member, index);
}

/* Keeps the first @n members. */
void group_truncate (Group *group, guint n);

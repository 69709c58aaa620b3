#include "members.h"

#include "deflate.h"
#include "ext/decompress/container/gzipheader.h"

#include <libdeflate.h>
#include <stdatomic.h>
#include <zstd.h>

/* Up to this size, inflating a member is as cheap as looking at its tail. */
#define SMALL_MEMBER MIB

typedef struct {
  const Group *group;
  /* NULL if only doubts are to be settled. */
  guint8 *dest;
  atomic_uint next;
  atomic_uint first_failure;
} Run;

/* One thread's state, made when first needed. */
typedef struct {
  struct libdeflate_decompressor *gzip;
  ZSTD_DCtx *zstd;
  guint8 *scratch;
} Tools;

static gboolean
inflate_member (Tools *tools, const Group *group, const Member *member, guint8 *dest)
{
  const guint8 *data = group->data + member->offset;
  if (group->format == FORMAT_ZSTD) {
    if (!tools->zstd)
      tools->zstd = ZSTD_createDCtx ();
    return tools->zstd &&
        ZSTD_decompressDCtx (tools->zstd, dest, member->inflated_size, data, member->size) ==
        member->inflated_size;
  }

  if (!tools->gzip)
    tools->gzip = libdeflate_alloc_decompressor ();
  gsize n_read;
  return tools->gzip &&
      libdeflate_gzip_decompress_ex (tools->gzip, data, member->size, dest, member->inflated_size,
          &n_read, NULL) == LIBDEFLATE_SUCCESS &&
      n_read == member->size;
}

static gboolean
confirm_member (Tools *tools, const Group *group, const Member *member)
{
  if (member->end == END_CERTAIN)
    return TRUE;

  if (member->end == END_OF_INPUT && member->size > SMALL_MEMBER) {
    const guint8 *data = group->data + member->offset;
    GzipHeader header;
    return gzip_header_parse (data, member->size, &header) == PARSE_OK &&
        deflate_is_whole (data + header.size, member->size - header.size - GZIP_TRAILER_SIZE);
  }

  if (!tools->scratch)
    tools->scratch = g_try_malloc (group->largest + 1);
  return tools->scratch && inflate_member (tools, group, member, tools->scratch);
}

static void
note_failure (Run *run, guint index)
{
  guint first = run->first_failure;
  while (index < first && !atomic_compare_exchange_weak (&run->first_failure, &first, index))
    continue;
}

static void
work_through (gpointer data, guint thread)
{
  Run *run = data;
  Tools tools = { 0 };
  for (guint index = run->next++; index < run->first_failure; index = run->next++) {
    const Member *member = group_get (run->group, index);
    const gboolean sound = run->dest
        ? inflate_member (&tools, run->group, member, run->dest + member->inflated_offset)
        : confirm_member (&tools, run->group, member);
    if (!sound)
      note_failure (run, index);
  }
  libdeflate_free_decompressor (tools.gzip);
  ZSTD_freeDCtx (tools.zstd);
  g_free (tools.scratch);
}

static guint
run_threads (Run *run, Workers *workers, guint n_tasks)
{
  run->first_failure = run->group->members->len;
  workers_run (workers, MIN (workers_count (workers), n_tasks), work_through, run);
  return run->first_failure;
}

guint
members_inflate (const Group *group, Workers *workers, guint8 *dest)
{
  Run run = { .group = group };
  run.dest = dest;
  return run_threads (&run, workers, group->members->len);
}

guint
members_confirm (const Group *group, Workers *workers)
{
  guint n_doubts = 0;
  for (guint i = 0; i < group->members->len; i++)
    n_doubts += group_get (group, i)->end != END_CERTAIN;
  Run run = { .group = group };
  return run_threads (&run, workers, n_doubts);
}

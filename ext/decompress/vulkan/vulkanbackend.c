#include "vulkanbackend.h"

#include "stages.h"
#include "vulkanoutput.h"

#include <gst/gpubridge/internal/vk/staging.h>

/* One workgroup decodes a chunk, so a long one would keep the rest of the GPU waiting. */
#define MAX_CHUNK_BITS (8 * MIB)
#define MAX_CHUNK_SIZE (4 * MIB)
/* One group runs, one waits behind it, and the third is uploaded beside that. */
#define DEPTH 3

G_STATIC_ASSERT (N_HISTORY_CELLS == DEFLATE_HISTORY);

/* Chunks that are being inflated. */
typedef struct {
  /* A group, or this many chunks of a stretch. */
  const Group *group;
  guint n_chunks;
  /* The bytes that were loaded before a stretch. */
  gsize lead;
  GstGpuAllocation *table;
  Piece piece;
} Job;

typedef struct {
  const BackendSetup *setup;
  /* The setup's, or else our own, from which pieces are downloaded. */
  GpuOutput *output;
  Stages *stages;
  GstGpuAllocationCache *downloads;
  /* Jobs, oldest first. */
  GQueue busy;
} Vulkan;

static void
job_free (Job *job)
{
  g_clear_pointer (&job->table, gst_gpu_allocation_unref);
  gpu_output_clear_piece (&job->piece);
  g_free (job);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Job, job_free)

static Chunk *
get_chunks (const GstGpuAllocation *table)
{
  return ((Table *) table->host)->chunks;
}

static void
discard (gpointer state)
{
  Vulkan *self = state;
  if (self->stages)
    stages_discard (self->stages);
  g_queue_clear_full (&self->busy, (GDestroyNotify) job_free);
  gpu_output_rewind (self->output);
}

static void
close_vulkan (gpointer state)
{
  g_autofree Vulkan *self = state;
  discard (self);
  g_clear_pointer (&self->stages, stages_free);
  gst_gpu_allocation_cache_free (self->downloads);
  if (!self->setup->output)
    gpu_output_free (self->output);
}

static gpointer
open_vulkan (const BackendSetup *setup, GError **error)
{
  GpuOutput *output =
      setup->output ? setup->output : vulkan_output_new (setup->contexts, setup->stats, error);
  if (!output)
    return NULL;

  Vulkan *self = g_new0 (Vulkan, 1);
  self->setup = setup;
  self->output = output;
  self->downloads = gst_gpu_allocation_cache_new_staging (output->device);
  self->stages = stages_new (setup->element, output->device, setup->workers, error);
  if (self->stages)
    return self;
  close_vulkan (self);
  return NULL;
}

static GroupLimits
gzip_limits (gpointer state)
{
  const Vulkan *self = state;
  return (GroupLimits) { .max_inflated_size = stages_max_output (self->stages),
    .max_member_size = VULKAN_MAX_MEMBER,
    .max_lone_size = VULKAN_MAX_MEMBER };
}

static guint
depth (const Group *group)
{
  return DEPTH;
}

static gboolean
wait_for_table (const Vulkan *self, GstGpuAllocation *table, GError **error)
{
  self->setup->stats->host_waits++;
  return gst_gpu_allocation_wait (table, GST_GPU_READ, error);
}

static gboolean
take_data (Vulkan *self, Piece *piece, BackendResult *result, GError **error)
{
  result->sound = TRUE;
  if (self->setup->output)
    return gpu_output_finish (self->output, piece, &result->buffer, error);

  self->setup->stats->host_waits++;
  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_staging_read (self->downloads, piece->allocation, piece->size, error);
  result->block = staging ? block_acquire (self->setup->pool, piece->size, error) : NULL;
  if (result->block)
    workers_copy (self->setup->workers, result->block->data, staging->host, piece->size);
  return result->block != NULL;
}

/* The bytes of @block before @data that are loaded with it. */
static gsize
find_lead (const Block *block, const guint8 *data)
{
  return (data - block->data) % STAGES_ALIGNMENT;
}

/* Groups */

static gboolean
submit (gpointer state, const Group *group, GError **error)
{
  Vulkan *self = state;
  const guint n_chunks = group->members->len;
  const gsize lead = find_lead (group->block, group->data);
  g_autoptr (Job) job = g_new0 (Job, 1);

  job->group = group;
  job->table = stages_new_group_table (self->stages, group, lead, error);
  if (!job->table ||
      !stages_load (self->stages, group->block, group->data - lead, lead + group->size, error) ||
      !gpu_output_plan (self->output, group->inflated_size, &job->piece, error) ||
      !stages_inflate_members (self->stages, job->table, n_chunks, &job->piece, error))
    return FALSE;
  g_queue_push_tail (&self->busy, g_steal_pointer (&job));
  return TRUE;
}

static gboolean
collect (gpointer state, BackendResult *result, GError **error)
{
  Vulkan *self = state;
  /* The newest group waits for the upload of the next, unless none is coming. */
  const gboolean is_draining = self->busy.length < DEPTH;
  g_autoptr (Job) job = g_queue_pop_head (&self->busy);
  if ((is_draining && !stages_submit (self->stages, error)) ||
      !wait_for_table (self, job->table, error))
    return FALSE;
  if (!stages_verify_group (job->table, job->group))
    return TRUE;
  return take_data (self, &job->piece, result, error);
}

/* Stretches */

static gboolean
measure_stretch (gpointer state, Stretch *stretch, GError **error)
{
  Vulkan *self = state;
  const gdouble growth = MAX (stretch->ratio, 8.0 / BITS_PER_TOKEN);
  const gsize lead = find_lead (stretch->block, stretch->data);
  g_autoptr (Job) job = g_new0 (Job, 1);

  stretch->size =
      MIN (stretch->size, (gsize) ((gdouble) stages_max_output (self->stages) / growth));
  const gsize size = lead + stretch->size;
  job->lead = lead;
  job->n_chunks = (8 * size + SLOT_BITS - 1) / SLOT_BITS;
  if (job->n_chunks < 2)
    return TRUE;
  job->table = stages_new_table (self->stages, job->n_chunks, error);
  if (!job->table)
    return FALSE;

  Chunk *chunks = get_chunks (job->table);
  chunks[0].start = 8 * lead + stretch->bit;
  for (gsize i = 0; i < job->n_chunks; i++) {
    chunks[i].end = MIN (i * SLOT_BITS + MAX_CHUNK_BITS, 8 * size);
    chunks[i].size = MAX_CHUNK_SIZE;
  }
  if (!stages_load (self->stages, stretch->block, stretch->data - lead, size, error) ||
      !stages_measure (self->stages, job->table, job->n_chunks, error) ||
      !stages_submit (self->stages, error))
    return FALSE;
  g_queue_push_tail (&self->busy, g_steal_pointer (&job));
  return TRUE;
}

/* Only a chunk at which the one before ends is sure to start on a block. Lays those end to end at
 * the start of @chunks, and returns how many there are. */
static guint
follow_chain (Chunk *chunks, guint n_slots, gsize max_size, gsize *size)
{
  guint n = 0;
  *size = 0;
  for (guint slot = 0; slot < n_slots; slot = chunks[n++].end / SLOT_BITS) {
    const Chunk chunk = chunks[slot];
    if (!stages_is_sound (&chunk) || chunk.size > max_size - *size)
      break;
    chunks[n] = chunk;
    chunks[n].offset = *size;
    *size += chunk.size;
  }
  return n;
}

static gboolean
submit_stretch (gpointer state, Stretch *stretch, GError **error)
{
  Vulkan *self = state;
  g_autoptr (Job) job = g_queue_pop_head (&self->busy);
  gsize size;

  if (!job)
    return TRUE;
  if (!wait_for_table (self, job->table, error))
    return FALSE;
  job->n_chunks = follow_chain (
      get_chunks (job->table), job->n_chunks, stages_max_output (self->stages), &size);
  if (size == 0)
    return TRUE;
  stretch->end = get_chunks (job->table)[job->n_chunks - 1].end - 8 * job->lead;
  stretch->inflated_size = size;
  if (!gpu_output_plan (self->output, size, &job->piece, error) ||
      !stages_inflate_stretch (
          self->stages, job->table, job->n_chunks, stretch->history, &job->piece, error))
    return FALSE;
  g_queue_push_tail (&self->busy, g_steal_pointer (&job));
  return TRUE;
}

static gboolean
collect_stretch (gpointer state, Stretch *stretch, BackendResult *result, GError **error)
{
  Vulkan *self = state;
  g_autoptr (Job) job = g_queue_pop_head (&self->busy);
  const Chunk *chunks = get_chunks (job->table);
  if (!stages_submit (self->stages, error) || !wait_for_table (self, job->table, error))
    return FALSE;

  guint32 crc = 0;
  for (guint i = 0; i < job->n_chunks; i++) {
    if (!stages_is_sound (&chunks[i])) {
      gpu_output_rewind (self->output);
      return TRUE;
    }
    crc ^= chunks[i].crc;
  }
  stretch->crc = crc;
  stretch->tail = stages_get_tail (self->stages);
  return take_data (self, &job->piece, result, error);
}

const Backend vulkan_backend = {
  .name = "vulkan",
  .open = open_vulkan,
  .gzip_limits = gzip_limits,
  .depth = depth,
  .submit = submit,
  .collect = collect,
  .discard = discard,
  .measure_stretch = measure_stretch,
  .submit_stretch = submit_stretch,
  .collect_stretch = collect_stretch,
  .close = close_vulkan,
};

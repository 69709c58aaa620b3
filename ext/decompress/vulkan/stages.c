#include "stages.h"

#include "ext/decompress/container/gzipheader.h"

#include <gio/gio.h>
#include <gst/gpubridge/internal/compute/pipeline.h>
#include <gst/gpubridge/internal/vk/hostimport.h>

/* That of decode.comp, which has the most. */
#define SHARED_SIZE (6 * KIB)
#define MAX_UPLOADS 2
/* Enough to keep the bus busy, and few beside the thousand of a stage. */
#define N_UPLOAD_GROUPS 48

typedef enum {
  UPLOAD,
  SEARCH,
  DECODE,
  COPY_MEMBER,
  COPY_MIDDLE,
  RESOLVE,
  PACK,
  CRC,
  N_STAGES,
} Stage;

/* The bindings of common.glsl. */
enum {
  INPUT,
  TABLE,
  CELLS,
  PASSES,
  OUTPUT,
  TOKENS,
  N_BINDINGS,
};

/* The steps of a run that an upload can overlap: they take long, and all their workgroups start at
 * once, so those of the upload need not wait. */
typedef struct {
  guint first, n;
} Steps;

struct _Stages {
  GstGpuDevice *device;
  Workers *workers;
  GstGpuDescriptors *descriptors;
  GBytes *spirv[N_STAGES];
  GstGpuPipeline *pipelines[N_STAGES];
  GstGpuCommandList *list;
  /* The table of the run that waits in @list, or NULL. */
  GstGpuAllocation *unsubmitted;
  Steps long_steps;
  GstGpuTimer *timer;
  guint64 n_runs;

  /* Runs follow each other on the queue, so they share what is not on the host. */
  GstGpuAllocationCache *caches[N_BINDINGS];
  GstGpuAllocationCache *uploads;
  GstGpuAllocationCache *histories;
  GstGpuData input;
  /* The tokens of the last run, which stages_measure() leaves for stages_inflate(). */
  GstGpuData tokens;
  GstGpuAllocation *tail;
};

/* One job in the making. */
typedef struct {
  GstGpuResource resources[N_BINDINGS];
  Push push;
  guint n_steps;
  Steps long_steps;
} Run;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stages, stages_free)

void
stages_free (Stages *stages)
{
  stages_discard (stages);
  gst_gpu_command_list_free (stages->list);
  g_clear_pointer (&stages->timer, gst_gpu_timer_free);
  for (Stage stage = 0; stage < N_STAGES; stage++) {
    g_clear_pointer (&stages->pipelines[stage], gst_gpu_pipeline_free);
    g_clear_pointer (&stages->spirv[stage], g_bytes_unref);
  }
  g_clear_pointer (&stages->descriptors, gst_gpu_descriptors_free);
  gst_gpu_data_clear (&stages->input);
  gst_gpu_data_clear (&stages->tokens);
  g_clear_pointer (&stages->tail, gst_gpu_allocation_unref);
  for (guint i = 0; i < G_N_ELEMENTS (stages->caches); i++)
    gst_gpu_allocation_cache_free (stages->caches[i]);
  gst_gpu_allocation_cache_free (stages->uploads);
  gst_gpu_allocation_cache_free (stages->histories);
  g_free (stages);
}

typedef struct {
  Stages *stages;
  GError *errors[N_STAGES];
} Build;

static void
add_pipeline (gpointer data, guint stage)
{
  static const gchar *const names[] = { "upload", "search", "decode", "copy-member", "copy-middle",
    "resolve", "pack", "crc" };
  g_autofree gchar *path = g_strdup_printf ("/gst-gpubridge/inflate/%s.spv", names[stage]);
  Stages *self = ((Build *) data)->stages;
  GError **error = &((Build *) data)->errors[stage];

  self->spirv[stage] = g_resources_lookup_data (path, G_RESOURCE_LOOKUP_FLAGS_NONE, error);
  const GstGpuPipelineCode code = { self->spirv[stage], "main", { N_LANES, 1, 1 }, SHARED_SIZE,
    .name = names[stage] };
  if (code.spirv)
    self->pipelines[stage] = gst_gpu_pipeline_new (self->descriptors, &code, error);
}

static gboolean
add_pipelines (Stages *self, GError **error)
{
  Build build = { .stages = self };
  gboolean ok = TRUE;

  /* GLib sets a static resource up on first use, and meanwhile gives other threads nothing. */
  add_pipeline (&build, N_STAGES - 1);
  workers_run (self->workers, N_STAGES - 1, add_pipeline, &build);
  for (Stage stage = 0; stage < N_STAGES; stage++) {
    if (build.errors[stage])
      g_propagate_error (ok ? error : NULL, build.errors[stage]);
    ok = ok && self->pipelines[stage];
  }
  return ok;
}

Stages *
stages_new (GstElement *element, GstGpuDevice *device, Workers *workers, GError **error)
{
  const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const GstGpuAccess both = GST_GPU_READ | GST_GPU_WRITE;
  const GstGpuDescriptorSlot slots[] = {
    { 0, INPUT, type, GST_GPU_READ, FALSE, INPUT, .name = "the input" },
    { 0, TABLE, type, both, FALSE, TABLE, .name = "the chunks" },
    { 0, CELLS, type, both, FALSE, CELLS, .name = "the cells" },
    { 0, PASSES, type, both, FALSE, PASSES, .name = "the passes" },
    { 0, OUTPUT, type, both, FALSE, OUTPUT, .name = "the output" },
    { 0, TOKENS, type, both, FALSE, TOKENS, .name = "the tokens" },
  };
  const GstGpuInterface interface = { "Inflate", slots, N_BINDINGS, sizeof (Push) };
  g_autoptr (Stages) self = g_new0 (Stages, 1);

  self->device = device;
  self->workers = workers;
  self->list = gst_gpu_command_list_new (device);
  self->timer = gst_gpu_timer_is_wanted () ? gst_gpu_timer_new (element, device) : NULL;
  for (guint i = 0; i < G_N_ELEMENTS (self->caches); i++) {
    self->caches[i] = i == TABLE ? gst_gpu_allocation_cache_new_staging (device)
                                 : gst_gpu_allocation_cache_new (device, NULL);
    if (i != TABLE)
      gst_gpu_allocation_cache_set_limit (self->caches[i], i == INPUT ? 2 : 1);
  }
  self->uploads = gst_gpu_allocation_cache_new_staging (device);
  self->histories = gst_gpu_allocation_cache_new_staging (device);
  gst_gpu_allocation_cache_set_limit (self->uploads, MAX_UPLOADS);

  self->descriptors = gst_gpu_descriptors_new (device, &interface, error);
  return self->descriptors && add_pipelines (self, error) ? g_steal_pointer (&self) : NULL;
}

gsize
stages_max_output (const Stages *stages)
{
  const gsize range = MIN (stages->device->properties.limits.maxStorageBufferRange,
      stages->device->features.max_allocation);
  /* The cells or the tokens then just fill a power of two. */
  const gsize n_words = MIN (range / sizeof (guint32), GROUP_MAX_INFLATED);
  return ((gsize) 1 << (g_bit_storage (n_words) - 1)) - N_HISTORY_CELLS - (gsize) 2 * TILE_CELLS;
}

static gsize
table_size (guint n_chunks)
{
  return sizeof (Table) + n_chunks * sizeof (Chunk);
}

GstGpuAllocation *
stages_new_table (Stages *stages, guint n_chunks, GError **error)
{
  GstGpuAllocation *table = gst_gpu_allocation_cache_acquire (
      stages->caches[TABLE], table_size (n_chunks), GST_GPU_WRITER_HOST, error);
  if (table)
    memset (table->host, 0, table_size (n_chunks));
  return table;
}

GstGpuAllocation *
stages_new_group_table (Stages *stages, const Group *group, gsize lead, GError **error)
{
  GstGpuAllocation *table = stages_new_table (stages, group->members->len, error);

  for (guint i = 0; table && i < group->members->len; i++) {
    const Member *member = group_get (group, i);
    ((Table *) table->host)->chunks[i] = (Chunk) {
      .start = 8 * (lead + member->offset + member->header_size),
      .end = 8 * (lead + member->offset + member->size - GZIP_TRAILER_SIZE),
      .offset = member->inflated_offset,
      .size = member->inflated_size,
    };
  }
  return table;
}

gboolean
stages_verify_group (const GstGpuAllocation *table, const Group *group)
{
  for (guint i = 0; i < group->members->len; i++) {
    const Chunk *chunk = &((const Table *) table->host)->chunks[i];
    if (!stages_is_sound (chunk) || chunk->crc != group_get (group, i)->crc)
      return FALSE;
  }
  return TRUE;
}

/* Sizes vary a little from run to run, and a new allocation takes longer than several runs. */
static gsize
with_room (gsize size)
{
  return size > MIB ? (gsize) 1 << g_bit_storage (size - 1) : size;
}

static void
unpin (Block *block)
{
  gst_gpu_allocation_unref (block->pinned_for);
}

/* Borrowed, or NULL. */
static GstGpuAllocation *
pin (const Stages *self, Block *block, gsize size)
{
  if (!block->unpin && size >= MIB &&
      (block->pinned_for = gst_gpu_host_import (self->device, block->data, block->capacity)))
    block->unpin = unpin;
  return block->unpin == unpin ? block->pinned_for : NULL;
}

static gboolean
renew (Stages *self, GstGpuData *data, guint binding, gsize size, GError **error)
{
  gst_gpu_data_clear (data);
  data->size = size;
  data->allocation = gst_gpu_allocation_cache_acquire (
      self->caches[binding], with_room (size), GST_GPU_WRITER_QUEUE, error);
  return data->allocation != NULL;
}

static GstGpuAllocation *
copy_to_staging (Stages *self, const guint8 *data, gsize size, GError **error)
{
  GstGpuAllocation *staging = gst_gpu_allocation_cache_acquire (
      self->uploads, with_room (self->input.size), GST_GPU_WRITER_HOST, error);

  if (staging) {
    workers_copy (self->workers, staging->host, data, size);
    memset (staging->host + size, 0, self->input.size - size);
  }
  return staging;
}

static gboolean
upload_beside_run (Stages *self, GstGpuAllocation *source, gsize offset, GError **error)
{
  const gsize size = self->input.size;
  const gsize share = GST_ROUND_UP_N (size / self->long_steps.n, (gsize) STAGES_ALIGNMENT);
  GstGpuResource resources[N_BINDINGS];

  /* The shader uses only two bindings, but each needs something. */
  for (guint i = 0; i < N_BINDINGS; i++)
    resources[i] = (GstGpuResource) { .allocation = self->input.allocation, .size = size };
  resources[INPUT] = (GstGpuResource) { .allocation = source, .size = offset + size };
  for (gsize at = 0; at < size; at += share) {
    const Push push = {
      .input_offset = offset + at, .output_offset = at, .output_size = MIN (share, size - at)
    };

    if (!gst_gpu_pipeline_dispatch (self->pipelines[UPLOAD], self->list,
            self->long_steps.first + at / share, resources, &push,
            (guint64[]) { N_UPLOAD_GROUPS, 1, 1 }, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_upload (Stages *self, Block *block, const guint8 *data, gsize size, GError **error)
{
  if (!renew (self, &self->input, INPUT, GST_ROUND_UP_16 (MAX (size, 1)), error))
    return FALSE;

  GstGpuAllocation *pinned = block ? pin (self, block, size) : NULL;
  const gsize offset = pinned ? data - block->data : 0;
  g_autoptr (GstGpuAllocation) source =
      pinned ? gst_gpu_allocation_ref (pinned) : copy_to_staging (self, data, size, error);
  if (!source)
    return FALSE;
  if (self->unsubmitted)
    return upload_beside_run (self, source, offset, error);

  gst_gpu_command_list_transfer_bytes (
      self->list, 0, source, offset, self->input.allocation, 0, self->input.size);
  return gst_gpu_command_list_record (self->list, NULL, error);
}

gboolean
stages_load (Stages *stages, Block *block, const guint8 *data, gsize size, GError **error)
{
  return add_upload (stages, block, data, size, error) && stages_submit (stages, error);
}

gboolean
stages_submit (Stages *stages, GError **error)
{
  if (!stages->unsubmitted)
    return TRUE;

  g_autoptr (GstGpuAllocation) table = g_steal_pointer (&stages->unsubmitted);
  const gboolean timed = stages->timer && gst_gpu_timer_prepare (stages->timer, stages->n_runs++);
  g_auto (GstGpuPoint) end = { 0 };

  if (!gst_gpu_command_list_record (stages->list, timed ? stages->timer : NULL, error))
    return FALSE;
  gst_gpu_allocation_get_writer (table, &end);
  return gst_gpu_device_submit (stages->device, &end, error);
}

void
stages_discard (Stages *stages)
{
  g_clear_pointer (&stages->unsubmitted, gst_gpu_allocation_unref);
  gst_gpu_command_list_drop (stages->list);
  gst_gpu_command_list_wait (stages->list);
}

static gboolean
add_scratch (Stages *self, Run *run, guint binding, gsize n_words, GError **error)
{
  GstGpuResource *resource = &run->resources[binding];
  resource->size = GST_ROUND_UP_4 (n_words) * sizeof (guint32);
  resource->allocation = gst_gpu_command_list_acquire (
      self->list, self->caches[binding], with_room (resource->size), error);
  return resource->allocation != NULL;
}

static gboolean
renew_tokens (Stages *self, gsize n_tokens, GError **error)
{
  return renew (self, &self->tokens, TOKENS, GST_ROUND_UP_4 (n_tokens) * sizeof (guint32), error);
}

static gboolean
begin_run (Stages *self, Run *run, GstGpuAllocation *table, guint n_tiles, GError **error)
{
  run->resources[TOKENS] =
      (GstGpuResource) { .allocation = self->tokens.allocation, .size = self->tokens.size };
  run->resources[INPUT] =
      (GstGpuResource) { .allocation = self->input.allocation, .size = self->input.size };
  run->resources[TABLE] =
      (GstGpuResource) { .allocation = table, .size = table_size (run->push.n_chunks) };
  return add_scratch (self, run, CELLS, (gsize) n_tiles * TILE_CELLS, error) &&
      add_scratch (self, run, PASSES, n_tiles, error);
}

static gboolean
dispatch (Stages *self, Run *run, Stage stage, guint n_groups, GError **error)
{
  return gst_gpu_pipeline_dispatch (self->pipelines[stage], self->list, run->n_steps++,
      run->resources, &run->push, (guint64[]) { n_groups, 1, 1 }, error);
}

static gboolean
end_run (Stages *self, const Run *run, gboolean is_whole)
{
  g_assert (!self->unsubmitted);
  self->long_steps = run->long_steps;
  if (is_whole)
    self->unsubmitted = gst_gpu_allocation_ref (run->resources[TABLE].allocation);
  else
    gst_gpu_command_list_drop (self->list);
  return is_whole;
}

gboolean
stages_measure (Stages *stages, GstGpuAllocation *table, guint n_chunks, GError **error)
{
  Run run = { .push = { CHUNK_UNMEASURED, .n_chunks = n_chunks }, .long_steps = { 0, 1 } };
  const gboolean begun = renew_tokens (stages, 8 * stages->input.size / BITS_PER_TOKEN, error) &&
      begin_run (stages, &run, table, 1, error);

  /* There is no output, but something has to be bound. */
  run.resources[OUTPUT] = run.resources[PASSES];
  return end_run (stages, &run,
      begun && dispatch (stages, &run, SEARCH, n_chunks - 1, error) &&
          dispatch (stages, &run, DECODE, n_chunks, error));
}

static gboolean
prepare_cells (Stages *self, Run *run, const guint8 *history, GError **error)
{
  const gsize size = N_HISTORY_CELLS * sizeof (guint32);
  g_autoptr (GstGpuAllocation) staging =
      gst_gpu_allocation_cache_acquire (self->histories, size, GST_GPU_WRITER_HOST, error);
  if (!staging)
    return FALSE;

  for (gsize i = 0; i < N_HISTORY_CELLS; i++)
    ((guint32 *) staging->host)[i] = CELL_LITERAL | history[i];
  gst_gpu_command_list_transfer_bytes (
      self->list, run->n_steps, staging, 0, run->resources[CELLS].allocation, 0, size);
  gst_gpu_command_list_zero (self->list, run->n_steps++, run->resources[PASSES], 0);
  return TRUE;
}

static gboolean
copy_cells (Stages *self, Run *run, const Chunk *chunks, GError **error)
{
  guint64 groups[] = { run->push.n_chunks, 1, 1 };

  run->long_steps = (Steps) { run->n_steps, 1 };
  for (guint i = 0; i < run->push.n_chunks; i++)
    groups[1] = MAX (groups[1], (chunks[i].size + SEGMENT_CELLS - 1) / SEGMENT_CELLS);
  return gst_gpu_pipeline_dispatch (self->pipelines[COPY_MIDDLE], self->list, run->n_steps++,
      run->resources, &run->push, groups, error);
}

/* Each link of a chain leads to an earlier segment. */
static gboolean
finish_cells (Stages *self, Run *run, guint n_tiles, GError **error)
{
  const gsize max_segments = run->push.n_chunks + run->push.output_size / SEGMENT_CELLS;

  for (gsize reach = 1; reach <= max_segments; reach *= N_HOPS + 1, run->push.pass++) {
    if (!dispatch (self, run, RESOLVE, n_tiles, error))
      return FALSE;
  }
  return dispatch (self, run, PACK, n_tiles - N_HISTORY_CELLS / TILE_CELLS, error);
}

static gboolean
all_tokens_fit (const Chunk *chunks, guint n_chunks)
{
  for (guint i = 0; i < n_chunks; i++) {
    if (!chunks[i].tokens_fit)
      return FALSE;
  }
  return TRUE;
}

static gboolean
decode (Stages *self, Run *run, Chunk *chunks, GError **error)
{
  for (guint i = 0; i < run->push.n_chunks; i++)
    chunks[i].is_valid = FALSE;
  return dispatch (self, run, DECODE, run->push.n_chunks, error);
}

static Run
describe_run (guint kind, guint n_chunks, const Piece *piece)
{
  return (Run) {
    .resources[OUTPUT] = { .allocation = piece->allocation,
        .size = GST_ROUND_UP_4 (MAX (piece->carry_in + piece->size, 1)) },
    .push = { kind, n_chunks, piece->carry_in, .output_size = piece->size },
  };
}

gboolean
stages_inflate_members (
    Stages *stages, GstGpuAllocation *table, guint n_chunks, const Piece *piece, GError **error)
{
  Run run = describe_run (CHUNK_MEMBER, n_chunks, piece);

  run.long_steps = (Steps) { 0, 2 };
  return end_run (stages, &run,
      renew_tokens (stages, piece->size + n_chunks, error) &&
          begin_run (stages, &run, table, 1, error) &&
          decode (stages, &run, ((Table *) table->host)->chunks, error) &&
          dispatch (stages, &run, COPY_MEMBER, n_chunks, error) &&
          dispatch (stages, &run, CRC, n_chunks, error));
}

static gboolean
download_tail (Stages *self, const Run *run, const Piece *piece, GError **error)
{
  const gsize size = MIN (piece->size, N_HISTORY_CELLS);

  if (!self->tail)
    self->tail = gst_gpu_allocation_new_bytes (self->device, N_HISTORY_CELLS, TRUE, error);
  if (self->tail)
    gst_gpu_command_list_transfer_bytes (self->list, run->n_steps, piece->allocation,
        piece->carry_in + piece->size - size, self->tail, 0, size);
  return self->tail != NULL;
}

gboolean
stages_inflate_stretch (Stages *stages, GstGpuAllocation *table, guint n_chunks,
    const guint8 *history, const Piece *piece, GError **error)
{
  /* Packing reads on to the end of a word. */
  const guint n_tiles = (N_HISTORY_CELLS + piece->size + 3) / TILE_CELLS + 1;
  Chunk *chunks = ((Table *) table->host)->chunks;
  const gboolean is_decoded = all_tokens_fit (chunks, n_chunks);
  Run run = describe_run (is_decoded ? CHUNK_MEASURED : CHUNK_MIDDLE, n_chunks, piece);

  return end_run (stages, &run,
      (is_decoded || renew_tokens (stages, piece->size + n_chunks, error)) &&
          begin_run (stages, &run, table, n_tiles, error) &&
          prepare_cells (stages, &run, history, error) &&
          (is_decoded || decode (stages, &run, chunks, error)) &&
          copy_cells (stages, &run, chunks, error) && finish_cells (stages, &run, n_tiles, error) &&
          download_tail (stages, &run, piece, error) &&
          dispatch (stages, &run, CRC, n_chunks, error));
}

const guint8 *
stages_get_tail (const Stages *stages)
{
  return stages->tail->host;
}

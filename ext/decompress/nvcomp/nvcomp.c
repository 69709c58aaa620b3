#include "nvcomp.h"

#include "cudaoutput.h"
#include "library.h"

#include <gst/gpubridge/internal/cuda/cudaqueue.h>

/* nvCOMP gives a member of a group one warp, which inflates some 20 MB/s. */
#define MAX_MEMBER (2 * MIB)

#define MAX_SLOTS 8
/* About this many members at once keep a large GPU busy. */
#define MEMBERS_UNDER_WAY 3072
#define MIN_DEPTH 4
/* Zstandard's work space is three times its output. */
#define ZSTD_DEPTH 3
/* Growing a device buffer waits for the whole GPU, so it is done in large steps. */
#define GROWTH_STEP (32 * MIB)
#define TABLE_SIZE (sizeof (guint64) * N_COLUMNS * GROUP_MAX_MEMBERS)

typedef struct {
  CUdeviceptr pointer;
  gsize size;
} DeviceBuffer;

typedef struct {
  GstGpuCudaQueue *cuda_queue;
  DeviceBuffer input;
  DeviceBuffer temp;
  DeviceBuffer table;
  guint64 *host_table;

  /* Its group is NULL while the slot is free. */
  Job job;
  Piece piece;
  CUdeviceptr dest;
} Slot;

typedef struct {
  const BackendSetup *setup;
  /* The setup's, or else our own, from which pieces are downloaded. */
  CudaOutput *cuda;
  Slot slots[MAX_SLOTS];
  /* Slots, oldest first. */
  GQueue busy;
} Nvcomp;

static GroupLimits
gzip_limits (gpointer state)
{
  return (GroupLimits) { .max_inflated_size = GROUP_MAX_INFLATED,
    .max_member_size = MAX_MEMBER,
    .max_lone_size = GROUP_MAX_INFLATED };
}

static guint
depth (const Group *group)
{
  if (library_looks_ahead (group))
    return 1;
  if (group->format == FORMAT_ZSTD)
    return ZSTD_DEPTH;
  return CLAMP (MEMBERS_UNDER_WAY / group->members->len, MIN_DEPTH, MAX_SLOTS);
}

static gpointer
open_nvcomp (const BackendSetup *setup, GError **error)
{
  if (!library_load (error))
    return NULL;
  GpuOutput *output =
      setup->output ? setup->output : cuda_output_new (setup->contexts, setup->stats, error);
  const Nvcomp self = { setup, .cuda = (CudaOutput *) output };
  return output ? g_memdup2 (&self, sizeof self) : NULL;
}

static void
device_buffer_clear (DeviceBuffer *buffer)
{
  if (buffer->pointer)
    gst_gpu_cuda.cuMemFree (buffer->pointer);
  *buffer = (DeviceBuffer) { 0 };
}

static gboolean
device_buffer_reserve (DeviceBuffer *buffer, gsize size, GError **error)
{
  if (size <= buffer->size)
    return TRUE;
  device_buffer_clear (buffer);
  const gsize rounded = GST_ROUND_UP_N (size, size > MIB ? GROWTH_STEP : MIB);
  if (!GST_GPU_CU (error, cuMemAlloc, &buffer->pointer, rounded))
    return FALSE;
  buffer->size = rounded;
  return TRUE;
}

static gboolean
prepare_slot (Slot *slot, const GstGpuCudaQueue *shared, const Group *group, GError **error)
{
  if (!slot->cuda_queue)
    slot->cuda_queue =
        gst_gpu_cuda_queue_new_with_own_stream (shared->device, shared->context, error);
  return slot->cuda_queue &&
      (slot->host_table ||
          GST_GPU_CU (error, cuMemHostAlloc, (void **) &slot->host_table, TABLE_SIZE, 0)) &&
      device_buffer_reserve (&slot->table, TABLE_SIZE, error) &&
      device_buffer_reserve (&slot->input, group->size, error);
}

static guint64 *
host_column (const Slot *slot, guint column)
{
  return slot->host_table + column * slot->job.n_rows;
}

/* Empty members have been verified on the host, and get no row. */
static void
fill_table (Slot *slot, const Group *group)
{
  slot->job = (Job) { group, slot->table.pointer, 0, slot->cuda_queue->handle };
  for (guint i = 0; i < group->members->len; i++)
    slot->job.n_rows += group_get (group, i)->inflated_size > 0;

  for (guint i = 0, row = 0; i < group->members->len; i++) {
    const Member *member = group_get (group, i);
    if (member->inflated_size == 0)
      continue;
    host_column (slot, INPUTS)[row] = slot->input.pointer + member->offset;
    host_column (slot, INPUT_SIZES)[row] = member->size;
    host_column (slot, DESTS)[row] = slot->dest + member->inflated_offset;
    host_column (slot, DEST_SIZES)[row] = member->inflated_size;
    /* A result that nvCOMP does not write must not pass for a good one. */
    for (guint column = SIZES; column < N_COLUMNS; column++)
      host_column (slot, column)[row] = G_MAXUINT64;
    row++;
  }
}

static gboolean
verify_table (const Slot *slot)
{
  const Group *group = slot->job.group;
  const NvcompStatus *statuses = (const NvcompStatus *) host_column (slot, STATUSES);
  const guint32 *crcs = (const guint32 *) host_column (slot, CRCS);
  for (guint i = 0, row = 0; i < group->members->len; i++) {
    const Member *member = group_get (group, i);
    if (member->inflated_size == 0)
      continue;
    if (statuses[row] != 0 || host_column (slot, SIZES)[row] != member->inflated_size ||
        (group->format == FORMAT_GZIP && crcs[row] != member->crc))
      return FALSE;
    row++;
  }
  return TRUE;
}

static gboolean
queue_work (Slot *slot, GError **error)
{
  const Job *job = &slot->job;
  const gsize column_size = job->n_rows * sizeof (guint64);
  gsize temp_size;
  return library_get_temp_size (job, &temp_size, error) &&
      device_buffer_reserve (&slot->temp, temp_size, error) &&
      GST_GPU_CU (error, cuMemcpyHtoDAsync, slot->input.pointer, job->group->data, job->group->size,
          job->stream) &&
      GST_GPU_CU (error, cuMemcpyHtoDAsync, job->table, slot->host_table, N_COLUMNS * column_size,
          job->stream) &&
      library_queue (job, slot->temp.pointer, temp_size, error) &&
      GST_GPU_CU (error, cuMemcpyDtoHAsync, host_column (slot, SIZES), library_column (job, SIZES),
          (N_COLUMNS - SIZES) * column_size, job->stream);
}

static void
release_slot (Slot *slot)
{
  gpu_output_clear_piece (&slot->piece);
  slot->job.group = NULL;
}

static gboolean
wait_for_slot (const Slot *slot, GError **error)
{
  GST_GPU_CUDA_SCOPE (slot->cuda_queue->context);
  return gst_gpu_cuda_driver_finish (slot->cuda_queue->handle, error);
}

static gboolean
submit (gpointer state, const Group *group, GError **error)
{
  Nvcomp *self = state;
  GST_GPU_CUDA_SCOPE (self->cuda->cuda_queue->context);

  Slot *slot = self->slots;
  while (slot->job.group)
    slot++;
  if (!prepare_slot (slot, self->cuda->cuda_queue, group, error) ||
      !gpu_output_plan (&self->cuda->parent, group->inflated_size, &slot->piece, error))
    return FALSE;
  if (!cuda_output_begin (self->cuda, slot->cuda_queue, &slot->piece, &slot->dest, error)) {
    release_slot (slot);
    return FALSE;
  }

  fill_table (slot, group);
  cuda_output_pin (self->cuda, group->block, group->size);
  if (!queue_work (slot, error)) {
    wait_for_slot (slot, NULL);
    release_slot (slot);
    return FALSE;
  }
  g_queue_push_tail (&self->busy, slot);
  return TRUE;
}

static gboolean
take_data (Nvcomp *self, Slot *slot, BackendResult *result, GError **error)
{
  if (self->setup->output)
    return gpu_output_finish (self->setup->output, &slot->piece, &result->buffer, error);
  result->block = block_acquire (self->setup->pool, slot->piece.size, error);
  return result->block &&
      cuda_output_download (self->cuda, slot->dest, slot->piece.size, result->block, error);
}

static gboolean
collect (gpointer state, BackendResult *result, GError **error)
{
  Nvcomp *self = state;
  Slot *slot = g_queue_peek_head (&self->busy);
  self->setup->stats->host_waits++;
  if (!wait_for_slot (slot, error))
    return FALSE;

  result->sound = verify_table (slot);
  const gboolean ok = !result->sound || take_data (self, slot, result, error);
  release_slot (g_queue_pop_head (&self->busy));
  return ok;
}

static void
discard (gpointer state)
{
  Nvcomp *self = state;
  while (self->busy.length > 0) {
    Slot *slot = g_queue_pop_head (&self->busy);
    wait_for_slot (slot, NULL);
    release_slot (slot);
  }
  gpu_output_rewind (&self->cuda->parent);
}

static void
close_nvcomp (gpointer state)
{
  g_autofree Nvcomp *self = state;
  discard (self);
  for (Slot *slot = self->slots; slot < self->slots + MAX_SLOTS && slot->cuda_queue; slot++) {
    g_autoptr (GstGpuCudaQueue) cuda_queue = slot->cuda_queue;
    GST_GPU_CUDA_SCOPE (cuda_queue->context);
    device_buffer_clear (&slot->input);
    device_buffer_clear (&slot->temp);
    device_buffer_clear (&slot->table);
    if (slot->host_table)
      gst_gpu_cuda.cuMemFreeHost (slot->host_table);
  }
  if (!self->setup->output)
    gpu_output_free (&self->cuda->parent);
}

const Backend nvcomp_backend = {
  .name = "nvcomp",
  .takes_zstd = TRUE,
  .open = open_nvcomp,
  .gzip_limits = gzip_limits,
  .depth = depth,
  .submit = submit,
  .collect = collect,
  .discard = discard,
  .close = close_nvcomp,
};

#include "nvcomp.h"

#include "decoder.h"
#include "library.h"

#define GST_CAT_DEFAULT gpu_decompress_debug

#define MAX_SLOTS 8
/* About this many members at once keep a large GPU busy. */
#define MEMBERS_UNDER_WAY 3072
#define MIN_DEPTH 4
/* Zstandard's work space is three times its output. */
#define ZSTD_DEPTH 3
#define MIN_LOOKAHEAD_SIZE MIB
/* Growing a device buffer waits for the whole GPU, so it is done in large steps. */
#define GROWTH_STEP (32 * MIB)

/* The columns of a job's tables, in eight bytes for each member. Results come last. */
enum {
  SOURCES,
  SOURCE_SIZES,
  DESTS,
  DEST_SIZES,
  SIZES,
  STATUSES,
  CRCS,
  N_COLUMNS,
};

#define TABLES_SIZE (sizeof (guint64) * N_COLUMNS * BATCH_MAX_MEMBERS)

typedef struct {
  CUdeviceptr pointer;
  gsize size;
} DeviceBuffer;

typedef struct {
  GstGpuLane *lane;
  DeviceBuffer input;
  DeviceBuffer temp;
  DeviceBuffer tables;
  guint64 *host_tables;

  /* NULL while the slot is free. */
  const Batch *batch;
  gsize n_rows;
  Piece piece;
} Slot;

typedef struct {
  Offload parent;
  Sender *sender;
  CudaOutput *cuda;
  Slot slots[MAX_SLOTS];
  /* Slots, oldest first. */
  GQueue busy;
} NvcompOffload;

static gboolean
open_gpu (Offload *offload, GError **error)
{
  NvcompOffload *self = (NvcompOffload *) offload;
  if (nvcomp_load (error))
    self->cuda = sender_get_cuda (self->sender, error);
  return self->cuda != NULL;
}

static gboolean
uses_lookahead (const Batch *batch)
{
  return batch->format == FORMAT_GZIP && batch->members->len == 1 &&
      batch->largest >= MIN_LOOKAHEAD_SIZE;
}

static guint
depth (Offload *offload, const Batch *batch)
{
  if (uses_lookahead (batch))
    return 1;
  if (batch->format == FORMAT_ZSTD)
    return ZSTD_DEPTH;
  return CLAMP (MEMBERS_UNDER_WAY / batch->members->len, MIN_DEPTH, MAX_SLOTS);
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
prepare_slot (NvcompOffload *self, Slot *slot, const Batch *batch, GError **error)
{
  const GstGpuLane *shared = self->cuda->lane;
  if (!slot->lane)
    slot->lane = gst_gpu_lane_new_with_own_stream (shared->device, shared->context, error);
  return slot->lane &&
      (slot->host_tables ||
          GST_GPU_CU (error, cuMemHostAlloc, (void **) &slot->host_tables, TABLES_SIZE, 0)) &&
      device_buffer_reserve (&slot->tables, TABLES_SIZE, error) &&
      device_buffer_reserve (&slot->input, batch->size, error);
}

static guint64 *
host_column (const Slot *slot, guint column)
{
  return slot->host_tables + column * slot->n_rows;
}

static CUdeviceptr
device_column (const Slot *slot, guint column)
{
  return slot->tables.pointer + column * slot->n_rows * sizeof (guint64);
}

/* Empty members have been verified on the host, and get no row. */
static void
fill_tables (Slot *slot)
{
  const Batch *batch = slot->batch;
  slot->n_rows = 0;
  for (guint i = 0; i < batch->members->len; i++)
    slot->n_rows += batch_member (batch, i)->inflated_size > 0;

  for (guint i = 0, row = 0; i < batch->members->len; i++) {
    const Member *member = batch_member (batch, i);
    if (member->inflated_size == 0)
      continue;
    host_column (slot, SOURCES)[row] = slot->input.pointer + member->offset;
    host_column (slot, SOURCE_SIZES)[row] = member->size;
    host_column (slot, DESTS)[row] = slot->piece.pointer + member->inflated_offset;
    host_column (slot, DEST_SIZES)[row] = member->inflated_size;
    row++;
  }
  /* A result that nvCOMP does not write must not pass for a good one. */
  memset (host_column (slot, SIZES), 0xff, (N_COLUMNS - SIZES) * slot->n_rows * sizeof (guint64));
}

static gboolean
tables_verify (const Slot *slot)
{
  const Batch *batch = slot->batch;
  const NvcompStatus *statuses = (const NvcompStatus *) host_column (slot, STATUSES);
  const guint32 *crcs = (const guint32 *) host_column (slot, CRCS);
  for (guint i = 0, row = 0; i < batch->members->len; i++) {
    const Member *member = batch_member (batch, i);
    if (member->inflated_size == 0)
      continue;
    if (statuses[row] != 0 || host_column (slot, SIZES)[row] != member->inflated_size ||
        (batch->format == FORMAT_GZIP && crcs[row] != member->crc))
      return FALSE;
    row++;
  }
  return TRUE;
}

static gboolean
queue_work (Slot *slot, GError **error)
{
  const Batch *batch = slot->batch;
  const gsize column_size = slot->n_rows * sizeof (guint64);
  NvcompJob job = {
    .format = batch->format,
    .lookahead = uses_lookahead (batch),
    .n_members = slot->n_rows,
    .largest = batch->largest,
    .total = batch->inflated_size,
    .sources = device_column (slot, SOURCES),
    .source_sizes = device_column (slot, SOURCE_SIZES),
    .dests = device_column (slot, DESTS),
    .dest_sizes = device_column (slot, DEST_SIZES),
    .sizes = device_column (slot, SIZES),
    .statuses = device_column (slot, STATUSES),
    .crcs = device_column (slot, CRCS),
    .stream = slot->lane->handle,
  };
  if (!nvcomp_size_temp (&job, error) || !device_buffer_reserve (&slot->temp, job.temp_size, error))
    return FALSE;
  job.temp = slot->temp.pointer;

  return GST_GPU_CU (
             error, cuMemcpyHtoDAsync, slot->input.pointer, batch->data, batch->size, job.stream) &&
      GST_GPU_CU (error, cuMemcpyHtoDAsync, slot->tables.pointer, slot->host_tables,
          N_COLUMNS * column_size, job.stream) &&
      nvcomp_queue (&job, error) &&
      GST_GPU_CU (error, cuMemcpyDtoHAsync, host_column (slot, SIZES), job.sizes,
          (N_COLUMNS - SIZES) * column_size, job.stream);
}

static void
release_slot (Slot *slot)
{
  piece_clear (&slot->piece);
  slot->batch = NULL;
}

static gboolean
wait_for_slot (const Slot *slot, GError **error)
{
  GST_GPU_CUDA_SCOPE (slot->lane->context);
  return gst_gpu_cuda_finish (slot->lane->handle, error);
}

static gboolean
submit (Offload *offload, const Batch *batch, GError **error)
{
  NvcompOffload *self = (NvcompOffload *) offload;
  CudaOutput *cuda = sender_get_cuda (self->sender, NULL);
  GST_GPU_CUDA_SCOPE (cuda->lane->context);

  Slot *slot = self->slots;
  while (slot->batch)
    slot++;
  if (!prepare_slot (self, slot, batch, error) ||
      !cuda_output_plan (cuda, slot->lane, batch->inflated_size, &slot->piece, error))
    return FALSE;

  slot->batch = batch;
  fill_tables (slot);
  GST_LOG ("allocated");
  cuda_output_pin (cuda, batch->block, batch->size);
  GST_LOG ("pinned");
  if (!queue_work (slot, error)) {
    wait_for_slot (slot, NULL);
    release_slot (slot);
    return FALSE;
  }
  g_queue_push_tail (&self->busy, slot);
  GST_LOG ("queued, with %u under way", self->busy.length);
  return TRUE;
}

static gboolean
collect (Offload *offload, gboolean *sound, GError **error)
{
  NvcompOffload *self = (NvcompOffload *) offload;
  Slot *slot = g_queue_peek_head (&self->busy);
  self->cuda->stats->host_waits++;
  if (!wait_for_slot (slot, error))
    return FALSE;

  GST_LOG ("inflated");
  *sound = tables_verify (slot);
  const gboolean ok = !*sound || sender_send_piece (self->sender, &slot->piece, error);
  release_slot (g_queue_pop_head (&self->busy));
  GST_LOG ("sent");
  return ok;
}

static void
discard (Offload *offload)
{
  NvcompOffload *self = (NvcompOffload *) offload;
  while (self->busy.length > 0) {
    Slot *slot = g_queue_pop_head (&self->busy);
    wait_for_slot (slot, NULL);
    release_slot (slot);
  }
  cuda_output_rewind (self->cuda);
}

static void
slot_free_memory (Slot *slot)
{
  GST_GPU_CUDA_SCOPE (slot->lane->context);
  device_buffer_clear (&slot->input);
  device_buffer_clear (&slot->temp);
  device_buffer_clear (&slot->tables);
  if (slot->host_tables)
    gst_gpu_cuda.cuMemFreeHost (slot->host_tables);
}

static void
free_offload (Offload *offload)
{
  NvcompOffload *self = (NvcompOffload *) offload;
  for (guint i = 0; i < MAX_SLOTS && self->slots[i].lane; i++) {
    slot_free_memory (&self->slots[i]);
    gst_gpu_lane_unref (self->slots[i].lane);
  }
  g_free (self);
}

Offload *
nvcomp_offload_new (Sender *sender)
{
  NvcompOffload *self = g_new0 (NvcompOffload, 1);
  self->parent = (Offload) { open_gpu, depth, submit, collect, discard, free_offload };
  self->sender = sender;
  return &self->parent;
}

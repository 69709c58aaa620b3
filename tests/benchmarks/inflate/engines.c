/* The shaders and nvCOMP alone, on BGZF members that are on the GPU and stay there. Both compute
 * CRCs, which are checked. A sample is the wall time of several batches, queued one behind another.
 */
#include "inflate.h"

#include "../direct.h"
#include "cudacall.h"

#include "ext/decompress/container/gzipheader.h"
#include "ext/decompress/nvcomp/library.h"
#include "ext/decompress/vulkan/stages.h"

#define CASE "on-gpu"
#define SAMPLE_SIZE (2048 * MIB)

/* The members of the tile, over and over. */
typedef struct {
  GByteArray *bytes;
  Group group;
  guint n_repeats;
} Batch;

static void
batch_clear (Batch *batch)
{
  g_byte_array_unref (batch->bytes);
  g_array_unref (batch->group.members);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Batch, batch_clear)

static Batch
batch_new (const BenchData *data, guint n_members)
{
  const gsize length = data->bgzf->len - BGZF_MARKER_SIZE;
  GByteArray *bytes = g_byte_array_new ();
  Group group = { FORMAT_GZIP, .largest = BGZF_BLOCK_SIZE,
    .members = g_array_new (FALSE, FALSE, sizeof (Member)) };

  while (group.members->len < n_members) {
    const guint8 *start = data->bgzf->data + bytes->len % length;
    GzipHeader header;

    gzip_header_parse (start, length - bytes->len % length, &header);
    const guint8 *trailer = start + header.member_size - GZIP_TRAILER_SIZE;
    const Member member = { bytes->len, group.inflated_size, header.member_size,
      bytes_read_le (trailer + 4, 4), bytes_read_le (trailer, 4), .header_size = header.size };
    g_array_append_val (group.members, member);
    g_byte_array_append (bytes, start, member.size);
    group.inflated_size += member.inflated_size;
  }
  const guint n_repeats = SAMPLE_SIZE / MAX (group.inflated_size, 1);
  return (Batch) { bytes, group, data->rehearsing ? 2 : MAX (n_repeats, 1) };
}

static void
measure (const BenchData *data, const gchar *route, const Batch *batch,
    void (*run) (const Batch *batch, gpointer state), gpointer state)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_autoptr (GstStructure) result =
      bench_data_new_result (data, CASE, route, batch->n_repeats * batch->group.inflated_size);

  run (batch, state);
  for (gint i = 0; i < data->n_runs; i++) {
    const gint64 start = g_get_monotonic_time ();
    run (batch, state);
    const gdouble time = (gdouble) (g_get_monotonic_time () - start);
    g_array_append_val (times, time);
  }
  gst_structure_set (result, "members", G_TYPE_UINT, batch->group.members->len, "ratio",
      G_TYPE_DOUBLE, (gdouble) batch->group.inflated_size / batch->bytes->len, NULL);
  bench_report (result, times);
}

typedef struct {
  Stages *stages;
  Piece piece;
} Shaders;

static void
run_shaders (const Batch *batch, gpointer state)
{
  const Shaders *shaders = state;
  const Group *group = &batch->group;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) tables =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_allocation_unref);

  for (guint i = 0; i < batch->n_repeats; i++) {
    GstGpuAllocation *table = stages_new_group_table (shaders->stages, group, 0, &error);

    if (!table ||
        !stages_inflate_members (
            shaders->stages, table, group->members->len, &shaders->piece, &error) ||
        !stages_submit (shaders->stages, &error))
      bench_fail ("%s", error->message);
    g_ptr_array_add (tables, table);
  }
  for (guint i = 0; i < tables->len; i++) {
    if (!gst_gpu_allocation_wait (tables->pdata[i], GST_GPU_READ, NULL) ||
        !stages_verify_group (tables->pdata[i], group))
      bench_fail ("The shaders' result is wrong.");
  }
}

static void
measure_shaders (const BenchData *data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstGpuDevice) device = gst_gpu_device_open (NULL, NULL, NULL, &error);
  Workers *workers = workers_new (0);
  Shaders shaders = { .stages = device ? stages_new (NULL, device, workers, &error) : NULL };

  if (!shaders.stages)
    bench_fail ("%s", error->message);

  g_auto (Batch) batch =
      batch_new (data, data->rehearsing ? 4 : stages_max_output (shaders.stages) / BGZF_BLOCK_SIZE);
  shaders.piece.size = batch.group.inflated_size;
  shaders.piece.allocation =
      gst_gpu_allocation_new_bytes (device, shaders.piece.size, FALSE, &error);
  if (error || !stages_load (shaders.stages, NULL, batch.bytes->data, batch.bytes->len, &error))
    bench_fail ("%s", error->message);
  measure (data, "shaders", &batch, run_shaders, &shaders);
  gpu_output_clear_piece (&shaders.piece);
  stages_free (shaders.stages);
  workers_free (workers);
}

typedef struct {
  Job job;
  CUdeviceptr temp;
  gsize temp_size;
} Library;

static void
run_nvcomp (const Batch *batch, gpointer state)
{
  const Library *library = state;
  const Job *job = &library->job;
  g_autofree guint32 *crcs = g_new (guint32, job->n_rows);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < batch->n_repeats; i++) {
    if (!library_queue (job, library->temp, library->temp_size, &error))
      bench_fail ("%s", error->message);
  }
  GPU_TEST_CU (cuMemcpyDtoH, crcs, library_column (job, CRCS), job->n_rows * sizeof *crcs);
  for (guint i = 0; i < job->n_rows; i++) {
    if (crcs[i] != group_get (&batch->group, i)->crc)
      bench_fail ("nvCOMP's result is wrong.");
  }
}

static CUdeviceptr
allocate (gsize size, gconstpointer contents)
{
  CUdeviceptr pointer;

  BENCH_CU (CuMemAlloc (&pointer, MAX (size, 1)));
  if (contents)
    GPU_TEST_CU (cuMemcpyHtoD, pointer, contents, size);
  return pointer;
}

static void
measure_nvcomp (const BenchData *data, gsize n)
{
  g_auto (Batch) batch = batch_new (data, n);
  g_autofree guint64 *table = g_new0 (guint64, N_COLUMNS * n);
  g_autoptr (GError) error = NULL;
  const CUdeviceptr input = allocate (batch.bytes->len, batch.bytes->data);
  const CUdeviceptr output = allocate (batch.group.inflated_size, NULL);

  for (gsize i = 0; i < n; i++) {
    const Member *member = group_get (&batch.group, i);

    table[INPUTS * n + i] = input + member->offset;
    table[INPUT_SIZES * n + i] = member->size;
    table[DESTS * n + i] = output + member->inflated_offset;
    table[DEST_SIZES * n + i] = member->inflated_size;
  }

  Library library = { .job = { &batch.group, allocate (N_COLUMNS * n * sizeof *table, table),
                          .n_rows = n } };
  if (!library_get_temp_size (&library.job, &library.temp_size, &error))
    bench_fail ("%s", error->message);
  library.temp = allocate (library.temp_size, NULL);
  measure (data, "nvcomp", &batch, run_nvcomp, &library);
  BENCH_CU (CuMemFree (library.temp));
  BENCH_CU (CuMemFree (library.job.table));
  BENCH_CU (CuMemFree (output));
  BENCH_CU (CuMemFree (input));
}

void
bench_inflate_engines (const BenchData *data)
{
  if (bench_data_wants (data, CASE, "shaders"))
    measure_shaders (data);
  if (!bench_data_wants (data, CASE, "nvcomp") || !bench_has_nvcomp ())
    return;

  gst_cuda_context_push (data->cuda);
  for (gsize n = 2048; n <= (data->rehearsing ? 2048 : 32768); n *= 2)
    measure_nvcomp (data, data->rehearsing ? 4 : n);
  gst_cuda_context_pop (NULL);
}

gboolean
bench_has_nvcomp (void)
{
  g_autoptr (GError) error = NULL;

  if (!library_load (&error))
    g_printerr ("Skipped: %s\n", error->message);
  return !error;
}

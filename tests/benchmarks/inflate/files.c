/* filesrc ! gpudecompress ! arrayparse ! vulkancompute, from a file in the page cache to the end of
 * the last shader run, against zlib, libdeflate and rapidgzip alone.
 *
 * Each run has a new pipeline and is timed from READY, so it includes all allocation. The runs
 * share one CUDA context; the first of each route, in which kernels may be loaded or compiled, is
 * reported apart. */
#include "inflate.h"

#include "needs.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <gst/gpubridge/gpubridge.h>
#include <gst/gpubridge/internal/memory/vkmemory.h>
#include <libdeflate.h>
#include <zlib.h>

#define GIB (1024 * MIB)
/* A route that ends so has CUDA memory before and after the shader. */
#define IN_CUDA "in CUDA"

typedef struct {
  const gchar *name;
  Packing packing;
  /* 0 for a single member. */
  gsize member_size;
  guint64 size;
  /* gpudecompress's properties, or the name of a peer. */
  const gchar *routes[7];
} Kind;

static const Kind kinds[] = {
  { "bgzf", PACK_BGZF, BGZF_BLOCK_SIZE, 4 * GIB,
      { "backend=auto", "backend=auto in CUDA", "backend=cpu", "backend=nvcomp in CUDA",
          "libdeflate" } },
  { "gzip-64k", PACK_GZIP, 64 * KIB, 4 * GIB, { "backend=auto" } },
  { "gzip-1m", PACK_GZIP, MIB, 4 * GIB, { "backend=auto", "backend=cpu" } },
  { "zstd-64k", PACK_ZSTD, 64 * KIB, 4 * GIB, { "backend=cpu", "backend=nvcomp in CUDA" } },
  { "single", PACK_GZIP, 0, GIB, { "backend=auto", "backend=cpu", "rapidgzip" } },
  { "single-small", PACK_GZIP, 0, 44 * MIB,
      { "backend=auto", "backend=cpu", "backend=nvcomp in CUDA", "zlib", "libdeflate" } },
};

/* The tile @n_tiles times over. */
typedef struct {
  const BenchData *data;
  const Kind *kind;
  gchar *path;
  guint n_tiles;
  guint64 size;
} File;

static File
write_file (const BenchData *data, const Kind *kind)
{
  gsize tile_size;
  const guint8 *tile = g_bytes_get_data (data->tile, &tile_size);
  const guint64 size = data->size > 0 ? data->size * MIB : kind->size;
  File file = { data, kind, .n_tiles = data->rehearsing ? 3 : (size + tile_size - 1) / tile_size };
  file.size = (guint64) file.n_tiles * tile_size;
  FILE *out = fdopen (g_file_open_tmp ("inflate-XXXXXX", &file.path, NULL), "wb");
  if (!out)
    bench_fail ("Could not make a file in %s.", g_get_tmp_dir ());

  g_auto (Sample) sample = sample_new ();
  if (kind->member_size == 0)
    pack_repeated (sample.file, tile, tile_size, file.n_tiles);
  else if (kind->packing == PACK_BGZF)
    g_byte_array_append (sample.file, data->bgzf->data, data->bgzf->len);
  else
    sample_add_bytes (&sample, kind->packing, g_bytes_ref (data->tile), kind->member_size);
  for (guint i = 0; i < (kind->member_size ? file.n_tiles : 1); i++)
    fwrite (sample.file->data, 1, sample.file->len, out);

  /* Writing back would otherwise compete with the runs. */
  if (fflush (out) != 0 || ferror (out) || fsync (fileno (out)) != 0)
    bench_fail ("Could not write %s.", file.path);
  fclose (out);
  return file;
}

typedef struct {
  guint64 n_floats;
  GstBuffer *last;
  GstCaps *caps;
  gint64 end;
} Sink;

static GstPadProbeReturn
watch_sink (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Sink *sink = data;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    gst_buffer_replace (&sink->last, info->data);
    sink->n_floats += gst_buffer_get_size (sink->last) / sizeof (gfloat);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_EOS && sink->last) {
    GstGpuAllocation *allocation = gst_gpu_vk_memory_get_allocation (sink->last);
    if (allocation)
      gst_gpu_allocation_wait (allocation, GST_GPU_READ, NULL);
    else
      gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (sink->last, 0)));
    sink->end = g_get_monotonic_time ();
    sink->caps = gst_pad_get_current_caps (pad);
  }
  return GST_PAD_PROBE_OK;
}

/* Checksums vouch for all that was inflated, and this for the shader. */
static void
check_output (const Sink *sink, const File *file, GstGpuContext *gpu)
{
  const gsize n = gst_buffer_get_size (sink->last) / sizeof (gfloat);
  g_autoptr (GstSample) last = gst_sample_new (sink->last, sink->caps, NULL, NULL);
  g_autofree gfloat *values = g_new (gfloat, n);
  g_autoptr (GError) error = NULL;
  gsize tile_size;
  const guint8 *tile = g_bytes_get_data (file->data->tile, &tile_size);

  if (sink->n_floats != file->size)
    bench_fail ("The output has the wrong size.");
  if (!gst_gpu_array_read (gpu, last, GST_GPU_ARRAY_TYPE_FLOAT32, values, n, NULL, &error))
    bench_fail ("%s", error->message);
  for (gsize i = 0; i < n; i += 7) {
    const gfloat expected = ((gfloat) tile[(file->size - n + i) % tile_size] - 128) / 128;
    if (values[i] != expected)
      bench_fail ("Value %zu of the last %zu is %.9g, not %.9g.", i, n, values[i], expected);
  }
}

static guint64
get_stat (GstElement *pipeline, const gchar *name, const gchar *field)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;
  g_object_get (element, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, field, &value);
  return value;
}

static GstGpuContext *
get_gpu (const BenchData *data, gboolean in_cuda)
{
  static GstGpuContext *contexts[2];
  g_autoptr (GError) error = NULL;

  if (!contexts[in_cuda]) {
    contexts[in_cuda] = in_cuda
        ? gst_gpu_context_new_for_cuda (gst_cuda_context_get_handle (data->cuda), &error)
        : gst_gpu_context_new (NULL, &error);
  }
  if (error)
    bench_fail ("%s", error->message);
  return contexts[in_cuda];
}

static gdouble
run_pipeline (const File *file, const gchar *route, GstStructure *result)
{
  const gboolean in_cuda = g_str_has_suffix (route, IN_CUDA);
  GstGpuContext *gpu = get_gpu (file->data, in_cuda);
  g_autofree gchar *text = g_strdup_printf (
      "filesrc name=file ! gpudecompress name=inflate %.*s ! arrayparse name=rows type=uint8 "
      "%s ! %s ! fakesink name=sink enable-last-sample=false",
      (int) strcspn (route, " "), route, file->data->tile ? "dims=0,28,28" : "",
      in_cuda ? "cudatovulkan ! vulkancompute name=shader ! vulkantocuda"
              : "vulkancompute name=shader ! tensor/strided(memory:VulkanBuffer)");
  g_autoptr (GstElement) pipeline = bench_parse (text);
  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "file::location", file->path, "shader::location",
      gpu_test_data_file ("tests/support/shaders/normalize.wgsl"), NULL);
  gst_gpu_context_attach (gpu, pipeline);

  Sink sink = { 0 };
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_pad_add_probe (
      element->sinkpads->data, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, watch_sink, &sink, NULL);
  gst_element_set_state (pipeline, GST_STATE_READY);
  const gint64 start = g_get_monotonic_time ();
  bench_play (pipeline);

  if (file->data->tile)
    check_output (&sink, file, gpu);
  gst_structure_set (result, "bytes", G_TYPE_UINT64, sink.n_floats, NULL);
  gst_buffer_unref (sink.last);
  gst_caps_unref (sink.caps);
  gst_structure_set (result, "vulkan-bytes", G_TYPE_UINT64,
      get_stat (pipeline, "inflate", "vulkan-bytes"), "nvcomp-bytes", G_TYPE_UINT64,
      get_stat (pipeline, "inflate", "nvcomp-bytes"), "copies", G_TYPE_UINT64,
      get_stat (pipeline, "rows", "copies") + get_stat (pipeline, "shader", "copies"), NULL);
  return (gdouble) (sink.end - start);
}

/* On all cores, to nowhere, and with its start, which takes about 30 ms. */
static gdouble
run_rapidgzip (const File *file, const gchar *unused, GstStructure *result)
{
  g_autoptr (GError) error = NULL;
  const gint64 start = g_get_monotonic_time ();
  g_autoptr (GSubprocess) process = g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, &error, "rapidgzip",
      "--decompress", "--force", "--verify", "-P0", "-o/dev/null", file->path, NULL);

  if (!process || !g_subprocess_wait_check (process, NULL, &error))
    bench_fail ("rapidgzip: %s", error->message);
  return (gdouble) (g_get_monotonic_time () - start);
}

static gdouble
run_zlib (const File *file, const gchar *unused, GstStructure *result)
{
  g_autofree guint8 *dest = g_malloc (MIB);
  const gint64 start = g_get_monotonic_time ();
  gzFile in = gzopen (file->path, "rb");
  gzbuffer (in, 256 * KIB);
  guint64 total = 0;
  for (int n; (n = gzread (in, dest, MIB)) > 0;)
    total += n;
  if (gzclose (in) != Z_OK || total != file->size)
    bench_fail ("zlib failed.");
  return (gdouble) (g_get_monotonic_time () - start);
}

typedef struct {
  const File *file;
  GMappedFile *mapped;
  gint next_tile;
} Tiles;

static gpointer
inflate_tiles (gpointer data)
{
  Tiles *tiles = data;
  const gsize member_size = tiles->file->kind->member_size;
  const gsize n_parts = member_size ? tiles->file->n_tiles : 1;
  const gsize part_size = g_mapped_file_get_length (tiles->mapped) / n_parts;
  const gsize room = member_size ? member_size : tiles->file->size;
  g_autofree guint8 *dest = g_malloc (room);
  struct libdeflate_decompressor *libdeflate = libdeflate_alloc_decompressor ();

  for (gsize i; (i = g_atomic_int_add (&tiles->next_tile, 1)) < n_parts;) {
    const gchar *part = g_mapped_file_get_contents (tiles->mapped) + i * part_size;
    for (gsize at = 0, n_read, n_written; at < part_size; at += n_read) {
      if (libdeflate_gzip_decompress_ex (
              libdeflate, part + at, part_size - at, dest, room, &n_read, &n_written) != 0)
        bench_fail ("libdeflate failed.");
    }
  }
  libdeflate_free_decompressor (libdeflate);
  return NULL;
}

/* The best case for the CPU: all cores where there are members to share, and no upload. */
static gdouble
run_libdeflate (const File *file, const gchar *unused, GstStructure *result)
{
  const guint n_threads = file->kind->member_size ? g_get_num_processors () : 1;
  const gint64 start = g_get_monotonic_time ();
  g_autoptr (GMappedFile) mapped = g_mapped_file_new (file->path, FALSE, NULL);
  Tiles tiles = { file, mapped, 0 };
  g_autofree GThread **threads = g_new (GThread *, n_threads);
  for (guint i = 0; i < n_threads; i++)
    threads[i] = g_thread_new ("libdeflate", inflate_tiles, &tiles);
  for (guint i = 0; i < n_threads; i++)
    g_thread_join (threads[i]);
  gst_structure_set (result, "threads", G_TYPE_UINT, n_threads, NULL);
  return (gdouble) (g_get_monotonic_time () - start);
}

typedef gdouble (*RunFunc) (const File *file, const gchar *route, GstStructure *result);

/* NULL if the route's library or program is missing. */
static RunFunc
find_run (const gchar *route)
{
  if (g_str_equal (route, "rapidgzip")) {
    g_autofree gchar *program = g_find_program_in_path (route);
    if (!program)
      g_printerr ("Skipped: rapidgzip is not in PATH.\n");
    return program ? run_rapidgzip : NULL;
  }
  if (strstr (route, "nvcomp") && !bench_has_nvcomp ())
    return NULL;
  return strchr (route, '=')        ? run_pipeline
      : g_str_equal (route, "zlib") ? run_zlib
                                    : run_libdeflate;
}

/* Returns the inflated size, which a pipeline finds out. */
static guint64
measure (const File *file, const gchar *route, RunFunc run)
{
  const BenchData *data = file->data;
  g_autoptr (GstStructure) result =
      bench_data_new_result (data, file->kind->name, route, file->size);
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));

  if (run == run_pipeline && !data->rehearsing)
    gst_structure_set (result, "first-us", G_TYPE_DOUBLE, run (file, route, result), NULL);
  for (gint i = 0; i < data->n_runs; i++) {
    const gdouble time = run (file, route, result);
    g_array_append_val (times, time);
  }
  bench_report (result, times);
  return g_value_get_uint64 (gst_structure_get_value (result, "bytes"));
}

void
bench_inflate_file_as_is (const BenchData *data, const gchar *path)
{
  static const gchar *const routes[] = { "backend=auto", "backend=cpu", "rapidgzip" };
  g_autofree gchar *copy = g_strdup (path);
  File file = { data, &(Kind) { .name = "as it is" }, .path = copy };

  for (guint i = 0; i < G_N_ELEMENTS (routes); i++) {
    const RunFunc run =
        bench_data_wants (data, file.kind->name, routes[i]) ? find_run (routes[i]) : NULL;
    if (run)
      file.size = measure (&file, routes[i], run);
  }
}

void
bench_inflate_files (const BenchData *data)
{
  for (const Kind *kind = kinds; kind < kinds + G_N_ELEMENTS (kinds); kind++) {
    File file = { 0 };

    for (const gchar *const *route = kind->routes; *route; route++) {
      const RunFunc run = bench_data_wants (data, kind->name, *route) ? find_run (*route) : NULL;
      if (!run)
        continue;
      if (!file.path)
        file = write_file (data, kind);
      measure (&file, *route, run);
    }
    if (file.path)
      g_unlink (file.path);
    g_free (file.path);
  }
}

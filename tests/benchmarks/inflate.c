/* filesrc ! gpudecompress ! arrayparse ! cudatovulkan ! vulkancompute, from a file in the page
 * cache to the end of the last shader run, against zlib and libdeflate alone.
 *
 * Each run has a new pipeline and is timed from READY, so it includes all allocation. The runs
 * share one CUDA context; the first of each setup, in which nvCOMP may load its kernels, is
 * reported apart. The files repeat Fashion-MNIST's test images, far beyond any match's reach. */
#include "report.h"

#include "compressed.h"
#include "needs.h"

#include <glib/gstdio.h>
#include <gst/cuda/gstcuda.h>
#include <libdeflate.h>
#include <zlib.h>

#define HEADER_SIZE 16
#define IMAGE_SIZE ((gsize) 28 * 28)
#define GIB (1024 * MIB)

typedef struct {
  const gchar *name;
  Packing packing;
  /* 0 for a single member. */
  gsize member_size;
  guint64 size;
  /* gpudecompress's properties for each setup. */
  const gchar *setups[4];
} Kind;

static const Kind kinds[] = {
  { "bgzf", PACK_BGZF, BGZF_BLOCK_SIZE, 4 * GIB, { "backend=auto", "backend=vulkan" } },
  { "gzip-64k", PACK_GZIP, 64 * KIB, 4 * GIB, { "backend=auto" } },
  { "bgzf", PACK_BGZF, BGZF_BLOCK_SIZE, 4 * GIB, { "backend=nvcomp" } },
  { "gzip-1m", PACK_GZIP, MIB, 4 * GIB, { "backend=nvcomp", "backend=vulkan", "backend=cpu" } },
  { "zstd-64k", PACK_ZSTD, 64 * KIB, 4 * GIB, { "backend=nvcomp", "backend=cpu" } },
  { "single", PACK_GZIP, 0, 256 * MIB, { "backend=auto", "threads=4", "threads=1" } },
  { "single-large", PACK_GZIP, 0, GIB, { "backend=auto", "backend=vulkan" } },
  { "single-small", PACK_GZIP, 0, 44 * MIB, { "backend=auto", "backend=nvcomp" } },
};

/* The images @n_tiles times over. */
typedef struct {
  const Kind *kind;
  gchar *path;
  guint n_tiles;
  guint64 size;
} File;

static gint n_runs = 5;
static const gchar *images_path, *only;
static gboolean rehearsing;
static guint8 *tile;
static gsize tile_size = 10000 * IMAGE_SIZE;
static GstContext *cuda;

static void
read_images (void)
{
  gzFile file = images_path ? gzopen (images_path, "rb") : NULL;
  tile = g_malloc (tile_size);
  if (!file || gzseek (file, HEADER_SIZE, SEEK_SET) < 0 ||
      gzread (file, tile, tile_size) != (int) tile_size)
    bench_fail ("Set --images to Fashion-MNIST's t10k-images-idx3-ubyte.gz.");
  gzclose (file);
}

static File
write_file (const Kind *kind)
{
  File file = { .kind = kind,
    .n_tiles = rehearsing ? 3 : (kind->size + tile_size - 1) / tile_size };
  file.size = (guint64) file.n_tiles * tile_size;
  FILE *out = fdopen (g_file_open_tmp ("inflate-XXXXXX", &file.path, NULL), "wb");
  if (!out)
    bench_fail ("Could not make a file in %s.", g_get_tmp_dir ());

  g_auto (Sample) sample = sample_new ();
  if (kind->member_size == 0)
    pack_repeated (sample.file, tile, tile_size, file.n_tiles);
  else
    sample_add_bytes (&sample, kind->packing, g_bytes_new (tile, tile_size), kind->member_size);
  for (guint i = 0; i < (kind->member_size ? file.n_tiles : 1); i++)
    fwrite (sample.file->data, 1, sample.file->len, out);

  /* Writing back would otherwise compete with the runs. */
  if (fflush (out) != 0 || ferror (out) || fsync (fileno (out)) != 0)
    bench_fail ("Could not write %s.", file.path);
  fclose (out);
  return file;
}

static GstStructure *
new_result (const File *file, const gchar *route)
{
  return gst_structure_new ("inflate", "file", G_TYPE_STRING, file->kind->name, "route",
      G_TYPE_STRING, route, "bytes", G_TYPE_UINT64, file->size, NULL);
}

typedef struct {
  guint64 n_floats;
  GstBuffer *last;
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
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (sink->last, 0)));
    sink->end = g_get_monotonic_time ();
  }
  return GST_PAD_PROBE_OK;
}

/* Checksums vouch for all that was inflated, and this for the shader. */
static void
check_output (const Sink *sink, const File *file)
{
  GstMapInfo map;
  if (sink->n_floats != file->size || !gst_buffer_map (sink->last, &map, GST_MAP_READ))
    bench_fail ("The output has the wrong size.");
  const gfloat *values = (const gfloat *) map.data;
  const gsize n = map.size / sizeof (gfloat);
  for (gsize i = 0; i < n; i += 7) {
    const gfloat expected = ((gfloat) tile[(file->size - n + i) % tile_size] - 128) / 128;
    if (values[i] != expected)
      bench_fail ("Value %zu of the last %zu is %.9g, not %.9g.", i, n, values[i], expected);
  }
  gst_buffer_unmap (sink->last, &map);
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

static gdouble
run_pipeline (const File *file, const gchar *setup, GstStructure *result)
{
  g_autofree gchar *text = g_strdup_printf (
      "filesrc name=file ! gpudecompress name=inflate %s ! arrayparse name=rows type=uint8 "
      "dims=0,28,28 ! cudatovulkan name=bridge ! vulkancompute name=shader ! vulkantocuda ! "
      "fakesink name=sink enable-last-sample=false",
      setup);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (text, &error);
  if (error)
    bench_fail ("%s", error->message);
  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "file::location", file->path, "shader::location",
      gpu_test_data_file ("tests/support/shaders/normalize.wgsl"), NULL);
  gst_element_set_context (pipeline, cuda);

  Sink sink = { 0 };
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_pad_add_probe (
      element->sinkpads->data, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, watch_sink, &sink, NULL);
  gst_element_set_state (pipeline, GST_STATE_READY);
  const gint64 start = g_get_monotonic_time ();
  bench_play (pipeline);

  check_output (&sink, file);
  gst_buffer_unref (sink.last);
  gst_structure_set (result, "vulkan-bytes", G_TYPE_UINT64,
      get_stat (pipeline, "inflate", "vulkan-bytes"), "nvcomp-bytes", G_TYPE_UINT64,
      get_stat (pipeline, "inflate", "nvcomp-bytes"), "copies", G_TYPE_UINT64,
      get_stat (pipeline, "rows", "copies") + get_stat (pipeline, "bridge", "copies") +
          get_stat (pipeline, "shader", "copies"),
      NULL);
  return (gdouble) (sink.end - start);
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

typedef gdouble (*RunFunc) (const File *file, const gchar *setup, GstStructure *result);

static void
measure (const File *file, const gchar *route, RunFunc run, gint n)
{
  g_autoptr (GstStructure) result = new_result (file, route);
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  if (run == run_pipeline && !rehearsing)
    gst_structure_set (result, "first-us", G_TYPE_DOUBLE, run (file, route, result), NULL);
  for (gint i = 0; i < n; i++) {
    const gdouble time = run (file, route, result);
    g_array_append_val (times, time);
  }
  bench_report (result, times);
}

static void
measure_kind (const Kind *kind)
{
  File file = write_file (kind);
  const gint n_baseline_runs = MIN (n_runs, 3);
  for (const gchar *const *setup = kind->setups; *setup; setup++)
    measure (&file, *setup, run_pipeline, n_runs);
  if (kind->member_size == 0)
    measure (&file, "zlib alone", run_zlib, n_baseline_runs);
  if (kind->member_size == 0 || kind->packing == PACK_BGZF)
    measure (&file, "libdeflate alone", run_libdeflate, n_baseline_runs);
  g_unlink (file.path);
  g_free (file.path);
}

int
main (int argc, char **argv)
{
  static const GOptionEntry options[] = {
    { "images", 0, 0, G_OPTION_ARG_FILENAME, (gpointer) &images_path, "Fashion-MNIST", "FILE" },
    { "file", 0, 0, G_OPTION_ARG_STRING, (gpointer) &only, "Only these kinds of file", "GLOB" },
    { "runs", 0, 0, G_OPTION_ARG_INT, &n_runs, "Timed runs", "N" },
    G_OPTION_ENTRY_NULL,
  };
  rehearsing = bench_start (argc, argv, options);
  if (rehearsing) {
    n_runs = 1;
    tile_size = 200 * IMAGE_SIZE;
  }
  read_images ();

  GstCudaContext *context = gst_cuda_load_library () ? gst_cuda_context_new (0) : NULL;
  if (!context)
    bench_fail ("Could not make a CUDA context.");
  cuda = gst_context_new_cuda_context (context);
  gst_object_unref (context);

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if (!only || g_pattern_match_simple (only, kinds[i].name))
      measure_kind (&kinds[i]);
  }
  gst_context_unref (cuda);
  return EXIT_SUCCESS;
}

#include "inflate.h"

#include <zlib.h>

#define MAX_TILE_SIZE (8 * MIB)
#define REHEARSAL_TILE_SIZE (200 * BENCH_ROW_SIZE)

gboolean
bench_data_wants (const BenchData *data, const gchar *file, const gchar *route)
{
  g_autofree gchar *name = g_strjoin (" ", file, route, NULL);

  return g_regex_match_simple (data->cases, name, 0, 0);
}

GstStructure *
bench_data_new_result (const BenchData *data, const gchar *file, const gchar *route, guint64 size)
{
  return gst_structure_new ("inflate", "data", G_TYPE_STRING, data->name, "file", G_TYPE_STRING,
      file, "route", G_TYPE_STRING, route, "bytes", G_TYPE_UINT64, size, NULL);
}

/* The start of the file, inflated if it is gzip. */
static GBytes *
read_tile (const gchar *path, gsize max_size)
{
  gzFile file = gzopen (path, "rb");
  guint8 *tile = g_malloc (max_size);
  const int size = file ? gzread (file, tile, max_size) : 0;

  if (size < (int) REHEARSAL_TILE_SIZE)
    bench_fail ("Cannot read %zu bytes of %s.", REHEARSAL_TILE_SIZE, path);
  gzclose (file);
  return g_bytes_new_take (tile, size - size % BENCH_ROW_SIZE);
}

/* Its sink drops late frames as a video sink does. */
static GstElement *
start_video (void)
{
  GstElement *pipeline = bench_parse (
      "videotestsrc is-live=true pattern=black ! video/x-raw,format=NV12,width=1920,height=1080,"
      "framerate=60/1 ! vulkancompute builtin=invert ! video/x-raw ! fakesink name=sink sync=true "
      "max-lateness=5000000 processing-deadline=15000000");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  g_usleep (G_USEC_PER_SEC);
  return pipeline;
}

static guint64
count_frames (GstElement *video, const gchar *field)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (video), "sink");
  g_autoptr (GstStructure) stats = NULL;
  guint64 count = 0;

  g_object_get (sink, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, field, &count);
  return count;
}

int
main (int argc, char **argv)
{
  static BenchData data = { .n_runs = 5, .cases = "" };
  static const gchar *const *paths;
  static gboolean as_is, with_video;
  static const GOptionEntry options[] = {
    { "cases", 0, 0, G_OPTION_ARG_STRING, (gpointer) &data.cases,
        "Only those whose \"FILE ROUTE\" has this", "REGEX" },
    { "runs", 0, 0, G_OPTION_ARG_INT, &data.n_runs, "Timed runs", "N" },
    { "size", 0, 0, G_OPTION_ARG_INT, &data.size, "The inflated size of each file", "MIB" },
    { "as-is", 0, 0, G_OPTION_ARG_NONE, &as_is, "Time the compressed files themselves", NULL },
    { "with-video", 0, 0, G_OPTION_ARG_NONE, &with_video,
        "Play 1080p60 through a shader meanwhile, and count the frames that are dropped", NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer) &paths, NULL, "DATA..." },
    G_OPTION_ENTRY_NULL,
  };

  data.rehearsing = bench_start (argc, argv, options);
  if (data.rehearsing)
    data.n_runs = 1;
  if (!paths)
    bench_fail ("Name a file for each kind of data, plain or in gzip. Its first 8 MiB are used.");
  data.cuda = gst_cuda_load_library () ? gst_cuda_context_new (0) : NULL;
  if (!data.cuda)
    bench_fail ("Could not make a CUDA context.");

  g_autoptr (GstElement) video = with_video ? start_video () : NULL;
  const guint64 dropped_at_start = video ? count_frames (video, "dropped") : 0;
  for (guint i = 0; paths[i]; i++) {
    g_autofree gchar *name = g_path_get_basename (paths[i]);
    g_auto (Sample) bgzf = sample_new ();

    data.name = name;
    if (as_is) {
      bench_inflate_file_as_is (&data, paths[i]);
      continue;
    }
    data.tile = read_tile (paths[i], data.rehearsing ? REHEARSAL_TILE_SIZE : MAX_TILE_SIZE);
    sample_add_bytes (&bgzf, PACK_BGZF, g_bytes_ref (data.tile), BGZF_BLOCK_SIZE);
    data.bgzf = bgzf.file;
    bench_inflate_engines (&data);
    bench_inflate_files (&data);
    g_bytes_unref (data.tile);
  }
  if (video) {
    g_print ("{\"benchmark\": \"inflate-video\", \"shown\": %" G_GUINT64_FORMAT
             ", \"dropped\": %" G_GUINT64_FORMAT "}\n",
        count_frames (video, "rendered"), count_frames (video, "dropped") - dropped_at_start);
    gst_element_set_state (video, GST_STATE_NULL);
  }
  gst_object_unref (data.cuda);
  return EXIT_SUCCESS;
}

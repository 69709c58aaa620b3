#include "filters.h"

#include "needs.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sched.h>

#define N_LAPS 5
/* Of each component. */
#define N_CHECKED 2000
/* Samples at each edge that are not checked, since the references do not know edges. */
#define MARGIN 7

/* Root mean square errors, in code values. Rounding alone gives 0.29. */
#define EXACT_ERROR 0.4
/* In 8-bit code values. It is loose, since FFmpeg shifts the picture when it flips or blurs, and
 * libplacebo has its own ways with gamut and black level. */
#define ALIKE_ERROR 20

static const gchar *const *names, *const *folders;
static const gchar *twins;
static gboolean only_ours, without_cuda;
static gchar *lut_file;
static guint n_wrong;
/* Every route is timed on this one, since the cores of a virtual machine can differ threefold. */
static gint core;

static void
run_on (const cpu_set_t *cores)
{
  if (sched_setaffinity (0, sizeof *cores, cores) != 0)
    bench_fail ("Cannot choose a core: %s", g_strerror (errno));
}

GArray *
bench_filters_time (const BenchRun *run, BenchLapFunc prepare, BenchLapFunc lap, gpointer data)
{
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (gdouble));
  cpu_set_t all, one;

  /* First, or the threads that it starts would be bound to the core too. */
  if (prepare)
    prepare (data);
  lap (data);
  sched_getaffinity (0, sizeof all, &all);
  CPU_ZERO (&one);
  CPU_SET (core, &one);
  run_on (&one);
  for (guint i = 0; i < (run->rehearsing ? 1 : N_LAPS); i++) {
    if (prepare)
      prepare (data);

    const GstClockTime start = gst_util_get_timestamp ();
    lap (data);

    const gdouble sample =
        (gdouble) (gst_util_get_timestamp () - start) / GST_USECOND / run->lap_frames;
    g_array_append_val (samples, sample);
  }
  run_on (&all);
  return samples;
}

static gdouble
get_error (const BenchRun *run, guint component, GRand *random)
{
  const GstVideoInfo *info = &run->output->info;
  const gint x =
      g_rand_int_range (random, MARGIN, GST_VIDEO_INFO_COMP_WIDTH (info, component) - MARGIN);
  const gint y =
      g_rand_int_range (random, MARGIN, GST_VIDEO_INFO_COMP_HEIGHT (info, component) - MARGIN);
  const gdouble expected = run->job->shade
      ? bench_sample_shaded (run->job->shade, run->input, component, x, y)
      : run->job->sample (run->input, component, x, y);

  return fabs (bench_picture_get (run->output, component, x, y) -
      CLAMP (expected, 0, (1 << info->finfo->depth[0]) - 1));
}

void
bench_filters_report (const BenchRun *run, const gchar *route, const gchar *clock,
    BenchLikeness likeness, GArray *microseconds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  const gdouble unit = 1 << (run->output->info.finfo->depth[0] - 8);
  gdouble allowed = MAX (run->job->tolerance * unit, EXACT_ERROR);
  gdouble squares = 0, worst = 0;

  if (likeness == BENCH_ALIKE)
    allowed = ALIKE_ERROR * unit;
  for (guint i = 0; i < 3 * N_CHECKED; i++) {
    const gdouble error = get_error (run, i % 3, random);

    squares += error * error;
    worst = MAX (worst, error);
  }

  const gdouble rms = sqrt (squares / (3 * N_CHECKED));
  /* clang-format off */
  g_autoptr (GstStructure) result = gst_structure_new ("filter",
      "job", G_TYPE_STRING, run->job->name,
      "route", G_TYPE_STRING, route,
      "clock", G_TYPE_STRING, clock,
      "right", G_TYPE_BOOLEAN, rms <= allowed,
      "rms-error", G_TYPE_DOUBLE, rms,
      "worst-error", G_TYPE_DOUBLE, worst,
      NULL);
  /* clang-format on */
  bench_report (result, microseconds);
  n_wrong += rms > allowed;
  memset (run->output->bytes, 0, run->output->info.size);
}

static gchar *
write_lut (void)
{
  g_autoptr (GString) text = g_string_new ("LUT_3D_SIZE " G_STRINGIFY (BENCH_LUT_SIZE) "\n");
  g_autoptr (GError) error = NULL;
  gchar *path = NULL;

  for (gint i = 0; i < BENCH_LUT_SIZE * BENCH_LUT_SIZE * BENCH_LUT_SIZE; i++) {
    const BenchRgb entry = bench_lut_entry (i);

    g_string_append_printf (text, "%f %f %f\n", entry.r, entry.g, entry.b);
  }

  const gint fd = g_file_open_tmp ("benchmark-XXXXXX.cube", &path, &error);
  if (fd < 0 || !g_close (fd, &error) || !g_file_set_contents (path, text->str, -1, &error))
    bench_fail ("%s", error->message);
  return path;
}

static gboolean
name_files (const GMatchInfo *match, GString *text, gpointer folder)
{
  g_autofree gchar *list = g_match_info_fetch (match, 1);
  g_auto (GStrv) steps = g_strsplit (list, ",", -1);

  g_string_append (text, steps[1] ? "builtin=\"" : "location=\"");
  for (guint i = 0; steps[i]; i++)
    g_string_append_printf (
        text, "%s/%s.comp%c", (const gchar *) folder, steps[i], steps[i + 1] ? ',' : '"');
  return FALSE;
}

/* With a @folder, the built-ins are read from there. */
static gchar *
expand (const gchar *elements, const gchar *folder)
{
  g_autoptr (GRegex) builtin = g_regex_new ("builtin=\"?([a-z,]+)(\"|(?= )|$)", 0, 0, NULL);
  g_autoptr (GString) text = g_string_new (elements);

  g_string_replace (text, "DATA/", gpu_test_data_file ("./"), 0);
  g_string_replace (text, "LUT", lut_file, 0);
  return folder
      ? g_regex_replace_eval (builtin, text->str, -1, 0, 0, name_files, (gpointer) folder, NULL)
      : g_strdup (text->str);
}

static void
time_ours (const BenchRun *run, const gchar *route, const gchar *elements, const gchar *folder)
{
  g_autofree gchar *text = expand (elements, folder);

  bench_elements_time_gpu (run, route, text);
  if (run->job->twin && !without_cuda)
    bench_elements_time_queued (run, route, text);
}

static void
time_others (const BenchRun *run, BenchFilterRoute peer)
{
  const BenchJob *job = run->job;
  /* FFmpeg loads a libplacebo of its own, which would take the element's calls. */
  g_autoptr (GstElementFactory) placebo =
      job->placebo && !peer ? gst_element_factory_find ("vulkanplacebo") : NULL;

  if (job->twin)
    bench_twins_time (run, twins);
  if (placebo || (peer && job->ffmpeg)) {
    g_autofree gchar *text = expand (job->elements, NULL);

    bench_elements_time_wall (run, "gpubridge", text, BENCH_EXACT);
  }
  if (placebo) {
    g_autofree gchar *text = g_strdup_printf ("vulkanplacebo options=\"%s\"", job->placebo);

    bench_elements_time_wall (run, "libplacebo", text, BENCH_ALIKE);
  }
  if (peer && job->ffmpeg)
    peer (run);
}

/* @elements, if given, replace the job's own, and no other route is timed. */
static void
time_job (const BenchJob *job, const gchar *elements, gboolean rehearsing, BenchFilterRoute peer)
{
  static BenchPicture *inputs[3];
  const GstVideoFormat format = job->is_hdr ? GST_VIDEO_FORMAT_P010_10LE : GST_VIDEO_FORMAT_NV12;
  BenchPicture **input = &inputs[job->deinterlaces ? 2 : job->is_hdr];

  if (!*input) {
    *input = bench_picture_new (format, bench_size (1), job->is_hdr ? "bt2100-pq" : "bt709");
    bench_picture_draw (*input);
    if (job->deinterlaces) {
      (*input)->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
      GST_VIDEO_INFO_FIELD_ORDER (&(*input)->info) = GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
    }
  }

  g_autoptr (BenchPicture) output = bench_picture_new (format, bench_size (!job->halves), "bt709");
  const BenchRun run = { job, *input, output, rehearsing ? 2 : 10 * BENCH_N_FRAMES, rehearsing };
  const gchar *ours = elements ? elements : job->elements;

  if (ours && !folders)
    time_ours (&run, elements ? elements : "gpubridge", ours, NULL);
  for (guint i = 0; ours && folders && folders[i]; i++)
    time_ours (&run, folders[i], ours, folders[i]);
  if (!elements && !only_ours)
    time_others (&run, peer);
}

static const BenchJob *
find_job (const gchar *name)
{
  g_autoptr (GString) all = g_string_new (NULL);

  for (const BenchJob *job = bench_jobs; job->name; job++) {
    if (g_str_equal (job->name, name))
      return job;
    g_string_append_printf (all, " %s", job->name);
  }
  bench_fail ("There is no job called '%s'. There are:%s", name, all->str);
}

int
bench_filters_main (int argc, char **argv, BenchFilterRoute peer)
{
  static const GOptionEntry options[] = {
    { "ours", 0, 0, G_OPTION_ARG_NONE, &only_ours, "Time no other route", NULL },
    { "shaders", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer) &folders,
        "Read the built-ins from here; repeat it to compare", "DIR" },
    { "twins", 0, 0, G_OPTION_ARG_FILENAME, (gpointer) &twins, "Other CUDA kernels", "FILE" },
    { "without-cuda", 0, 0, G_OPTION_ARG_NONE, &without_cuda,
        "Use the frames of a pipeline that has no CUDA", NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, (gpointer) &names, NULL,
        "[JOB | JOB=ELEMENTS]..." },
    G_OPTION_ENTRY_NULL,
  };
  const gboolean rehearsing = bench_start (argc, argv, options);

  core = sched_getcpu ();
  if (!twins)
    twins = gpu_test_data_file ("tests/benchmarks/filters/twins.cu");
  lut_file = write_lut ();
  bench_elements_open (!without_cuda);
  for (const BenchJob *job = bench_jobs; !names && job->name; job++) {
    if (!peer || job->ffmpeg)
      time_job (job, NULL, rehearsing, peer);
  }
  for (guint i = 0; names && names[i]; i++) {
    g_auto (GStrv) parts = g_strsplit (names[i], "=", 2);

    time_job (find_job (parts[0] ? parts[0] : ""), parts[0] ? parts[1] : NULL, rehearsing, peer);
  }
  bench_elements_close ();
  g_remove (lut_file);
  if (n_wrong > 0)
    bench_fail ("%u routes gave a wrong picture.", n_wrong);
  return EXIT_SUCCESS;
}

/* A long round trip through a shader, with every frame checked and the size changed again and
 * again. It fails if the last third of the run holds more files, threads or memory than the first
 * third did. The times are per frame, for each stretch at one size, checks and changes included. */
#include "report.h"

#include "bridge.h"
#include "footprint.h"
#include "frames.h"

#define MIB (G_GINT64_CONSTANT (1) << 20)

typedef struct {
  GstElement *filter;
  guint n_frames_seen, n_changes;
  GstClockTime stretch_start;
  GArray *samples;
  /* The peaks of each third. */
  GpuTestFootprint peaks[3];
} Soak;

/* Each has the same frames on a branch of its own. */
#define BRANCH(element) " t. ! queue ! " element " ! fakesink"
#define OTHER_ELEMENTS \
  BRANCH ("vulkanpreprocess size=64 fit=letterbox batch-size=4") \
  BRANCH ( \
      "vulkancompute builtin=\"deinterlace,balance,invert\" ! video/x-raw(memory:VulkanImage)") \
  BRANCH ("vulkancompute builtin=motion ! video/x-raw(memory:VulkanImage)") \
  BRANCH ("vulkancomputemulti builtin=mosaic ! video/x-raw(memory:VulkanImage)")

static gboolean with_others;
static gint n_frames, n_changes, shrink = 1;

static void
set_size (const Soak *soak)
{
  static const gint sizes[][2] = { { 640, 360 }, { 1920, 1080 }, { 854, 480 } };
  const gint *size = sizes[soak->n_changes % G_N_ELEMENTS (sizes)];
  const GstVideoInfo info =
      gpu_test_video_info (GST_VIDEO_FORMAT_NV12, size[0] / shrink, size[1] / shrink);
  g_autoptr (GstCaps) caps = gst_caps_from_string (gpu_test_cuda_caps (&info));
  g_object_set (soak->filter, "caps", caps, NULL);
}

static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Soak *soak = data;
  const guint stretch = n_frames / (n_changes + 1);
  if (++soak->n_frames_seen % stretch != 0 || soak->n_changes == (guint) n_changes)
    return GST_PAD_PROBE_OK;

  const gdouble sample =
      (gdouble) (gst_util_get_timestamp () - soak->stretch_start) / GST_USECOND / stretch;
  if (soak->n_changes > 0)
    g_array_append_val (soak->samples, sample);

  const GpuTestFootprint now = gpu_test_footprint ();
  GpuTestFootprint *peak = &soak->peaks[soak->n_changes * 3 / n_changes];
  *peak = (GpuTestFootprint) { MAX (peak->fds, now.fds), MAX (peak->threads, now.threads),
    MAX (peak->resident_bytes, now.resident_bytes), MAX (peak->gpu_bytes, now.gpu_bytes) };

  soak->n_changes++;
  set_size (soak);
  soak->stretch_start = gst_util_get_timestamp ();
  return GST_PAD_PROBE_OK;
}

static void
add_footprint (GstStructure *result, const gchar *prefix, const GpuTestFootprint *footprint)
{
  static const gchar *const names[] = { "fds", "threads", "host-mib", "gpu-mib" };
  const gint64 values[] = { footprint->fds, footprint->threads, footprint->resident_bytes / MIB,
    footprint->gpu_bytes / MIB };
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree gchar *name = g_strconcat (prefix, names[i], NULL);
    gst_structure_set (result, name, G_TYPE_INT64, values[i], NULL);
  }
}

int
main (int argc, char **argv)
{
  static const GOptionEntry options[] = {
    { "frames", 0, 0, G_OPTION_ARG_INT, &n_frames, "Frames in all", "N" },
    { "changes", 0, 0, G_OPTION_ARG_INT, &n_changes, "Changes of size", "N" },
    { "others", 0, 0, G_OPTION_ARG_NONE, &with_others, "Run other elements beside it", NULL },
    G_OPTION_ENTRY_NULL,
  };
  const gboolean rehearsing = bench_start (argc, argv, options);
  if (rehearsing)
    shrink = 20;
  if (n_changes == 0)
    n_changes = rehearsing ? 18 : 200;
  if (n_frames == 0)
    n_frames = !rehearsing ? 1000000 : with_others ? 190 : 1900;
  if (n_changes < 9 || n_frames <= n_changes)
    bench_fail ("There must be at least 9 changes, and more frames than changes.");

  g_autofree gchar *description =
      g_strdup_printf ("cudapatternsrc num-buffers=%d ! capsfilter name=filter ! %s%s ! "
                       "cudapatternsink name=sink invert=true%s",
          n_frames, with_others ? "tee name=t ! queue ! " : "", gpu_test_bridge (1),
          with_others ? OTHER_ELEMENTS : "");
  g_autoptr (GstElement) pipeline = bench_parse (description);
  g_autoptr (GstElement) filter = gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (filter, "src");
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (gdouble));
  Soak soak = { .filter = filter, .samples = samples };
  set_size (&soak);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_frame, &soak, NULL);
  bench_play (pipeline);
  bench_require_frames (sink, n_frames);

  const GpuTestFootprint *early = &soak.peaks[0], *late = &soak.peaks[2];
  g_autoptr (GstStructure) result = gst_structure_new (
      "soak", "frames", G_TYPE_INT, n_frames, "changes", G_TYPE_UINT, soak.n_changes, NULL);
  add_footprint (result, "early-", early);
  add_footprint (result, "late-", late);
  bench_report (result, samples);

  /* Pools are sized by timing, which in a rehearsal is too short to settle. */
  if (!rehearsing &&
      (late->fds > early->fds + 4 || late->threads > early->threads + 2 ||
          late->resident_bytes > early->resident_bytes + 16 * MIB ||
          late->gpu_bytes > early->gpu_bytes + 64 * MIB))
    bench_fail ("The footprint grew.");
  return EXIT_SUCCESS;
}

#include "report.h"

#include "needs.h"

#include <math.h>
#include <stdio.h>

#define EXIT_SKIPPED 77

static gboolean rehearsing;

void
bench_fail (const gchar *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree gchar *message = g_strdup_vprintf (format, args);
  va_end (args);
  g_printerr ("%s\n", message);
  /* Pipelines may still be running, and would crash in the drivers' exit handlers. */
  fflush (stdout);
  _Exit (EXIT_FAILURE);
}

gboolean
bench_start (int argc, char **argv, const GOptionEntry *options)
{
  static const GOptionEntry common[] = {
    { "rehearse", 0, 0, G_OPTION_ARG_NONE, &rehearsing, "Run briefly, and report no time", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;
  g_option_context_add_main_entries (context, options, NULL);
  g_option_context_add_main_entries (context, common, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    bench_fail ("%s", error->message);
  gst_init (NULL, NULL);

  const GpuTestCuda cuda = gpu_test_cuda ();
  if (cuda == GPU_TEST_CUDA_NONE || (cuda == GPU_TEST_CUDA_TEST_DRIVER && !rehearsing)) {
    g_printerr ("Not run: there is no NVIDIA GPU, and the test driver is never timed.\n");
    exit (g_getenv ("GPUBRIDGE_REQUIRE_GPU") ? EXIT_FAILURE : EXIT_SKIPPED);
  }
  return rehearsing;
}

BenchSize
bench_size (guint index)
{
  const gint factor = (gint) index + 1;

  return rehearsing ? (BenchSize) { 64 * factor, 48 * factor }
                    : (BenchSize) { 1920 * factor, 1080 * factor };
}

void
bench_play (GstElement *pipeline)
{
  const gboolean started =
      gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
      started ? 3600 * GST_SECOND : 0, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (!message)
    bench_fail ("The pipeline did not finish.");
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    g_autoptr (GError) error = NULL;
    gst_message_parse_error (message, &error, NULL);
    bench_fail ("%s: %s", GST_MESSAGE_SRC_NAME (message), error->message);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

void
bench_require_frames (GstElement *sink, guint64 n_frames)
{
  g_autoptr (GstStructure) counts = NULL;
  guint64 n_checked = 0, n_jumps = 0;
  g_object_get (sink, "counts", &counts, NULL);
  gst_structure_get (
      counts, "buffers", G_TYPE_UINT64, &n_checked, "jumps", G_TYPE_UINT64, &n_jumps, NULL);
  if (n_checked != n_frames || n_jumps > 0)
    bench_fail ("Frames were lost or out of order.");
}

GstElement *
bench_parse (const gchar *description)
{
  g_autoptr (GError) error = NULL;
  GstElement *pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!pipeline)
    bench_fail ("%s", error->message);
  return gst_object_ref_sink (pipeline);
}

static void
on_log (GstDebugCategory *category, GstDebugLevel level, const gchar *file, const gchar *function,
    gint line, GObject *object, GstDebugMessage *message, gpointer data)
{
  GArray *on_gpu = data;
  gchar *rest;

  if (!g_str_equal (gst_debug_category_get_name (category), "gputime")) {
    gst_debug_log_default (category, level, file, function, line, object, message, NULL);
  } else if (g_str_has_prefix (gst_debug_message_get (message), "buffer ")) {
    const guint number =
        g_ascii_strtoull (strchr (gst_debug_message_get (message), ' '), &rest, 10);

    g_array_set_size (on_gpu, MAX (on_gpu->len, number + 1));
    g_array_index (on_gpu, gdouble, number) += g_ascii_strtod (rest + 1, NULL);
  }
}

void
bench_start_gpu_times (GArray *microseconds)
{
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (on_log, microseconds, NULL);
  gst_debug_set_threshold_for_name ("gputime", GST_LEVEL_DEBUG);
}

void
bench_stop_gpu_times (void)
{
  if (gst_debug_remove_log_function (on_log) == 0)
    return;
  gst_debug_add_log_function (gst_debug_log_default, NULL, NULL);
  gst_debug_set_threshold_for_name ("gputime", GST_LEVEL_NONE);
}

static gboolean
print_field (GQuark name, const GValue *value, gpointer unused)
{
  g_autofree gchar *key = g_strdelimit (g_strdup (g_quark_to_string (name)), "-", '_');
  if (G_VALUE_HOLDS_STRING (value)) {
    g_autofree gchar *text = g_strescape (g_value_get_string (value), NULL);
    printf (", \"%s\": \"%s\"", key, text);
  } else if (G_VALUE_HOLDS_DOUBLE (value)) {
    printf (", \"%s\": %.3f", key, g_value_get_double (value));
  } else {
    g_autofree gchar *text = gst_value_serialize (value);
    printf (", \"%s\": %s", key, text);
  }
  return TRUE;
}

static gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  const gdouble x = *(const gdouble *) a, y = *(const gdouble *) b;
  return (x > y) - (x < y);
}

/* By nearest rank. */
static gdouble
percentile (const GArray *sorted, gdouble share)
{
  return g_array_index (sorted, gdouble, MAX ((guint) ceil (share * sorted->len), 1) - 1);
}

void
bench_report (const GstStructure *result, GArray *microseconds)
{
  if (microseconds->len == 0)
    bench_fail ("Nothing was measured.");
  printf ("{\"benchmark\": \"%s\"", gst_structure_get_name (result));
  gst_structure_foreach (result, print_field, NULL);
  printf (", \"samples\": %u", microseconds->len);

  if (!rehearsing) {
    g_array_sort (microseconds, compare_doubles);
    printf (", \"median_us\": %.1f, \"min_us\": %.1f, \"max_us\": %.1f",
        percentile (microseconds, 0.5), percentile (microseconds, 0), percentile (microseconds, 1));
    if (microseconds->len >= 100)
      printf (", \"p99_us\": %.1f", percentile (microseconds, 0.99));
  }
  printf ("}\n");
  fflush (stdout);
}

#include "pipeline.h"

#include "runner.h"

#include <gst/app/app.h>

/* Long enough for a loaded machine under a sanitizer. */
#define PATIENCE (90 * GST_SECOND)
#define BUS_CHECK_INTERVAL (50 * GST_MSECOND)

static GstContext *supplied_context;

void
gpu_test_supply_context (GstContext *context)
{
  gst_context_replace (&supplied_context, context);
}

/* An element's source pad is deactivated before its sink pad. Any GstBaseTransform, a capsfilter
 * too, refuses caps or a segment that come in between, and the source then posts "streaming
 * stopped". An element that really fails posts an error of its own, which passes. */
static GstBusSyncReply
drop_refusal_while_stopping (GstBus *bus, GstMessage *message, gpointer pipeline)
{
  if (GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR || !gpu_test_is_streaming_stopped (message))
    return GST_BUS_PASS;

  GST_OBJECT_LOCK (pipeline);
  const gboolean stopping = GST_STATE_TARGET (pipeline) <= GST_STATE_READY;
  GST_OBJECT_UNLOCK (pipeline);
  if (!stopping)
    return GST_BUS_PASS;
  gst_message_unref (message);
  return GST_BUS_DROP;
}

G_GNUC_PRINTF (1, 0)
static GstElement *
parse (const gchar *format, va_list args)
{
  g_autofree gchar *description = g_strdup_vprintf (format, args);
  g_autoptr (GError) error = NULL;
  GstElement *pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  fail_unless (pipeline != NULL, "%s in: %.500s", error ? error->message : "", description);
  /* Errors that are posted on the way to NULL count too. */
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (pipeline), FALSE);
  gst_bus_set_sync_handler (
      GST_ELEMENT_BUS (pipeline), drop_refusal_while_stopping, pipeline, NULL);
  if (supplied_context)
    gst_element_set_context (pipeline, supplied_context);
  return gst_object_ref_sink (pipeline);
}

#define PARSE_ARGUMENTS(format) \
  ({ \
    va_list args; \
    va_start (args, format); \
    GstElement *parsed = parse (format, args); \
    va_end (args); \
    parsed; \
  })

GstElement *
gpu_test_parse (const gchar *format, ...)
{
  return PARSE_ARGUMENTS (format);
}

GstElement *
gpu_test_launch (const gchar *format, ...)
{
  GstElement *pipeline = PARSE_ARGUMENTS (format);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

void
gpu_test_run (const gchar *format, ...)
{
  GstElement *pipeline = PARSE_ARGUMENTS (format);
  gpu_test_set_state (pipeline, GST_STATE_PLAYING);
  gpu_test_finish (pipeline);
  gpu_test_stop (pipeline);
}

GstElement *
gpu_test_element (GstElement *pipeline, const gchar *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  fail_unless (element != NULL, "no element is named %s", name);
  gst_object_unref (element);
  return element;
}

static void
fail_if_error (GstMessage *message)
{
  if (!message || GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return;
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;
  gst_message_parse_error (message, &error, &debug);
  fail ("error from %s: %.1000s (%.500s)", GST_MESSAGE_SRC_NAME (message), error->message, debug);
}

void
gpu_test_check_bus (GstElement *pipeline)
{
  GstBus *bus = GST_ELEMENT_BUS (pipeline);
  g_autoptr (GstMessage) eos = NULL;
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR | GST_MESSAGE_EOS))) {
    fail_if_error (message);
    gst_message_take (&eos, message);
  }
  if (eos)
    gst_bus_post (bus, g_steal_pointer (&eos));
}

void
gpu_test_set_state (GstElement *pipeline, GstState state)
{
  if (gst_element_set_state (pipeline, state) != GST_STATE_CHANGE_FAILURE)
    return;
  gpu_test_check_bus (pipeline);
  fail ("the state change failed with no error on the bus");
}

void
gpu_test_preroll (GstElement *pipeline)
{
  for (GstClockTime waited = 0; waited < PATIENCE; waited += BUS_CHECK_INTERVAL) {
    const GstStateChangeReturn result =
        gst_element_get_state (pipeline, NULL, NULL, BUS_CHECK_INTERVAL);
    gpu_test_check_bus (pipeline);
    fail_if (result == GST_STATE_CHANGE_FAILURE, "the state change failed");
    if (result != GST_STATE_CHANGE_ASYNC)
      return;
  }
  fail ("the pipeline did not preroll");
}

GstMessage *
gpu_test_wait_for_end (GstElement *pipeline)
{
  GstMessage *message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), PATIENCE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  fail_unless (message != NULL, "neither EOS nor an error came");
  return message;
}

void
gpu_test_finish (GstElement *pipeline)
{
  g_autoptr (GstMessage) message = gpu_test_wait_for_end (pipeline);
  fail_if_error (message);
}

void
gpu_test_stop (GstElement *pipeline)
{
  gpu_test_set_state (pipeline, GST_STATE_NULL);
  gpu_test_check_bus (pipeline);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), TRUE);
  gst_object_unref (pipeline);
}

void
gpu_test_halt_promptly (GstElement *pipeline)
{
  g_autoptr (GTimer) timer = g_timer_new ();
  gpu_test_set_state (pipeline, GST_STATE_NULL);
  const gdouble seconds = g_timer_elapsed (timer, NULL);
  fail_unless (seconds < 2 * gpu_test_time_factor (), "going to NULL took %.1f s", seconds);
}

void
gpu_test_probe (GstElement *pipeline, const gchar *element, const gchar *pad, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer data)
{
  g_autoptr (GstPad) found = gst_element_get_static_pad (gpu_test_element (pipeline, element), pad);
  gst_pad_add_probe (found, type, callback, data, NULL);
}

static GstPadProbeReturn
count_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

void
gpu_test_count_buffers (GstElement *pipeline, const gchar *element, const gchar *pad, gint *count)
{
  gpu_test_probe (pipeline, element, pad, GST_PAD_PROBE_TYPE_BUFFER, count_buffer, count);
}

void
gpu_test_push (GstElement *pipeline, const gchar *appsrc, GstBuffer *buffer)
{
  const GstFlowReturn flow =
      gst_app_src_push_buffer (GST_APP_SRC (gpu_test_element (pipeline, appsrc)), buffer);
  fail_unless (flow == GST_FLOW_OK, "%s: %s", appsrc, gst_flow_get_name (flow));
}

void
gpu_test_push_eos (GstElement *pipeline, const gchar *appsrc)
{
  gst_app_src_end_of_stream (GST_APP_SRC (gpu_test_element (pipeline, appsrc)));
}

GstSample *
gpu_test_pull (GstElement *pipeline, const gchar *appsink)
{
  GstAppSink *sink = GST_APP_SINK (gpu_test_element (pipeline, appsink));

  for (GstClockTime waited = 0; waited < PATIENCE; waited += BUS_CHECK_INTERVAL) {
    GstSample *sample = gst_app_sink_try_pull_sample (sink, BUS_CHECK_INTERVAL);
    if (sample)
      return sample;
    gpu_test_check_bus (pipeline);
    if (gst_app_sink_is_eos (sink))
      return NULL;
  }
  fail ("nothing reached %s", appsink);
  return NULL;
}

GstBuffer *
gpu_test_pull_buffer (GstElement *pipeline, const gchar *appsink)
{
  g_autoptr (GstSample) sample = gpu_test_pull (pipeline, appsink);
  return sample ? gst_buffer_ref (gst_sample_get_buffer (sample)) : NULL;
}

guint64
gpu_test_stat (GstElement *pipeline, const gchar *element, const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;
  GstElement *object = gpu_test_element (pipeline, element);
  const gboolean has_counts =
      g_object_class_find_property (G_OBJECT_GET_CLASS (object), "counts") != NULL;
  g_object_get (object, has_counts ? "counts" : "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, field, &value), "%s has no %s", element, field);
  return value;
}

gboolean
gpu_test_is_streaming_stopped (GstMessage *message)
{
  const GstStructure *details = NULL;
  gst_message_parse_error_details (message, &details);
  return details && gst_structure_has_field (details, "flow-return");
}

void
gpu_test_expect_error (GstElement *pipeline, const gchar *pattern)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) first = gpu_test_wait_for_end (pipeline);
  fail_unless (GST_MESSAGE_TYPE (first) == GST_MESSAGE_ERROR, "EOS, not the error /%s/", pattern);
  g_autoptr (GError) error = NULL;
  gst_message_parse_error (first, &error, NULL);
  fail_unless (g_regex_match_simple (pattern, error->message, G_REGEX_DOTALL, 0),
      "the error does not match /%s/: %.1000s", pattern, error->message);

  gpu_test_set_state (pipeline, GST_STATE_NULL);
  GstMessage *message;
  while ((message = gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR))) {
    if (!gpu_test_is_streaming_stopped (message))
      fail_if_error (message);
    gst_message_unref (message);
  }
  gpu_test_stop (pipeline);
}

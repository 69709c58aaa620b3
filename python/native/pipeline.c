#include "pipeline.h"

#include <gst/app/gstappsink.h>

/* How long Ctrl-C, or an error, may go unnoticed. */
#define POLL_INTERVAL (50 * GST_MSECOND)
/* Data of an element, which holds for all that is inside it too. */
#define LABEL "gpubridge-label"
#define PRESETS "gpubridge-presets"

static int
get_pipeline (PyObject *capsule, void *pipeline)
{
  return (*(GstElement **) pipeline = PyCapsule_GetPointer (capsule, "GstPipeline")) != NULL;
}

static gpointer
find_data (GstObject *object, const gchar *key)
{
  gpointer data = g_object_get_data (G_OBJECT (object), key);

  for (GstObject *at = gst_object_get_parent (object), *next; at; at = next) {
    next = (data = data ? data : g_object_get_data (G_OBJECT (at), key))
        ? NULL
        : gst_object_get_parent (at);
    gst_object_unref (at);
  }
  return data;
}

static void
apply_presets (GstBin *pipeline, GstBin *bin, GstElement *element, gpointer unused)
{
  for (gchar **pair = find_data (GST_OBJECT (bin), PRESETS); pair && *pair; pair += 2)
    gst_util_set_object_arg (G_OBJECT (element), pair[0], pair[1]);
}

static void
free_pipeline (gpointer pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

static PyObject *
new_pipeline (PyObject *module, PyObject *args)
{
  const char *description;
  GError *error = NULL;
  GstElement *pipeline;

  if (!PyArg_ParseTuple (args, "s", &description))
    return NULL;
  WITHOUT_GIL (
      pipeline = gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error));
  if (!pipeline)
    return handle_raise (error);
  gst_gpu_context_attach (native_context, gst_object_ref_sink (pipeline));
  g_signal_connect (pipeline, "deep-element-added", G_CALLBACK (apply_presets), NULL);
  return handle_new (pipeline, "GstPipeline", free_pipeline);
}

static GstElement *
find_element (GstElement *pipeline, const char *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (pipeline), name);

  if (!element)
    PyErr_SetString (PyExc_KeyError, name);
  return element;
}

static PyObject *
refuse_value (GParamSpec *spec, const char *text)
{
  g_autoptr (GString) choices = g_string_new (NULL);

  for (guint i = 0;
      G_IS_PARAM_SPEC_ENUM (spec) && i < G_PARAM_SPEC_ENUM (spec)->enum_class->n_values; i++)
    g_string_append_printf (choices, "%s%s", i == 0 ? "Choose from " : ", ",
        G_PARAM_SPEC_ENUM (spec)->enum_class->values[i].value_nick);
  return PyErr_Format (PyExc_ValueError, "%s cannot be %s. %s", spec->name, text,
      choices->len > 0 ? choices->str : g_param_spec_get_blurb (spec));
}

static PyObject *
set_property (PyObject *module, PyObject *args)
{
  const char *name, *property, *text;
  g_auto (GValue) value = G_VALUE_INIT;
  GstElement *pipeline;

  if (!PyArg_ParseTuple (args, "O&ssy", get_pipeline, &pipeline, &name, &property, &text))
    return NULL;

  g_autoptr (GstElement) element = find_element (pipeline, name);
  if (!element)
    return NULL;
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  if (!spec)
    return PyErr_Format (PyExc_KeyError, "%s", property);

  g_value_init (&value, spec->value_type);
  if (spec->value_type == G_TYPE_STRING)
    g_value_set_string (&value, text);
  else if (!gst_value_deserialize (&value, text) || !g_param_value_is_valid (spec, &value))
    return refuse_value (spec, text);
  g_object_set_property (G_OBJECT (element), property, &value);
  Py_RETURN_NONE;
}

static PyObject *
mark_source (PyObject *module, PyObject *args)
{
  const char *name, *label, *property = NULL, *text = NULL;
  GstElement *pipeline;

  if (!PyArg_ParseTuple (args, "O&sy|ss", get_pipeline, &pipeline, &name, &label, &property, &text))
    return NULL;

  g_autoptr (GstElement) element = find_element (pipeline, name);
  if (!element)
    return NULL;
  g_object_set_data_full (G_OBJECT (element), LABEL, g_strdup (label), g_free);
  g_object_set_data_full (G_OBJECT (element), PRESETS,
      g_strdupv ((gchar *[]) { (gchar *) property, (gchar *) text, NULL }),
      (GDestroyNotify) g_strfreev);
  Py_RETURN_NONE;
}

/* GStreamer's own elements keep the cause for the last line of the debugging text. NULL for a
 * warning that is of no concern. */
static gchar *
explain (GstMessage *message)
{
  const gchar *label = find_data (message->src, LABEL);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &debug);
  else
    gst_message_parse_warning (message, &error, &debug);

  /* Sound is not decoded, and a lack of video is an error of its own. */
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING &&
      g_error_matches (error, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND))
    return NULL;

  const gchar *detail = debug ? strrchr (g_strchomp (debug), '\n') : NULL;
  const gchar *cause = g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN)
      ? "There is no video that can be read here. gpubridge.formats() lists what can."
      : error->message;
  return g_strdup_printf (
      "%s%s%s%s", label ? label : "", label ? ": " : "", cause, detail ? detail : "");
}

/* Empties the bus. FALSE if that, or a signal, has raised an exception. */
static gboolean
poll_bus (GstElement *pipeline)
{
  const GstMessageType types = GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_LATENCY;

  while (PyErr_CheckSignals () == 0) {
    GstMessage *message;

    WITHOUT_GIL (message = gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), types));
    if (!message)
      return TRUE;

    const GstMessageType type = GST_MESSAGE_TYPE (message);
    g_autofree gchar *text = type == GST_MESSAGE_LATENCY ? NULL : explain (message);
    WITHOUT_GIL (gst_message_unref (message));
    if (type == GST_MESSAGE_LATENCY)
      WITHOUT_GIL (gst_bin_recalculate_latency (GST_BIN (pipeline)));
    else if (type == GST_MESSAGE_ERROR)
      return PyErr_Format (native_error, "%s", text) != NULL;
    else if (text && PyErr_WarnFormat (PyExc_RuntimeWarning, 1, "%s", text) < 0)
      return FALSE;
  }
  return FALSE;
}

/* A source that cannot seek is read from its beginning. */
static gboolean
skip_to (GstElement *pipeline, GstClockTime start)
{
  const GstSeekFlags flags =
      GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE;
  GstStateChangeReturn result;

  WITHOUT_GIL (result = gst_element_set_state (pipeline, GST_STATE_PAUSED));
  while (poll_bus (pipeline) && result == GST_STATE_CHANGE_ASYNC)
    WITHOUT_GIL (result = gst_element_get_state (pipeline, NULL, NULL, POLL_INTERVAL));
  if (PyErr_Occurred ())
    return FALSE;
  if (result == GST_STATE_CHANGE_SUCCESS)
    WITHOUT_GIL (gst_element_seek_simple (pipeline, GST_FORMAT_TIME, flags, (gint64) start));
  return TRUE;
}

static PyObject *
play (PyObject *module, PyObject *args)
{
  GstStateChangeReturn result;
  unsigned long long start;
  GstElement *pipeline;

  if (!PyArg_ParseTuple (args, "O&K", get_pipeline, &pipeline, &start) ||
      (start > 0 && !skip_to (pipeline, start)))
    return NULL;
  WITHOUT_GIL (result = gst_element_set_state (pipeline, GST_STATE_PLAYING));
  if (!poll_bus (pipeline))
    return NULL;
  if (result == GST_STATE_CHANGE_FAILURE)
    return PyErr_Format (native_error, "The pipeline does not start. GST_DEBUG=2 tells why");
  Py_RETURN_NONE;
}

static PyObject *
pull (PyObject *module, PyObject *capsule)
{
  GstElement *pipeline;

  if (!get_pipeline (capsule, &pipeline))
    return NULL;

  g_autoptr (GstElement) sink = find_element (pipeline, "sink");
  for (gboolean has_ended = FALSE; sink && poll_bus (pipeline);) {
    GstSample *sample;

    /* Stock elements send EOS after their error, so the bus is read once more. */
    if (has_ended)
      Py_RETURN_NONE;
    WITHOUT_GIL (sample = gst_app_sink_try_pull_sample (GST_APP_SINK (sink), POLL_INTERVAL));
    if (sample)
      return handle_new_sample (sample, NULL);
    has_ended = gst_app_sink_is_eos (GST_APP_SINK (sink));
  }
  return NULL;
}

static PyObject *
stop (PyObject *module, PyObject *capsule)
{
  GstElement *pipeline;

  if (!get_pipeline (capsule, &pipeline))
    return NULL;
  WITHOUT_GIL (gst_element_set_state (pipeline, GST_STATE_NULL));
  Py_RETURN_NONE;
}

PyMethodDef native_pipeline_functions[] = {
  { "new_pipeline", new_pipeline, METH_VARARGS, NULL },
  { "set_property", set_property, METH_VARARGS, NULL },
  { "mark_source", mark_source, METH_VARARGS, NULL },
  { "play", play, METH_VARARGS, NULL },
  { "pull", pull, METH_O, NULL },
  { "stop", stop, METH_O, NULL },
  { 0 },
};

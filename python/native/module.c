/* gpubridge._native: starting GStreamer and the GPU. _native.pyi describes each function. */
#include "arrays.h"
#include "pipeline.h"

static PyObject *
init (PyObject *module, PyObject *unused)
{
  GError *error = NULL;

  WITHOUT_GIL (gst_init_check (NULL, NULL, &error));
  if (error)
    return handle_raise (error);
  /* GIO looks for its modules once, which must be while the environment says where. */
  WITHOUT_GIL (g_vfs_get_default ());
  Py_RETURN_NONE;
}

static PyObject *
load_plugin (PyObject *module, PyObject *args)
{
  GError *error = NULL;
  GstPlugin *plugin;
  const char *path;

  if (!PyArg_ParseTuple (args, "y", &path))
    return NULL;
  WITHOUT_GIL (plugin = gst_plugin_load_file (path, &error));
  if (!plugin)
    return handle_raise (error);
  gst_object_unref (plugin);
  Py_RETURN_NONE;
}

static PyObject *
open_gpu (PyObject *module, PyObject *unused)
{
  GError *error = NULL;

  WITHOUT_GIL (native_context = gst_gpu_context_new_for_cuda (NULL, &error));
  if (native_context)
    Py_RETURN_TRUE;

  g_debug ("without CUDA: %s", error->message);
  g_clear_error (&error);
  WITHOUT_GIL (native_context = gst_gpu_context_new (NULL, &error));
  if (!native_context)
    return handle_raise (error);
  Py_RETURN_FALSE;
}

static gboolean
append_text (PyObject *list, const gchar *text)
{
  PyObject *item = PyUnicode_FromString (text);
  const gboolean appended = item && PyList_Append (list, item) == 0;

  Py_XDECREF (item);
  return appended;
}

static PyObject *
list_factories (GstElementFactoryListType type, gboolean by_protocol)
{
  GList *factories = gst_element_factory_list_get_elements (type, GST_RANK_MARGINAL);
  PyObject *names = PyList_New (0);

  for (const GList *link = factories; link && names; link = link->next) {
    const gchar *const own[] = { GST_OBJECT_NAME (link->data), NULL };
    const gchar *const *texts =
        by_protocol ? gst_element_factory_get_uri_protocols (link->data) : own;

    for (; names && texts && *texts; texts++) {
      if (!append_text (names, *texts))
        Py_CLEAR (names);
    }
  }
  gst_plugin_feature_list_free (factories);
  return names;
}

static PyObject *
list_elements (PyObject *module, PyObject *unused)
{
  const GstElementFactoryListType pictures =
      GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO | GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE;

  return Py_BuildValue ("NNN", list_factories (GST_ELEMENT_FACTORY_TYPE_DECODER | pictures, FALSE),
      list_factories (GST_ELEMENT_FACTORY_TYPE_DEMUXER, FALSE),
      list_factories (GST_ELEMENT_FACTORY_TYPE_SRC, TRUE));
}

PyMODINIT_FUNC
PyInit__native (void)
{
  static PyMethodDef functions[] = {
    { "init", init, METH_NOARGS, NULL },
    { "load_plugin", load_plugin, METH_VARARGS, NULL },
    { "open_gpu", open_gpu, METH_NOARGS, NULL },
    { "list_elements", list_elements, METH_NOARGS, NULL },
    { 0 },
  };
  static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "gpubridge._native", .m_size = -1,
    .m_methods = functions };
  PyObject *module = PyModule_Create (&definition);

  native_error = PyErr_NewExceptionWithDoc ("gpubridge.Error",
      "A shader, a file, a stream or the GPU has failed.", PyExc_RuntimeError, NULL);
  if (module &&
      (PyModule_AddObjectRef (module, "Error", native_error) < 0 ||
          PyModule_AddFunctions (module, native_array_functions) < 0 ||
          PyModule_AddFunctions (module, native_pipeline_functions) < 0))
    Py_CLEAR (module);
  return module;
}

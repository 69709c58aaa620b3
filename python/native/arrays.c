#include "arrays.h"

#include <dlpack/dlpack.h>

static PyObject *
describe (PyObject *module, PyObject *capsule)
{
  GstSample *sample;

  if (!handle_get_sample (capsule, &sample))
    return NULL;

  GstBuffer *buffer = gst_sample_get_buffer (sample);
  const GstStructure *info = gst_sample_get_info (sample);
  const GstStructure *caps = gst_caps_get_structure (gst_sample_get_caps (sample), 0);
  GError *error = NULL;
  GstGpuArrayInfo array;

  if (!gst_gpu_array_info_from_caps (&array, gst_sample_get_caps (sample), &error))
    return handle_raise (error);

  PyObject *dims = PyTuple_New (array.n_dims);
  for (guint i = 0; dims && i < array.n_dims; i++)
    PyTuple_SetItem (dims, i, PyLong_FromSize_t (array.dims[i]));
  return Py_BuildValue ("sznNnNz", gst_structure_get_string (caps, "type"), array.descr,
      (Py_ssize_t) array.stride, dims, (Py_ssize_t) gst_gpu_array_get_count (sample),
      PyBool_FromLong (gst_gpu_buffer_get_location (buffer) == GST_GPU_LOCATION_CUDA),
      info ? gst_structure_get_string (info, "name") : NULL);
}

static PyObject *
get_rows (PyObject *module, PyObject *capsule)
{
  GstSample *sample;

  if (!handle_get_sample (capsule, &sample))
    return NULL;

  const GstGpuBatchMeta *meta = gst_buffer_get_gpu_batch_meta (gst_sample_get_buffer (sample));
  PyObject *rows = PyList_New (meta ? meta->n_rows : 0);
  for (guint i = 0; rows && meta && i < meta->n_rows; i++) {
    const GstGpuBatchRow *row = &meta->rows[i];
    PyObject *numbers = Py_BuildValue ("Idiidddd", row->source,
        GST_CLOCK_TIME_IS_VALID (row->time) ? (double) row->time / GST_SECOND : NAN, row->width,
        row->height, row->scale_x, row->scale_y, row->offset_x, row->offset_y);

    if (!numbers || PyList_SetItem (rows, i, numbers) < 0)
      Py_CLEAR (rows);
  }
  return rows;
}

static gboolean
read_dims (GstGpuArrayInfo *info, PyObject *dims)
{
  if (PyTuple_Size (dims) > GST_GPU_ARRAY_MAX_DIMS) {
    PyErr_Format (native_error, "An array can have at most %d dimensions. Reshape it",
        GST_GPU_ARRAY_MAX_DIMS);
    return FALSE;
  }
  info->n_dims = PyTuple_Size (dims);
  for (guint i = 0; i < info->n_dims; i++)
    info->dims[i] = PyLong_AsSize_t (PyTuple_GetItem (dims, i));
  return !PyErr_Occurred ();
}

static PyObject *
upload (PyObject *module, PyObject *args)
{
  const char *type, *descr;
  Py_ssize_t stride, count;
  unsigned long long address;
  PyObject *dims;
  int to_cuda;

  if (!PyArg_ParseTuple (args, "sznO!nKp", &type, &descr, &stride, &PyTuple_Type, &dims, &count,
          &address, &to_cuda))
    return NULL;

  g_autoptr (GEnumClass) types = g_type_class_ref (GST_TYPE_GPU_ARRAY_TYPE);
  const GEnumValue *value = g_enum_get_value_by_nick (types, type);
  GstGpuArrayInfo info = { value ? value->value : GST_GPU_ARRAY_TYPE_UNKNOWN, stride,
    .descr = g_intern_string (descr) };
  GError *error = NULL;
  GstSample *sample;

  if (!value)
    return PyErr_Format (native_error, "Shaders have no type for %s. Convert the array", type);
  if (!read_dims (&info, dims))
    return NULL;
  WITHOUT_GIL (
      sample = gst_gpu_array_new (native_context, &info, (gconstpointer) (uintptr_t) address, count,
          to_cuda ? GST_GPU_LOCATION_CUDA : GST_GPU_LOCATION_VULKAN, &error));
  return handle_new_sample (sample, error);
}

static PyObject *
download (PyObject *module, PyObject *capsule)
{
  GError *error = NULL;
  GstGpuArrayInfo info;
  GstSample *sample;
  GBytes *bytes = NULL;

  if (!handle_get_sample (capsule, &sample))
    return NULL;
  if (gst_gpu_array_info_from_caps (&info, gst_sample_get_caps (sample), &error))
    WITHOUT_GIL (bytes = gst_gpu_array_read_bytes (native_context, sample, info.type,
                     gst_gpu_array_get_count (sample), NULL, &error));
  if (!bytes)
    return handle_raise (error);

  const unsigned long long address = (uintptr_t) g_bytes_get_data (bytes, NULL);
  return Py_BuildValue (
      "NK", handle_new (bytes, "GBytes", (GDestroyNotify) g_bytes_unref), address);
}

static PyObject *
from_dlpack (PyObject *module, PyObject *args)
{
  unsigned long long stream;
  GError *error = NULL;
  PyObject *capsule;
  GstSample *sample;

  if (!PyArg_ParseTuple (args, "OK", &capsule, &stream))
    return NULL;

  DLManagedTensor *tensor = PyCapsule_GetPointer (capsule, "dltensor");
  if (!tensor)
    return NULL;
  WITHOUT_GIL (sample = gst_gpu_array_from_dlpack (
                   native_context, tensor, (gpointer) (uintptr_t) stream, &error));
  if (sample)
    PyCapsule_SetName (capsule, "used_dltensor");
  return handle_new_sample (sample, error);
}

/* Whoever takes the tensor renames its capsule. */
static void
drop_unused_tensor (PyObject *capsule)
{
  if (PyCapsule_IsValid (capsule, "dltensor")) {
    DLManagedTensor *tensor = PyCapsule_GetPointer (capsule, "dltensor");
    WITHOUT_GIL (tensor->deleter (tensor));
  }
}

static PyObject *
to_dlpack (PyObject *module, PyObject *args)
{
  unsigned long long stream;
  DLManagedTensor *tensor;
  GError *error = NULL;
  GstSample *sample;

  if (!PyArg_ParseTuple (args, "O&K", handle_get_sample, &sample, &stream))
    return NULL;
  WITHOUT_GIL (tensor = gst_gpu_array_to_dlpack (sample, (gpointer) (uintptr_t) stream, &error));
  return tensor ? PyCapsule_New (tensor, "dltensor", drop_unused_tensor) : handle_raise (error);
}

static PyObject *
get_device (PyObject *module, PyObject *capsule)
{
  GstSample *sample;

  return handle_get_sample (capsule, &sample)
      ? PyLong_FromLong (gst_gpu_buffer_get_cuda_device (gst_sample_get_buffer (sample)))
      : NULL;
}

static PyObject *
new_kernel (PyObject *module, PyObject *args)
{
  g_autofree const char **properties = g_new0 (const char *, PyTuple_Size (args) + 1);
  GError *error = NULL;
  GstGpuKernel *kernel;

  for (Py_ssize_t i = 0; i < PyTuple_Size (args); i++) {
    if (!PyArg_Parse (PyTuple_GetItem (args, i), "y", &properties[i]))
      return NULL;
  }
  WITHOUT_GIL (kernel = gst_gpu_kernel_new (native_context, properties, &error));
  return kernel ? handle_new (kernel, "GstGpuKernel", g_object_unref) : handle_raise (error);
}

static PyObject *
run_kernel (PyObject *module, PyObject *args)
{
  PyObject *capsule, *arrays;
  const char *params;

  if (!PyArg_ParseTuple (args, "OO!s", &capsule, &PyTuple_Type, &arrays, &params))
    return NULL;

  const guint n_inputs = PyTuple_Size (arrays);
  GstGpuKernel *kernel = PyCapsule_GetPointer (capsule, "GstGpuKernel");
  g_autofree GstSample **inputs = g_new0 (GstSample *, n_inputs);
  GError *error = NULL;
  GPtrArray *outputs;

  for (guint i = 0; i < n_inputs && kernel; i++)
    kernel = handle_get_sample (PyTuple_GetItem (arrays, i), &inputs[i]) ? kernel : NULL;
  if (!kernel)
    return NULL;
  WITHOUT_GIL (outputs = gst_gpu_kernel_run (kernel, inputs, n_inputs, params, &error));
  if (!outputs)
    return handle_raise (error);

  PyObject *list = PyList_New (outputs->len);
  for (guint i = 0; list && i < outputs->len; i++) {
    PyObject *output = handle_new_sample (gst_sample_ref (outputs->pdata[i]), NULL);
    if (!output || PyList_SetItem (list, i, output) < 0)
      Py_CLEAR (list);
  }
  WITHOUT_GIL (g_ptr_array_unref (outputs));
  return list;
}

PyMethodDef native_array_functions[] = {
  { "describe", describe, METH_O, NULL },
  { "get_rows", get_rows, METH_O, NULL },
  { "upload", upload, METH_VARARGS, NULL },
  { "download", download, METH_O, NULL },
  { "from_dlpack", from_dlpack, METH_VARARGS, NULL },
  { "to_dlpack", to_dlpack, METH_VARARGS, NULL },
  { "get_device", get_device, METH_O, NULL },
  { "new_kernel", new_kernel, METH_VARARGS, NULL },
  { "run_kernel", run_kernel, METH_VARARGS, NULL },
  { 0 },
};

#include "handle.h"

GstGpuContext *native_context;
PyObject *native_error;

PyObject *
handle_raise (GError *error)
{
  PyErr_Format (native_error, "%s", error->message);
  g_error_free (error);
  return NULL;
}

static void
release (PyObject *capsule)
{
  const GDestroyNotify destroy = (GDestroyNotify) PyCapsule_GetContext (capsule);
  gpointer pointer = PyCapsule_GetPointer (capsule, PyCapsule_GetName (capsule));

  WITHOUT_GIL (destroy (pointer));
}

PyObject *
handle_new (gpointer pointer, const char *name, GDestroyNotify destroy)
{
  PyObject *capsule = PyCapsule_New (pointer, name, release);

  if (capsule)
    PyCapsule_SetContext (capsule, (void *) destroy);
  else
    WITHOUT_GIL (destroy (pointer));
  return capsule;
}

PyObject *
handle_new_sample (GstSample *sample, GError *error)
{
  return sample ? handle_new (sample, "GstSample", (GDestroyNotify) gst_sample_unref)
                : handle_raise (error);
}

int
handle_get_sample (PyObject *capsule, void *sample)
{
  return (*(GstSample **) sample = PyCapsule_GetPointer (capsule, "GstSample")) != NULL;
}

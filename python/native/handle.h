/* What the functions of gpubridge._native share. C objects reach Python as capsules. */
#pragma once

#include <Python.h>
#include <gst/gpubridge/gpubridge.h>

/* Set by open(), and kept until the process ends. */
extern GstGpuContext *native_context;
/* gpubridge.Error. */
extern PyObject *native_error;

/* Any call that may wait goes in here. So does dropping a reference: that may wait for the GPU, or
 * for a thread that needs the GIL to give a tensor back. */
#define WITHOUT_GIL(...) \
  G_STMT_START \
  { \
    PyThreadState *saved = PyEval_SaveThread (); \
    __VA_ARGS__; \
    PyEval_RestoreThread (saved); \
  } \
  G_STMT_END

/* Raises @error and frees it. Returns NULL. */
PyObject *handle_raise (GError *error);

/* Takes @pointer. @name, a static string, is needed to get it back. */
PyObject *handle_new (gpointer pointer, const char *name, GDestroyNotify destroy);
/* The same for @sample or, if that is NULL, handle_raise(). */
PyObject *handle_new_sample (GstSample *sample, GError *error);
/* A converter for "O&". */
int handle_get_sample (PyObject *capsule, void *sample);

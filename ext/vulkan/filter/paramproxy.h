/* The child objects, which have a controllable property for each scalar parameter: "params", and
 * then one for each step that `builtin` names. Thread-safe. */
#pragma once

#include "properties.h"

typedef struct _GstGpuParamProxy GstGpuParamProxy;

/* @element and @properties must outlive the result. */
GstGpuParamProxy *gst_gpu_param_proxy_new (GstElement *element, GstGpuProperties *properties);
void gst_gpu_param_proxy_free (GstGpuParamProxy *proxy);

/* A new reference to a child for the present shader, or NULL past the last. A shader with other
 * scalars gets another child; earlier ones keep working for the names that remain. */
GObject *gst_gpu_param_proxy_get_child (GstGpuParamProxy *proxy, guint index);

/* Applies the children's control sources for @stream_time. */
void gst_gpu_param_proxy_sync (GstGpuParamProxy *proxy, GstClockTime stream_time);

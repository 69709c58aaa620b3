/* The processor of vulkancompute and vulkancomputemulti: from properties and caps to a job for each
 * buffer. docs/internals/compute-filter.md shows how the files of this folder fit together. */
#pragma once

#include <gst/gpubridge/internal/element/base.h>

extern const GstGpuProcessor gst_gpu_compute_filter;

/* Installs its own properties. */
void gst_gpu_compute_filter_setup_class (GObjectClass *klass);
/* See gst_gpu_param_proxy_get_child(). Any thread may call it. */
GObject *gst_gpu_compute_filter_get_child (GstElement *element, guint index);

/* The table of memory methods, and the caps that follow from it. */
#pragma once

#include "endpoint.h"

#include <gst/gpubridge/gstgpulocation.h>

/* Every location, the one that costs least first. */
extern const GstGpuLocation gst_gpu_methods_by_cost[3];

/* NULL if this build lacks it. */
const GstGpuMemoryMethod *gst_gpu_methods_get (GstGpuLocation location);
/* NULL in a build without CUDA. */
const GstGpuCudaApi *gst_gpu_methods_get_cuda (void);

GstGpuLocation gst_gpu_methods_locate_caps (const GstCaps *caps);
GstGpuLocation gst_gpu_methods_locate_buffer (GstBuffer *buffer);

/* What of @caps the memory at @location can hold, with its feature. */
GstCaps *gst_gpu_methods_caps_at (const GstCaps *caps, GstGpuLocation location);

/* The same for each of @locations, which has a bit for each, in the order of their cost. */
GstCaps *gst_gpu_methods_caps_at_any (const GstCaps *caps, guint locations);

/* The structures of @caps that are called @name and allow @location, without their features. Caps
 * that take anything, as a file's do, are no sign that their element can use a GPU's memory. */
GstCaps *gst_gpu_methods_select (const GstCaps *caps, const gchar *name, GstGpuLocation location);

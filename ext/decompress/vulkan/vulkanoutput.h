/* The inflated stream in Vulkan buffers. Use it from one thread. */
#pragma once

#include "ext/decompress/container/gpuoutput.h"

#include <gst/gpubridge/internal/element/devicefinder.h>

GpuOutput *vulkan_output_new (GstGpuDeviceFinder *contexts, GstGpuStats *stats, GError **error);

/* The method for system memory, which crosses to the GPU and back through staging memory. */
#pragma once

#include "endpoint.h"

extern const GstGpuMemoryMethod gst_gpu_host_method;

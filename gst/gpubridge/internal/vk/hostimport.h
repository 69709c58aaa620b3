/* Lets the GPU read the process's own memory, which saves a copy to staging. */
#pragma once

#include "allocation.h"

/* An allocation on the @size bytes at @data, or NULL if the device cannot have one. Both are
 * multiples of 64 KiB, and the memory must outlive the result. */
GstGpuAllocation *gst_gpu_host_import (GstGpuDevice *device, gpointer data, gsize size);

/* memcpy() for sizes at which one core is slower than the bus to the GPU. */
#pragma once

#include <glib.h>

void gst_gpu_parallel_copy (gpointer dest, gconstpointer source, gsize size);

/* Failing in one expression: return gst_gpu_fail (error, UNSUPPORTED, "...", ...); */
#pragma once

#include <gst/gpubridge/gstgpuerror.h>

/* Sets @error to GST_GPU_ERROR_@code and is FALSE. */
#define gst_gpu_fail(error, code, ...) \
  (g_set_error (error, GST_GPU_ERROR, GST_GPU_ERROR_##code, __VA_ARGS__), FALSE)

#define gst_gpu_invalid(error, ...) gst_gpu_fail (error, INVALID, __VA_ARGS__)

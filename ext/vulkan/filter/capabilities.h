/* Whether a device has a kernel's SPIR-V capabilities. Drivers crash on what they lack, so this is
 * asked first. */
#pragma once

#include "../shader/code.h"
#include <gst/gpubridge/internal/vk/device.h>

/* How to build kernels for @device. */
GstGpuCodeFlags gst_gpu_capabilities_code_flags (GstGpuDevice *device);

/* The error names the missing feature, and the shader by @label. */
gboolean gst_gpu_capabilities_check (
    GstGpuDevice *device, const GstGpuCode *kernel, const gchar *label, GError **error);

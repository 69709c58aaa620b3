/* Which storage images must declare their format on a device. Reading and writing without one are
 * features of each format, which Intel's older GPUs and V3D lack for the formats of video. */
#pragma once

#include "../shader/shader.h"
#include <gst/gpubridge/internal/compute/commandlist.h>

/* Whether @pass is likely to run with no declared formats, whatever is bound. */
gboolean gst_gpu_storage_formats_are_needless (
    const GstGpuDevice *device, const GstGpuShader *shader, guint pass);

/* Sets @formats to what @pass must declare to run on @resources, or leaves it NULL if that is
 * nothing. Equal bytes mean equal code. */
gboolean gst_gpu_storage_formats_choose (const GstGpuDevice *device, const GstGpuShader *shader,
    guint pass, const GstGpuResource *resources, GBytes **formats, GError **error);

/* The @spirv of a kernel with @formats in it. @label names the shader. */
GBytes *gst_gpu_storage_formats_declare (
    const GstGpuDevice *device, const gchar *label, GBytes *spirv, GBytes *formats, GError **error);

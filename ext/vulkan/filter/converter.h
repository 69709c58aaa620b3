/* Copies frames between formats and colorimetries on the GPU. One thread at a time. */
#pragma once

#include "colour.h"

#include "../shader/shader.h"
#include <gst/gpubridge/internal/compute/copier.h>
#include <gst/gpubridge/internal/format/streaminfo.h>

/* The way from one kind of frame to another of the same size: a plain copy if they are alike. */
typedef struct _GstGpuConverter GstGpuConverter;

/* The transfer function and primaries change only with @relight. @device must outlive the result.
 */
GstGpuConverter *gst_gpu_converter_new (GstGpuDevice *device, const GstGpuStreamInfo *from,
    const GstGpuStreamInfo *to, gboolean relight, GError **error);
/* The same through the shade() of @shader, whose last bindings are the planes. */
GstGpuConverter *gst_gpu_converter_new_shading (GstGpuDevice *device, const GstGpuStreamInfo *from,
    const GstGpuStreamInfo *to, GstGpuShader *shader, GError **error);
/* The GPU must be done with it. */
void gst_gpu_converter_free (GstGpuConverter *converter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuConverter, gst_gpu_converter_free)

/* Adds the work to @stage of @list, through the list's @copier if it is a plain copy. */
gboolean gst_gpu_converter_convert (GstGpuConverter *converter, GstGpuAllocation *from,
    GstGpuAllocation *to, gboolean interlaced, GstGpuCommandList *list, GstGpuCopier *copier,
    guint stage, GError **error);

/* The same with a shader's own @push and @resources. The last of those are filled in here. */
#define GST_GPU_CONVERTER_PLANES (2 * GST_VIDEO_MAX_PLANES)
gboolean gst_gpu_converter_shade (GstGpuConverter *converter, GstGpuAllocation *from,
    GstGpuAllocation *to, gboolean interlaced, GstGpuResource *resources, gconstpointer push,
    GstGpuCommandList *list, guint stage, GError **error);

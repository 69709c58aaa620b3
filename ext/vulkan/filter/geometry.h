/* What a shader's //gst:orients line means for the stream. It touches no GPU. */
#pragma once

#include "iolayout.h"

/* How the shader mirrors and turns the first input. With @has_fields, a quarter turn fails. */
gboolean gst_gpu_geometry_get_orientation (const GstGpuIoLayout *io, const GstGpuParams *params,
    gboolean has_fields, GstGpuOrientation *orientation, GError **error);
/* The same for all steps of a chain together. */
gboolean gst_gpu_geometry_get_chain_orientation (const GstGpuIoLayout *io,
    const GstGpuParams *params, gboolean has_fields, GstGpuOrientation *orientation,
    GError **error);

/* The fields of the first input's caps as they hold for the picture that the shader makes of it:
 * with its size, pixel aspect ratio and field order turned, and as RGB if it is a mosaic. If that
 * is video, sets @video too. */
GstStructure *gst_gpu_geometry_describe (
    const GstGpuIoLayout *io, const GstGpuParams *params, GstVideoInfo *video, GError **error);

/* The caps of output video, and of the input that suits them. */
#pragma once

#include "iolayout.h"

/* Chooses among @offers, which have no features. NULL without @error if none has a format and a
 * size that the shader can write. */
GstCaps *gst_gpu_video_caps_choose (
    const GstGpuIoLayout *io, const GstGpuParams *params, const GstCaps *offers, GError **error);

/* The video of which @map, which may be NULL, can make one of @offers. What needs no converting
 * comes first. Neither has features. */
GstCaps *gst_gpu_video_caps_for_input (const GstGpuBindingMap *map, const GstCaps *offers);

/* The size that the shader makes unless another is asked for: 0 if nothing tells. */
gboolean gst_gpu_video_caps_get_own_size (const GstGpuIoLayout *io, const GstGpuParams *params,
    gint *width, gint *height, GError **error);

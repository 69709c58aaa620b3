/* The caps of output video. */
#pragma once

#include "iolayout.h"

/* Chooses among @offers, which have no features. NULL without @error if nothing fits. */
GstCaps *gst_gpu_video_caps_choose (
    const GstGpuIoLayout *io, const GstGpuParams *params, const GstCaps *offers, GError **error);

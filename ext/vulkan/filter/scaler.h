/* Gives a shader that keeps its size any other, by running `scale` after it. It touches no GPU. */
#pragma once

#include "iolayout.h"

/* As gst_gpu_io_layout_set_output(). Where that needs scaling, @caps are those of @io's next. */
gboolean gst_gpu_scaler_set_output (
    GstGpuIoLayout *io, const GstGpuParams *params, GstCaps *caps, GError **error);

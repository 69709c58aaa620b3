/* The boxes of a frame, for the steps that bind the role `regions`. */
#pragma once

#include "iolayout.h"

/* Sets @regions to an array of GstGpuRegion from @buffer, the first input of @io, or to NULL if no
 * step from @io on binds them. */
gboolean gst_gpu_boxes_read (
    const GstGpuIoLayout *io, GstBuffer *buffer, GArray **regions, GError **error);

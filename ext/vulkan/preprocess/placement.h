/* Where a frame, or a box of it, lies in a row. These are pure functions. */
#pragma once

#include "settings.h"

#include <gst/gpubridge/gstgpubatchmeta.h>
#include <gst/gpubridge/internal/format/streaminfo.h>

/* The size at which a player shows the whole frame. */
void placement_get_shown_size (const GstGpuStreamInfo *frame, gint *width, gint *height);

/* Fits @box of the stored @frame into a row. Fills in the geometry of @row, and returns the part
 * of the row that the picture covers, which for a crop goes beyond its edges. */
GstVideoRectangle placement_fit (const Settings *settings, const GstGpuStreamInfo *frame,
    GstVideoRectangle box, GstGpuBatchRow *row);

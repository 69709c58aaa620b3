/* How a shader's output follows its input in time: the neighbouring frames, and //gst:subframes. */
#pragma once

#include "iolayout.h"

#include <gst/gpubridge/internal/element/neighbours.h>

/* That of the layout @io alone, whatever follows it in a chain. */
gboolean gst_gpu_pace_get (
    const GstGpuIoLayout *io, const GstGpuParams *params, GstGpuPace *pace, GError **error);

/* Fails if a layout from @io on needs a pace that it cannot have. Only the first step of a chain
 * can, and only where the element @keeps_pace. */
gboolean gst_gpu_pace_check (const GstGpuIoLayout *io, gboolean keeps_pace, GError **error);

/* Makes a shader's result on the parts of an array what it would be on the whole: it refuses a
 * shader that cannot be known to give that, joins and trims halos, and keeps totals. One thread at
 * a time.
 */
#pragma once

#include "executor.h"

#include <gst/gpubridge/internal/element/result.h>
#include <gst/gpubridge/internal/util/stats.h>

typedef struct _GstGpuParts GstGpuParts;

/* Whether a shader is sure to take parts, whatever the caps will be. */
gboolean gst_gpu_parts_suit (const GstGpuBindingMap *map);

/* Both arguments must outlive the result. */
GstGpuParts *gst_gpu_parts_new (GstGpuDevice *device, GstGpuCommandList *list);
void gst_gpu_parts_free (GstGpuParts *parts);

/* Before a run on @inputs, which are @given: sets the position and the kept output of @moment, and
 * replaces the inputs that need a halo. */
gboolean gst_gpu_parts_open (GstGpuParts *parts, const GstGpuIoLayout *io,
    const GstGpuParams *params, const GstGpuPart *given, GstGpuDataList *inputs,
    GstGpuMoment *moment, GError **error);

/* After it: cuts @output down to the rows that count, or clears it if a total goes on. Sets @part
 * to what it is of the output's array. It adds any wait for a count to @stats. */
gboolean gst_gpu_parts_close (GstGpuParts *parts, const GstGpuIoLayout *io, GstGpuData *output,
    GstGpuPart *part, GstGpuStats *stats, GError **error);

/* The same for a @result of that run. */
gboolean gst_gpu_parts_close_result (GstGpuParts *parts, GstGpuResult *result, GError **error);

/* What was known of the array under way is lost. */
void gst_gpu_parts_forget (GstGpuParts *parts);

/* What a shader writes besides its output and temporaries: results, which leave with the buffer,
 * and states, which last from run to run. One thread at a time. */
#pragma once

#include "iolayout.h"

#include <gst/gpubridge/internal/compute/commandlist.h>
#include <gst/gpubridge/internal/element/result.h>

typedef struct _GstGpuExtraResources GstGpuExtraResources;

/* All arguments must outlive the result. */
GstGpuExtraResources *gst_gpu_extra_resources_new (
    GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io);
void gst_gpu_extra_resources_free (GstGpuExtraResources *extras);

/* Sets their entries in @resources, once for each buffer. New states are zeroed, and the contents
 * of new results are undefined. With @keeps_results, those of the last buffer are bound again. */
gboolean gst_gpu_extra_resources_provide (GstGpuExtraResources *extras, const GstGpuParams *params,
    const GstGpuFacts *facts, const GstGpuData *inputs, gboolean keeps_results,
    GstGpuResource *resources, GError **error);

/* Adds the last results to @results, an array of GstGpuResult that borrows them. */
void gst_gpu_extra_resources_list (const GstGpuExtraResources *extras, GArray *results);

/* The states start again. */
void gst_gpu_extra_resources_forget (GstGpuExtraResources *extras);

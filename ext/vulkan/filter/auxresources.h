/* What a shader binds apart from the streams: uniform blocks, files and temporaries.
 * One thread at a time. */
#pragma once

#include "iolayout.h"

#include <gst/gpubridge/internal/compute/commandlist.h>

typedef struct _GstGpuAuxResources GstGpuAuxResources;

/* Uploads the files through @list, which must be empty. All arguments must outlive the result. */
GstGpuAuxResources *gst_gpu_aux_resources_new (
    GstGpuDevice *device, GstGpuCommandList *list, const GstGpuIoLayout *io, GError **error);
/* The GPU must be done with them. */
void gst_gpu_aux_resources_free (GstGpuAuxResources *aux);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuAuxResources, gst_gpu_aux_resources_free)

/* Fills in the rest of @resources, which has an entry for each binding and the output's set. The
 * contents of temporaries are undefined. Each @run has uniforms and temporaries of its own. */
gboolean gst_gpu_aux_resources_provide (GstGpuAuxResources *aux, const GstGpuParams *params,
    const GstGpuFacts *facts, guint run, GstGpuResource *resources, GError **error);

/* A buffer with @regions, an array of GstGpuRegion. */
gboolean gst_gpu_aux_resources_provide_regions (
    GstGpuAuxResources *aux, const GArray *regions, GstGpuResource *resource, GError **error);

/* To call when the list has been dropped, so that what it would have written is written again. */
void gst_gpu_aux_resources_forget (GstGpuAuxResources *aux);

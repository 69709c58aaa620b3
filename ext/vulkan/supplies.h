/* What a shader binds apart from the streams: uniform blocks, files and temporaries.
 * One thread at a time. */
#pragma once

#include "descriptors.h"
#include "plan.h"

typedef struct _GstGpuSupplies GstGpuSupplies;

/* Uploads the files through @script, which must be empty. All arguments must outlive the result. */
GstGpuSupplies *gst_gpu_supplies_new (
    GstGpuDevice *device, GstGpuScript *script, const GstGpuPlan *plan, GError **error);
/* The GPU must be done with them. */
void gst_gpu_supplies_free (GstGpuSupplies *supplies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstGpuSupplies, gst_gpu_supplies_free)

/* Fills in the rest of @resources, which has an entry for each binding and the output's set. The
 * contents of temporaries are undefined. Each @run has uniforms and temporaries of its own. */
gboolean gst_gpu_supplies_provide (GstGpuSupplies *supplies, const GstGpuParams *params,
    const GstGpuFacts *facts, guint run, GstGpuResource *resources, GError **error);

/* To call when the script has been dropped, so that what it would have written is written again. */
void gst_gpu_supplies_forget (GstGpuSupplies *supplies);

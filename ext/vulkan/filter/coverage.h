/* Tells whether a dispatch overwrites all of an image or array, which then needs no zeroing, by
 * the proof in spirv/proof.h. One thread at a time. */
#pragma once

#include "program.h"

/* Remembers its last proofs, so use one for each dispatch that recurs. */
typedef struct _GstGpuCoverage GstGpuCoverage;

/* @shader must outlive the result. */
GstGpuCoverage *gst_gpu_coverage_new (const GstGpuShader *shader);
void gst_gpu_coverage_free (GstGpuCoverage *coverage);

/* TRUE only if @launch is sure to write all that is bound to @slot, which is one of its pass. */
gboolean gst_gpu_coverage_is_full (
    GstGpuCoverage *coverage, const GstGpuLaunch *launch, const GstGpuSlot *slot);

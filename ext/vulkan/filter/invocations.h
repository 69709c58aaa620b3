/* How many invocations a pass gets. */
#pragma once

#include "iolayout.h"
#include "program.h"

#include "../shader/expr.h"

/* Sets the groups of @launch, whose resources are bound: by `workgroups`, else by @declared, which
 * is from the pass's //gst:pass line, else by what the code plainly needs. */
void gst_gpu_invocations_count (const GstGpuIoLayout *io, const GstGpuParams *params,
    const GstGpuFacts *facts, const GstGpuExtent *declared, GstGpuLaunch *launch);

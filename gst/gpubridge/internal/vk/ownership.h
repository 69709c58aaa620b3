/* Changes of an allocation's GstGpuOwner. docs/internals/ownership.md has the diagram.
 * Thread-safe, but never call these while a command encoder is open. */
#pragma once

#include "allocation.h"

/* Gives @allocation, in the general layout, to the external queue family. That is free if it is
 * there already, and must precede any use by another API. */
gboolean gst_gpu_ownership_release_external (GstGpuAllocation *allocation, GError **error);

/* Makes @allocation ready, by queue order alone, for stock Vulkan elements. */
gboolean gst_gpu_ownership_begin_untracked (GstGpuAllocation *allocation, GError **error);
/* Once they have dropped it, records a point behind whatever they queued. */
gboolean gst_gpu_ownership_end_untracked (GstGpuAllocation *allocation, GError **error);

/* The job beneath those: it does no work, but as the writer it is what every later user waits for.
 * With @external, the external queue family gets @allocation at the end of its batch. */
gboolean gst_gpu_ownership_synchronise (
    GstGpuAllocation *allocation, gboolean external, GError **error);

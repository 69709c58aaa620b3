/* Vulkan's robust access covers buffers and images alone. An index past any other array is
 * undefined, and on a driver that runs on the CPU it overwrites the process. */
#pragma once

#include <glib.h>

/* @spirv, which must be valid, with each index into shared, private, local or push-constant memory
 * held to the last element. An index that is a constant within bounds is left as it is. */
GBytes *clamp_indices (GBytes *spirv);

/* naga gives every array a stride and every member an offset. Vulkan allows none in workgroup
 * memory, which newer releases of SPIRV-Tools check. */
#pragma once

#include <glib.h>

/* @spirv with offsets and strides only on the types that buffers use. */
GBytes *spareoffsets_drop (GBytes *spirv);

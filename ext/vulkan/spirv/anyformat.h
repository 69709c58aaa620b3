/* Storage images without a declared format. Vulkan requires a declared format to equal the image's,
 * and the planes of a stream are whatever they are. */
#pragma once

#include "module.h"

/* @module, which is spoilt, without the formats of float storage images. */
GBytes *anyformat_apply (Module *module);

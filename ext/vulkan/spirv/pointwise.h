/* Whether code makes each pixel from the same pixel alone, so that it can run inside another
 * shader, for any pixels, in any order and more than once. The answer errs towards "no". */
#pragma once

#include "module.h"

/* That is so if each image is only measured, or read or written at gl_GlobalInvocationID.xy, and
 * invocations know nothing of each other. Long code is refused, and so are loops unless @may_loop.
 * What the images and buffers stand for is the caller's to check. */
gboolean pointwise_holds (const Module *module, gboolean may_loop);

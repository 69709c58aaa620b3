/* In a kernel with an atomic operation on an array's element, naga clamps every index into a
 * storage buffer. Surplus invocations would then read the last element. */
#pragma once

#include <glib.h>

/* @spirv, which is naga's and valid, with such reads giving 0 as in other kernels. */
GBytes *zeroreads_apply (GBytes *spirv);

/* WebGL starts every variable at zero, and shaders that were written for it rely on that. */
#pragma once

#include <glib.h>

/* @spirv, which is valid, with zero as the initialiser of each local and global that has none. */
GBytes *zero_variables (GBytes *spirv);

/* GLSL to SPIR-V, by shaderc. */
#pragma once

#include "source.h"

/* Validated code whose entry point "main" calls the function @entry_point. */
GBytes *glsl_compile (Source *source, const gchar *entry_point, GError **error);

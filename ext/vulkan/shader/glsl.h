/* GLSL to SPIR-V, by shaderc. */
#pragma once

#include "source.h"

/* Validated code whose entry point "main" calls the function @entry_point. If uniforms have
 * initialisers, @defaults is set to the code that defaults_read() takes. */
GBytes *glsl_compile (Source *source, const gchar *entry_point, GBytes **defaults, GError **error);
/* The text with its includes and macros expanded, or NULL if that fails. */
gchar *glsl_expand (Source *source);

/* WGSL to SPIR-V, by ext/wgsl. */
#pragma once

#include "shader.h"

/* Keeps the result in @shader, and returns the compute entry points. */
gchar **wgsl_parse (GstGpuShader *shader, const gchar *text, GError **error);
/* Declares the overrides as the constants of @pass, and returns its code for reflection. */
GBytes *wgsl_add_pass (GstGpuShader *shader, GstGpuPass *pass, GError **error);
/* Validated code. @values follow the constants of @pass; NaN keeps a default. */
GBytes *wgsl_compile (
    const GstGpuShader *shader, const GstGpuPass *pass, const Number *values, GError **error);

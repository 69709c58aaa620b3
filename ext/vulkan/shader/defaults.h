/* The initialisers of GLSL's loose uniforms, as in `uniform float k = 0.5;`. The compiler drops
 * them, so the code is compiled once more with those uniforms as plain globals, which keep them. */
#pragma once

#include "shader.h"

/* The preprocessed @text changed in that way, or NULL if it has no such uniform. */
gchar *defaults_rewrite (const gchar *text);
/* Sets the defaults of @shader's parameters from @rewritten, which is the code of @pass from the
 * changed text. */
gboolean defaults_read (
    GstGpuShader *shader, const GstGpuPass *pass, GBytes *rewritten, GError **error);

/* The dialects of fragment shaders that run unchanged: gl-transitions, Shadertoy, ISF and
 * GStreamer's glshader. docs/effects.md says what each is given. */
#pragma once

#include "fragment.h"

/* If @source is in a dialect, replaces its text by a compute shader, adds to @directives and sets
 * @fragment. */
gboolean dialect_translate (
    Source *source, Directives *directives, Fragment **fragment, GError **error);

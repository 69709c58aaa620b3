/* The //!PARAM values of mpv shaders. */
#pragma once

#include <glib.h>
#include <libplacebo/shaders/custom.h>

/* Sets each NAME=VALUE of @text, a list separated by commas, in all of @hooks that have NAME. */
gboolean placebo_params_apply (
    const gchar *text, const struct pl_hook *const *hooks, guint n_hooks, GError **error);

/* libplacebo reads a number up to the first character that does not fit, and ignores the rest. This
 * fails if that would change a number in @text, the contents of the shader file @path. */
gboolean placebo_params_check_numbers (const gchar *text, const gchar *path, GError **error);

/* A chain of mpv shader files. libplacebo passes over a shader that fails; here that is an error.
 */
#pragma once

#include "backend.h"

#include <libplacebo/renderer.h>

typedef struct _PlaceboHooks PlaceboHooks;

/* Reads the files in @location, which ":" separates, and sets their //!PARAMs from @params. Both
 * may be NULL. @backend must outlive the result. */
PlaceboHooks *placebo_hooks_new (
    PlaceboBackend *backend, const gchar *location, const gchar *params, GError **error);
void placebo_hooks_free (PlaceboHooks *hooks);

/* Makes rendering with @render run the chain. */
void placebo_hooks_install (PlaceboHooks *hooks, struct pl_render_params *render);

/* Forgets what the shaders have counted and stored, and whether they ran. */
gboolean placebo_hooks_restart (PlaceboHooks *hooks, GError **error);

/* Whether a shader has a texture or buffer that it can write, and so keep for the next frame. */
gboolean placebo_hooks_have_history (const PlaceboHooks *hooks);
/* FALSE, naming the file, if a shader has failed since the last restart. */
gboolean placebo_hooks_check (const PlaceboHooks *hooks, GError **error);
/* Whether there are shaders, and no pass of them has run since the last restart. */
gboolean placebo_hooks_are_idle (const PlaceboHooks *hooks);

/* What a shader may learn about the buffer that it runs on.
 *
 * A parameter that has the name of a fact after "gst_" is filled in, and the expressions in //gst:
 * lines use the names as they are. docs/shaders.md lists them. */
#pragma once

#include "../spirv/scalar.h"
#include "factsource.h"

/* The fact called @name, or -1. */
gint facts_find (const gchar *name, gsize length);
/* The fact that fills in the parameter @name, or -1. */
gint facts_find_for_param (const gchar *name);
/* Whether @fact changes from buffer to buffer even if their sizes do not. */
gboolean facts_varies (gint fact);
Number facts_get (const GstGpuFacts *facts, gint fact);
